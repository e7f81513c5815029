#include "harness/runtimes/programs/program_worker.hpp"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <future>
#include <set>

#include "base/mask.hpp"
#include "base/placeholders.hpp"
#include "baselines/formats/json.hpp"
#include "baselines/model/masking.hpp"
#include "baselines/model/metrics.hpp"
#include "harness/cases/case_spec.hpp"
#include "harness/runtimes/programs/benchmarks_worker.hpp"
#include "harness/runtimes/programs/command_run.hpp"
#include "harness/runtimes/programs/loaded_files.hpp"
#include "harness/runtimes/programs/report.hpp"
#include "harness/runtimes/programs/whole_command.hpp"
#include "harness/runtimes/remote_worker.hpp"
#include "harness/runtimes/runtimes.hpp"
#include "harness/system/accesses.hpp"
#include "harness/system/clock.hpp"
#include "harness/system/command_variables.hpp"
#include "harness/system/machine.hpp"
#include "harness/system/process_image.hpp"
#include "harness/system/program.hpp"
#include "harness/traces/dialect.hpp"

namespace bench {
namespace {

// Forks share their parent's layout in memory, and with it some luck. It is drawn anew this often.
constexpr size_t kMostForks = 12;
// A program that starts within this time is started for each round, which leaves nothing to share.
constexpr double kQuickStartSeconds = 0.5;

// The whole run was its one turn.
class TracedWorker : public Worker {
 public:
  TracedWorker(const WorkerSpec& spec, Result trace)
      : result_(std::move(trace)), build_{.config = spec.request, .needs_checkout = true} {
    for (Case& part : result_.cases) describe_command(spec, spec.variables, part.info);
  }

  Capabilities capabilities() const override { return {.takes_turns = false}; }
  std::vector<int64_t> take_turn(const Turn& /*turn*/) override { return {}; }
  Result finish() override { return std::move(result_); }
  ReferenceBuild build() const override { return build_; }

 private:
  Result result_;
  ReferenceBuild build_;
};

class ServingWorker : public RemoteWorker {
 public:
  ServingWorker(const WorkerSpec& spec, double timeout, Connection connection, pid_t process,
                Strings launched_with, bool is_forked, std::shared_ptr<SourceSearch> sources)
      : RemoteWorker(spec, timeout, std::move(connection)),
        process_(process),
        launched_with_(std::move(launched_with)),
        is_forked_(is_forked),
        sources_(std::move(sources)) {
    if (spec.file_log >= 0) note_end_of_setup(spec.file_log);
  }

  Capabilities capabilities() const override {
    Capabilities own = greeting().capabilities;
    own.is_forked = is_forked_;
    own.may_have_default_pool = greeting().threads > 1 && !spec().open_thread_variables.empty();
    return own;
  }
  ReferenceBuild build() const override { return build_; }
  std::vector<PythonSample> python_samples() const override { return samples_; }

  // Libraries without a build id are read whole, which takes seconds for PyTorch. Work that is
  // timed by its own time leaves a core for that.
  std::vector<int64_t> take_turn(const Turn& turn) override {
    if (turn.by_own_time && !reading_.valid()) {
      reading_ = std::async(std::launch::async, [libraries = image_of(process_).libraries] {
        std::ranges::for_each(libraries, build_id_of);
      });
    }
    return RemoteWorker::take_turn(turn);
  }

  Result finish() override {
    // While it is still there.
    const ProcessImage image = image_of(process_);
    const int64_t helpers = helper_bytes(process_, supervisor());
    if (spec().file_log >= 0) note_held_files(supervisor(), spec().file_log);
    ProgramReport report;
    Case result = finish_with([&](const Json& reply) {
      report = read_program_report(reply);
      return std::move(report.result);
    });
    samples_ = std::move(report.samples);
    require_own_sources(spec(), report);
    CaseInfo& info = result.info;
    // A child begins with its parent's peak, so only a higher one is surely its own.
    const int64_t ended = report.child_peak_bytes > image.peak_bytes ? report.child_peak_bytes : 0;
    info.metrics[kPeakMemoryMetric] = image.peak_bytes + helpers + ended;
    info.environment.facts["threads"] = int64_t{greeting().threads};
    const bool is_native = report.python.empty();
    if (is_native) describe_native(image, info);
    // A library of settings reads all variables at once, and the program only names those it wants.
    for (const std::string& name : sources_->variables_named_in(report.sources, image.variables))
      info.environment.settings.emplace(name, image.variables.at(name));
    build_.settings = describe_command(spec(), image.variables, info);
    if (is_native && spec().is_reference && spec().recorded) {
      for (const auto& [name, value] : spec().recorded->environment.settings) {
        if (!spec().open_thread_variables.contains(name)) info.environment.settings[name] = value;
      }
    }
    const std::set<std::string> rebuilt = note_builds(spec(), image, info);
    if (const int asked = CaseSpec::from_request(spec().request).threads();
        spec().request.contains("threads") && asked != greeting().threads && !is_native)
      info.warnings.push_back(fmt::format("--threads asks for {}, and the program sets {} itself.",
                                          asked, greeting().threads));
    require_own_libraries(spec(), image.libraries);
    require_as_recorded(spec(), info, rebuilt);
    build_.config = spec().request;
    // What was preloaded is among the kept libraries.
    if (is_native) build_.settings.erase("LD_PRELOAD");
    build_.python = report.python;
    build_.needs_checkout = !is_native;
    return {{std::move(result)}};
  }

 private:
  // What the command line set, and the files that it names, belong to the program as much as its
  // code.
  void describe_native(const ProcessImage& image, CaseInfo& info) {
    build_ = {.program = image.program, .libraries = image.libraries, .arguments = image.arguments};
    // The command may have changed its folder before it started the program.
    build_.subfolder = image.folder.lexically_proximate(own_folder(spec()));
    for (const auto& [name, value] : image.variables) {
      const bool is_new = !launched_with_.contains(name) || launched_with_.at(name) != value;
      if (is_new && !name.starts_with("LD_") && !is_one_of(name, {"PWD", "OLDPWD", "SHLVL", "_"}))
        info.environment.settings[name] = value;
    }
    for (const std::string& argument : image.arguments) {
      const Path file =
          image.folder / argument.substr(argument.starts_with('-') ? argument.find('=') + 1 : 0);
      if (std::error_code ignored; !is_regular_file(file, ignored)) continue;
      require_own_data(spec(), file);
      info.environment.build_ids[file.filename()] = build_id_of(file);
    }
  }

  pid_t process_;
  Strings launched_with_;
  bool is_forked_;
  std::shared_ptr<SourceSearch> sources_;
  ReferenceBuild build_;
  std::vector<PythonSample> samples_;
  // finish() meets its errors again.
  std::future<void> reading_;
};

// A command that has paid for its imports, and forks a process for each round.
struct ForkServer {
  std::shared_ptr<CommandRun> run;
  Channel channel;
  size_t forks_left = 1;
  bool is_shared = false;

  // It tells how each fork ended.
  std::optional<Exit> await_exit() {
    constexpr double kSeconds = 10;
    const std::optional<std::string> line = channel.receive(kSeconds);
    if (!line) return std::nullopt;
    const Json status = parse_json(*line, "the program's message");
    return Exit{status.value("code", 0), status.value("signal", 0)};
  }
};

class ProgramStarter {
 public:
  ProgramStarter(WorkerSpec spec, double timeout) : spec_(std::move(spec)), timeout_(timeout) {}

  std::unique_ptr<Worker> start(const Start& how) {
    try {
      return start_as_known(how);
    } catch (const WorkerFailure& failure) {
      const auto is_refused = [said = std::string_view(failure.what())](const HarnessKind& kind) {
        return !kind.refusal.empty() && said.find(kind.refusal) != std::string_view::npos;
      };
      if (std::ranges::none_of(harnesses(), is_refused)) throw;
      spec_.hides_from_harnesses = true;
      return start_as_known(how);
    }
  }

 private:
  std::unique_ptr<Worker> start_as_known(const Start& how) {
    if (server_ && (!how.may_fork || server_->forks_left == 0 || !server_->await_exit()))
      server_.reset();
    if (server_) return start_fork();
    const WorkerSpec spec = spec_for(how);
    if (!spec.is_timed_whole && (!first_run_ || how.file_log >= 0)) {
      const Stopwatch watch;
      auto run = std::make_shared<CommandRun>(spec, timeout_);
      if (std::optional<CommandRun::Caller> caller = run->await_caller()) {
        if (caller->harness != nullptr) return with_benchmarks(how, std::move(run), *caller);
        if (!caller->forks)
          return serving(spec, std::move(*caller), run, [run] { return run->ending(); }, run);
        const bool is_shared = watch.seconds() > kQuickStartSeconds;
        server_ = std::make_shared<ForkServer>(
            ForkServer{run, std::move(caller->channel), is_shared ? kMostForks : 1, is_shared});
        return start_fork();
      }
      if (spec.request.contains("concurrency"))
        throw WorkerFailure(spec,
                            "serves no turns, which --concurrency needs. Let it call "
                            "bench_worker.serve or bench::profiler::serve.");
      if (std::optional<Result> trace = run->read_trace())
        return std::make_unique<TracedWorker>(spec, std::move(*trace));
      run->require_fixed_work();
      first_run_ = run->cost();
    }
    return whole_command_worker(spec, timeout_, first_run_.value_or(RunCost()));
  }

  std::unique_ptr<Worker> with_benchmarks(const Start& how, std::shared_ptr<CommandRun> run,
                                          const CommandRun::Caller& caller) {
    if (spec_.request.contains("concurrency"))
      throw WorkerFailure(spec_, "runs benchmarks, which --concurrency does not go with.");
    const bool was_known = spec_.runs_benchmarks;
    if (!was_known) spec_.runs_benchmarks = true;
    if (was_known || !caller.kind->is_ordered_at_launch)
      return benchmarks_worker(spec_for(how), std::move(run), caller, sources_);
    run.reset();
    return start_as_known(how);
  }

  WorkerSpec spec_for(const Start& how) const {
    WorkerSpec spec = spec_;
    spec.file_log = how.file_log;
    spec.may_fork = how.may_fork;
    spec.benchmarks = how.benchmarks;
    // Only a pair compares a process's last answer with its first.
    if (!how.may_fork) spec.extras["repeat"] = "";
    if (how.is_brief) spec.extras["brief"] = "";
    for (const std::string& name : spec.open_thread_variables) {
      if (how.threads == Threads::one) spec.variables.emplace(name, "1");
      if (how.threads == Threads::users_own && spec.variables.contains(name) &&
          spec.variables.at(name) == "1")
        spec.variables.erase(name);
    }
    return spec;
  }

  std::unique_ptr<Worker> start_fork() {
    --server_->forks_left;
    server_->channel.send(R"({"fork":true})");
    std::optional<CommandRun::Caller> caller = server_->run->await_caller();
    if (!caller) throw WorkerFailure(spec_, server_->run->ending());
    // A fork leads a process group of its own.
    const std::shared_ptr<void> killer(nullptr,
                                       [group = caller->process, server = server_](void* /*none*/) {
                                         signal_group(group, SIGKILL);
                                       });
    return serving(
        spec_, std::move(*caller), server_->run,
        [server = server_] { return server->run->ending(server->await_exit()); }, killer);
  }

  std::unique_ptr<Worker> serving(const WorkerSpec& spec, CommandRun::Caller caller,
                                  const std::shared_ptr<CommandRun>& run,
                                  std::function<std::string()> ending,
                                  std::shared_ptr<void> owner) const {
    const pid_t group = ::getpgid(caller.process);
    if (group <= 1 || group == ::getpgrp()) throw WorkerFailure(spec_, ending());
    return std::make_unique<ServingWorker>(
        spec, timeout_,
        Connection{std::move(caller.channel), group, std::move(ending), std::move(owner),
                   run->supervisor(), [run] { run->trim_output(); }},
        caller.process, run->variables(), server_ && server_->is_shared, sources_);
  }

  WorkerSpec spec_;
  double timeout_;
  std::shared_ptr<ForkServer> server_;
  std::shared_ptr<SourceSearch> sources_ = std::make_shared<SourceSearch>();
  // Of a command that knows nothing of bench.
  std::optional<RunCost> first_run_;
};

}  // namespace

Strings describe_command(const WorkerSpec& spec, const Strings& variables, CaseInfo& info) {
  const CaseSpec named = CaseSpec::from_request(spec.request);
  info.id = info.traits.is_device ? device_id(named.id()) : named.id();
  info.traits.is_opaque = true;
  info.config["cmd"] = the_mask()->storable(named.text("cmd"));
  if (named.has("concurrency")) info.config["concurrency"] = named.number("concurrency");
  info.environment.facts.merge(machine_environment().facts);
  Strings settings = std::move(info.environment.settings);
  the_mask()->add(settings, Mask::Owner::program);
  settings.merge(program_settings(variables));
  for (const std::string& name : spec.named_variables) {
    if (variables.contains(name)) settings.emplace(name, variables.at(name));
  }
  for (auto& [name, value] : settings) {
    if (spec.unredirected.contains(name)) value = spec.unredirected.at(name);
  }
  // The copies that a kept program is given are no setting of the user's.
  if (!spec.libraries.empty()) settings.erase("LD_PRELOAD");
  info.environment.settings = values_to_keep(settings);
  // Any other variable could match a name only by chance, and would differ from job to job.
  std::set<std::string> used = placeholder_names(property_text(info.config, "cmd"));
  for (const auto& setting : settings) used.insert(setting.first);
  mask_names(info, the_mask()->only(used));
  return settings;
}

StartWorker program_workers(const WorkerSpec& spec, double timeout) {
  constexpr double kLeastTimeout = 60;
  const std::string command = property_text(spec.request, "cmd");
  const Path folder = property_text(spec.request, "dir");
  add_to_mask(command, folder);
  WorkerSpec own = spec;
  own.named_variables = variables_named_by(command, folder, spec.variables);
  return [starter = std::make_shared<ProgramStarter>(own, std::max(timeout, kLeastTimeout))](
             const Start& how) { return starter->start(how); };
}

void configure_threads(const CaseSpec& spec, WorkerSpec& worker) {
  const bool is_given = spec.was_given("threads");
  if (is_given) worker.cores = static_cast<size_t>(spec.threads());
  if (!is_given && worker.variables.contains("OMP_NUM_THREADS")) return;
  for (const char* name : {"OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"}) {
    if (!is_given && worker.variables.contains(name)) continue;
    if (!is_given) worker.open_thread_variables.insert(name);
    worker.variables[name] = std::to_string(spec.threads());
  }
}

Strings program_settings(const Strings& variables) {
  Strings settings = steering_settings(variables);
  for (const auto& [name, value] : variables) {
    const auto begins = [&name = name](const char* prefix) { return name.starts_with(prefix); };
    if (std::ranges::any_of(std::array{"MKL_", "OPENBLAS_", "ATEN_", "TORCH", "PYTORCH_",
                                       "TF_ENABLE_", "XLA_", "PYTHONMALLOC", "LD_PRELOAD"},
                            begins))
      settings[name] = value;
  }
  return settings;
}

}  // namespace bench
