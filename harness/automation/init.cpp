#include "harness/automation/init.hpp"

#include <fmt/ranges.h>

#include <set>

#include "base/error.hpp"
#include "base/mask.hpp"
#include "base/text_input.hpp"
#include "harness/automation/project.hpp"
#include "harness/automation/readiness.hpp"
#include "harness/automation/suite_writer.hpp"
#include "harness/runtimes/runtimes.hpp"
#include "harness/system/interruption.hpp"
#include "harness/system/process.hpp"
#include "harness/system/program.hpp"

namespace bench {
namespace {

bool has_cases(const InitOptions& options) {
  return !options.models.empty() || !options.case_options.empty();
}

// Beside models, a command or a network is a case of its own. It takes the name, and each side
// takes the options that its runtime knows.
std::optional<TriedEntry> take_other_case(Strings& common, const std::string& model) {
  TriedEntry other;
  for (const char* option : {"cmd", "net", "problem"})
    other.case_options.insert(common.extract(option));
  if (other.case_options.empty()) return std::nullopt;
  other.case_options.insert(common.extract("name"));
  const Runtime& own = runtime_of(expand_sweeps(other.case_options).at(0));
  Strings of_model = {{"model", model}};
  if (common.contains("backend")) of_model["backend"] = common["backend"];
  const Runtime& models = runtime_of(expand_sweeps(of_model).at(0));
  std::erase_if(common, [&](const auto& option) {
    if (own.takes(option.first) && (option.first != "backend" || &own == &models))
      other.case_options.insert(option);
    return own.takes(option.first) && !models.takes(option.first);
  });
  return other;
}

// The build command is left out, since it belongs to the whole suite.
std::vector<TriedEntry> entries_asked_for(const InitOptions& options) {
  Strings common = options.case_options;
  common.erase("build");
  std::vector<std::string> models = options.models;
  if (common.contains("model"))
    std::ranges::move(case_option("model").items_in(common.extract("model").mapped()),
                      std::back_inserter(models));
  if (models.empty()) return {{common}};
  const std::optional<TriedEntry> other = take_other_case(common, models[0]);
  if (models.size() > 1 && common.contains("name"))
    fail("--name can name only one model. Leave it out, and edit the names in the suite.");
  std::vector<TriedEntry> entries;
  for (const std::string& model : models) {
    Strings& own = entries.emplace_back(TriedEntry{common}).case_options;
    own["model"] = model;
    own.emplace("name", name_of_model(model, models));
  }
  if (other) entries.push_back(*other);
  return entries;
}

// Returns all the trials. Names every case that does not run, not only the first.
std::vector<Trial> try_entries(std::vector<TriedEntry>& entries, const InitOptions& options,
                               const Registry& registry) {
  std::vector<Trial> all;
  std::set<std::string> ids;
  std::string faults;
  for (TriedEntry& entry : entries) {
    for (const CaseSpec& spec : expand_sweeps(entry.case_options)) {
      if (!ids.insert(spec.id()).second) fail("the case '{}' is given twice.", spec.id());
      try {
        all.push_back(entry.trials.emplace_back(try_case(spec, registry)));
        options.tried(all.back());
      } catch (const Interrupted&) {
        throw;
      } catch (const Error& error) {
        faults += fmt::format(" {}{}", spec.id().empty() ? "" : spec.id() + ": ", error.what());
      }
    }
  }
  if (!faults.empty())
    fail("nothing was written, since not every case runs. Fix these, or leave them out.{}", faults);
  return all;
}

// The suite gets committed, so its commands refer to the variables whose values they were given.
void refer_to_variables(const Mask& mask, std::vector<TriedEntry>& entries, std::string& build,
                        std::vector<std::string>& steps) {
  std::vector<std::string*> commands = {&build};
  for (TriedEntry& entry : entries) {
    for (auto& [option, text] : entry.case_options) {
      if (option == "cmd" || option == "build") commands.push_back(&text);
    }
  }
  std::set<std::string> names;
  for (std::string* command : commands) {
    for (const NamedPart& part : mask.find(*command, Mask::Text::command)) names.insert(part.name);
    *command = mask.pasteable(*command, true);
  }
  if (!names.empty())
    steps.push_back(fmt::format(
        "The suite's commands refer to {}, whose values may be secrets. Set them wherever it runs, "
        "or write a value that is no secret into the suite.",
        fmt::join(names, ", ")));
}

std::vector<TriedEntry> untried(std::span<const SuiteEntry> listed) {
  std::vector<TriedEntry> entries;
  entries.reserve(listed.size());
  for (const SuiteEntry& entry : listed) entries.push_back({entry.case_options});
  return entries;
}

// The entries as the suite will have them, with its defaults. Its own come first, if they are
// wanted.
std::vector<TriedEntry> entries_within(const Suite& suite, std::vector<TriedEntry>& added,
                                       const InitOptions& options) {
  if (const auto build = options.case_options.find("build");
      build != options.case_options.end() && build->second != suite.build) {
    if (!added.back().case_options.contains("cmd"))
      fail("--build belongs to the whole suite. Put it under \"build\" in '{}'.",
           options.suite.string());
    added.back().case_options.insert(*build);
  }
  const ScratchFolder scratch;
  write_file(scratch.path() / "suite",
             suite_text_with(read_text_file(options.suite), added, options.suite));
  const Suite whole = read_suite(scratch.path() / "suite", options.suite);
  std::set<std::string> ids;
  for (const std::string& id : case_ids(whole, {})) {
    if (!ids.insert(id).second)
      fail(
          "'{}' has the case '{}' already. Give the new one a --name, or replace the whole suite "
          "with --force.",
          options.suite.string(), id);
  }
  return untried(
      std::span(whole.entries)
          .subspan(options.workflows.system == CiSystem::none ? suite.entries.size() : 0));
}

// Returns the suite's new text. `tried` ends with the added entries.
std::string extended_suite(std::vector<TriedEntry> added, const std::vector<TriedEntry>& tried,
                           const InitOptions& options, std::vector<std::string>& steps) {
  const Suite suite = read_suite(options.suite);
  for (size_t at = 0; at < added.size(); ++at) {
    added[at].trials = tried[tried.size() - added.size() + at].trials;
    if (!std::ranges::all_of(added[at].trials, &Trial::measures_metrics) &&
        suite.entries[0].judge_options.contains("setup-threshold"))
      steps.emplace_back(
          "A suite of benchmarks, or a command that only writes a trace, reports no set-up. If the "
          "suite's defaults have "
          "\"setup-threshold\" or \"memory-threshold\", move them into its other cases.");
  }
  if (options.workflows.system == CiSystem::none && exists(Path(".bench/run")))
    steps.emplace_back(
        "If the new case needs a runtime or Python packages that the workflows do not install yet, "
        "run `bench init --ci SYSTEM --force` without a case.");
  return suite_text_with(read_text_file(options.suite), added, options.suite);
}

void require_absent(const std::map<Path, std::string>& files, const InitOptions& options) {
  std::vector<std::string> there;
  for (const auto& [path, text] : files) {
    if (exists(path)) there.push_back(path);
  }
  if (there.empty() || options.may_overwrite) return;
  fail("nothing was written, since this would replace {}. {}", fmt::join(there, ", "),
       has_cases(options) && exists(options.suite)
           ? "To keep the suite's other cases, add this one without --ci, and then run `bench init "
             "--ci SYSTEM --force` without a case. With a case, --force replaces the suite too."
           : "Give --force to allow that.");
}

// The suite's own steps, and then the one that was given, in the folder where it will run.
void run_build(const InitOptions& options, bool keeps_suite) {
  if (keeps_suite) Project{.suite = options.suite}.build_in(".");
  const auto build = options.case_options.find("build");
  if (build == options.case_options.end() ||
      (keeps_suite && build->second == read_suite(options.suite).build))
    return;
  const Path folder = Path(".") / options.suite.parent_path();
  make_folders(folder);
  Project{.build = build->second}.build_in(folder);
}

void estimate_nights(const std::vector<Trial>& trials, size_t shards, InitResult& result) {
  for (size_t shard = 0; shard < shards; ++shard) {
    double first = 0;
    double usual = 0;
    for (size_t at = shard; at < trials.size(); at += shards) {
      first += trials[at].recording_seconds;
      usual += trials[at].gate_seconds;
    }
    result.first_night_seconds = std::max(result.first_night_seconds, first);
    result.night_seconds = std::max(result.night_seconds, usual);
  }
}

}  // namespace

InitResult init_project(const InitOptions& options, const Registry& registry) {
  const CiSystem system = options.workflows.system;
  const std::optional<std::string> prefix =
      output_of({"git", "rev-parse", "--show-prefix"}, process_variables());
  if (system != CiSystem::none && !prefix.value_or("").empty())
    fail(
        "workflows belong at the top of the repository, so run this there. --suite may name a file "
        "in a subfolder.");
  if (!has_cases(options) && (system == CiSystem::none || !exists(options.suite)))
    fail("name what to gate: model files, --cmd CMD --name NAME, or --net NAME.");

  const bool keeps_suite = exists(options.suite) && !(has_cases(options) && options.may_overwrite);
  std::vector<TriedEntry> added =
      has_cases(options) ? entries_asked_for(options) : std::vector<TriedEntry>();
  std::vector<TriedEntry> entries = added;
  std::string build =
      options.case_options.contains("build") ? options.case_options.at("build") : "";
  if (keeps_suite) {
    const Suite suite = read_suite(options.suite);
    entries = has_cases(options) ? entries_within(suite, added, options) : untried(suite.entries);
    build = suite.build;
  }
  require_absent(make_workflows(options.workflows, options.suite, build, {}).files, options);
  // The trials add what the commands spell out, which the user typed for this file.
  const Mask mask = *the_mask();
  run_build(options, keeps_suite);
  const std::vector<Trial> trials = try_entries(entries, options, registry);

  auto [files, steps] = make_workflows(options.workflows, options.suite, build, trials);
  require_absent(files, options);
  if (has_cases(options)) {
    std::string new_build = keeps_suite ? "" : build;
    refer_to_variables(mask, keeps_suite ? added : entries, new_build, steps);
    files[options.suite] = keeps_suite ? extended_suite(added, entries, options, steps)
                                       : suite_text(entries, new_build, options.suite);
  }
  if (!prefix) {
    steps.emplace_back(
        "This folder is in no git repository. Make one with `git init`, since pull requests and "
        "lost builds need commits.");
  } else {
    std::ranges::move(faults_of_models(trials, !build.empty()),
                      std::inserter(steps, steps.begin()));
  }
  if (options.workflows.shards > std::ssize(trials))
    steps.push_back(fmt::format("Only {} of the {} shards will have a case until you add more.",
                                trials.size(), options.workflows.shards));

  InitResult result{.steps = std::move(steps)};
  for (const auto& [path, text] : files) {
    make_folders(absolute(path).parent_path());
    require_writable(path);
  }
  for (const auto& [path, text] : files) {
    write_file(path, text);
    using std::filesystem::perms;
    if (text.starts_with("#!"))
      permissions(path, perms::owner_exec | perms::group_exec | perms::others_exec,
                  std::filesystem::perm_options::add);
    result.written.push_back(path);
  }
  estimate_nights(trials, static_cast<size_t>(options.workflows.shards), result);
  return result;
}

}  // namespace bench
