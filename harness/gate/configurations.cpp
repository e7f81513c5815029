#include "harness/gate/configurations.hpp"

#include <tuple>

#include "base/parsing.hpp"
#include "harness/runtimes/runtimes.hpp"
#include "harness/sampling/one_workload.hpp"
#include "harness/sampling/rounds.hpp"
#include "harness/system/git.hpp"
#include "harness/system/program.hpp"

namespace bench {
namespace {

// The loader passes over what it cannot find, and the side would run with the other's libraries.
void require_libraries(const Configuration& side) {
  for (const char* variable : {"LD_LIBRARY_PATH", "LD_PRELOAD"}) {
    if (!side.variables.contains(variable)) continue;
    const std::string first = split(side.variables.at(variable), ':')[0];
    const bool is_path =
        std::string_view(variable) == "LD_LIBRARY_PATH"
            ? !first.empty()
            : first.find('/') != std::string::npos && first.find(' ') == std::string::npos;
    if (is_path && first.find('$') == std::string::npos && !exists(Path(first)))
      fail("--{}-env {} begins with '{}', which does not exist.", side.name, variable, first);
  }
}

}  // namespace

Configurations::Configurations(Configuration base, Configuration head, const Registry& registry,
                               const Path& lender)
    : sides_{std::move(base), std::move(head)},
      registry_(&registry),
      lent_(std::make_shared<LentFiles>(lender)) {
  for (const Configuration& side : sides_) {
    if (!side.folder.empty() && !is_directory(side.folder))
      fail("--{}-dir names '{}', which is no folder.", side.name, side.folder.string());
    require_libraries(side);
  }
  trees_ = Trees::around(sides_[0].folder, sides_[1].folder);
}

Configurations Configurations::with_head_case(CaseSpec spec) const {
  Configurations sides = *this;
  sides.head_case_ = std::move(spec);
  return sides;
}

bool Configurations::has_files(size_t side, const CaseSpec& common) const {
  std::vector<std::string> names = split(common.text("cmd"), ' ');
  names.push_back(common.text("model"));
  return std::ranges::none_of(names, [&](const std::string& name) {
    const Path path = Path(common.text("dir")) / name;
    std::error_code ignored;
    return !name.empty() && exists(sides_[1 - side].folder / path, ignored) &&
           !exists(sides_[side].folder / path, ignored) &&
           !Git(sides_[1 - side].folder).ask({"check-ignore", "--quiet", "--", path});
  });
}

bool Configurations::run_the_same_network(const CaseSpec& common) const {
  const auto identity = [](const Configuration& side) {
    return std::tuple(
        weakly_canonical(side.program.empty() ? program_path() : absolute(side.program)),
        side.variables, side.case_options);
  };
  return !common.has_files() && head_case_.value_or(common).request() == common.request() &&
         identity(sides_[0]) == identity(sides_[1]);
}

CaseSpec Configurations::spec_of(size_t side, const CaseSpec& common) const {
  const std::vector<CaseSpec> specs =
      expand_sweeps(sides_[side].case_options, side == 0 ? common : head_case_.value_or(common));
  if (specs.size() != 1)
    fail("--{} takes the CASE flags of one case, such as '--threads 2'.", sides_[side].name);
  CaseSpec spec = specs[0];
  const Path folder = sides_[side].folder / spec.text("dir");
  spec.change_paths([&](const CaseOption& option, const std::string& path) -> std::string {
    const bool is_own = option.role == OptionRole::implementation &&
                        (exists(sides_[0].folder / path) || exists(sides_[1].folder / path));
    return is_own ? sides_[side].folder / path : Path(path);
  });
  if (runtime_of(spec).runs_in_folder && !sides_[side].folder.empty()) spec.set("dir", folder);
  return spec;
}

WorkerSpec Configurations::setting_of(size_t side) const {
  const Trees trees = side == 0 ? trees_ : trees_.swapped();
  WorkerSpec setting{.variables = process_variables()};
  // In a bisection, neither side is the checkout that the variables were set for.
  if (trees.differ() && !sides_[0].folder.empty() && !sides_[1].folder.empty() &&
      exists(trees.own / ".git"))
    setting.move_to(Trees::around(trees.own, "."));
  setting.move_to(trees);
  for (const auto& [name, value] : sides_[side].variables) {
    setting.variables[name] = value;
    setting.unredirected.erase(name);
  }
  return setting;
}

std::vector<std::string> Configurations::redirected_variables() const {
  std::vector<std::string> names;
  for (const auto& variable : setting_of(0).unredirected) {
    if (variable.first.ends_with("PATH")) names.push_back(variable.first);
  }
  return names;
}

// A model's runtime is not traced, so its files are asked for by name.
void Configurations::lend_model(size_t side, const CaseSpec& spec) const {
  const auto files_of = runtime_of(spec).model_files;
  if (lent_->top().empty() || !spec.has("model") || files_of == nullptr) return;
  const Path& tree = side == 0 ? trees_.own : trees_.other;
  const Path model = absolute(Path(spec.text("model"))).lexically_normal();
  lent_->lend(tree, {.names = {model}}, false, LentFiles::Use::model);
  if (const Path twin = lent_->top() / model.lexically_relative(tree);
      tree != lent_->top() && is_inside(model, tree) && exists(twin)) {
    Accesses wanted;
    for (const Path& file : files_of(twin))
      wanted.names.push_back(tree / file.lexically_relative(lent_->top()));
    lent_->lend(tree, wanted, false, LentFiles::Use::model);
  }
}

WorkerSpec Configurations::worker_of(size_t side, const CaseSpec& common) const {
  const CaseSpec spec = spec_of(side, common);
  lend_model(side, spec);
  // Another program may have networks and backends that this one lacks.
  const Path& program = sides_[side].program;
  const WorkerSpec setting = setting_of(side);
  if (program.empty() || !runtime_of(spec).builds_graph)
    check_case(spec, *registry_, {.copies = 2}, setting.variables);
  WorkerSpec worker = current_worker(spec, setting.variables);
  worker.title = "the " + sides_[side].name;
  if (!program.empty() && worker.runtime->serve != nullptr) worker.program = program;
  worker.trees = setting.trees;
  worker.unredirected = setting.unredirected;
  worker.lent = lent_;
  worker.trace_options = sides_[side].trace_options;
  return worker;
}

std::array<WorkerSpec, 2> Configurations::workers_for(const CaseSpec& common) const {
  std::array workers = {worker_of(0, common), worker_of(1, common)};
  const std::array specs = {spec_of(0, common), spec_of(1, common)};
  if (!workers[0].runtime->takes("runtime") && !workers[1].runtime->takes("runtime") &&
      (specs[0].has("runtime") || specs[1].has("runtime")))
    fail("--runtime needs {}.", flags_needed_for("runtime"));
  const bool runtimes_differ = specs[0].text("runtime") != specs[1].text("runtime");
  if (sides_[0].folder.empty() && sides_[1].folder.empty() && !runtimes_differ) return workers;
  const auto identity = [](WorkerSpec worker) {
    for (const char* option : {"model", "dir"})
      worker.request[option] =
          (weakly_canonical(absolute(Path(".") / property_text(worker.request, option))) / "")
              .string();
    for (const auto& [name, value] : worker.unredirected) worker.variables[name] = value;
    return std::tuple(weakly_canonical(absolute(Path(".") / worker.program)), worker.variables,
                      worker.request);
  };
  if (runtimes_differ && identity(workers[0]) == identity(workers[1]))
    fail("both sides' --runtime lead to the very same library, '{}', so a pass would mean nothing.",
         property_text(workers[0].request, "runtime"));
  if (identity(workers[0]) == identity(workers[1])) {
    fail(
        "both sides would run the very same {}, so a pass would mean nothing. Each side needs a "
        "program of its own, or a model with a relative path that is committed or that the build "
        "command makes.",
        common.has("model") ? "file, '" + common.text("model") + "'" : "case");
  }
  return workers;
}

std::vector<Outcome> Configurations::compare(const Job& job) const {
  auto [base, head] = workers_for(job.spec);
  std::vector<Outcome> outcomes;
  try {
    outcomes = sample_paired(base, head, job.options);
  } catch (const WorkerFailure& failure) {
    if (lent_->refused().empty()) throw;
    fail(
        "a checkout lacks '{}', which git ignores and which is code. Let the build command make "
        "it. As it is, {}",
        lent_->refused().string(), failure.what());
  }
  Outcome& result = outcomes[0];
  if (result.id.empty() || result.id[0] == ',') result.id = result.evidence.head.info.id;
  if (result.diff.total && base.request == head.request && base.variables == head.variables &&
      result.diff.differences.empty())
    result.warnings.emplace_back("both sides are the same build with the same model and settings.");
  return outcomes;
}

Outcome Configurations::try_on_head(const Job& job) const {
  std::mt19937 random;
  take_round({workers_of(worker_of(1, job.spec), job.options.timeout())},
             {.length = {.iterations = 1}}, random);
  return {job.options.id, Verdict::skipped, {Reason::Kind::new_case}};
}

}  // namespace bench
