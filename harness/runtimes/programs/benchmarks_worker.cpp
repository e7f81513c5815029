#include "harness/runtimes/programs/benchmarks_worker.hpp"

#include <algorithm>

#include "base/mask.hpp"
#include "baselines/model/metrics.hpp"
#include "harness/runtimes/programs/loaded_files.hpp"
#include "harness/runtimes/programs/program_worker.hpp"
#include "harness/system/affinity.hpp"
#include "harness/system/interruption.hpp"
#include "harness/system/machine.hpp"
#include "harness/system/own_clock.hpp"
#include "harness/traces/dialects/samples.hpp"
#include "reports/document.hpp"

namespace bench {
namespace {

class BenchmarksWorker : public Worker {
 public:
  BenchmarksWorker(WorkerSpec spec, std::shared_ptr<CommandRun> run,
                   const CommandRun::Caller& first, std::shared_ptr<SourceSearch> sources)
      : spec_(std::move(spec)),
        run_(std::move(run)),
        sources_(std::move(sources)),
        kind_(*first.kind),
        program_(first.harness) {
    // A sampler must find the threads and the libraries that the benchmark will use.
    if (spec_.explains) advance_to_benchmark();
  }

  Capabilities capabilities() const override {
    return {.takes_turns = false,
            .may_have_default_pool = !spec_.open_thread_variables.empty(),
            .runs_benchmarks = true,
            .has_fixed_order = kind_.is_ordered_at_launch};
  }

  Usage usage() const override {
    Usage sum;
    for (const BenchmarkRun& run : log_.runs) {
      for (const auto time : {&Usage::wall_ns, &Usage::cpu_ns, &Usage::queued_ns, &Usage::idle_ns})
        sum.*time += run.usage.*time;
    }
    return sum;
  }

  // Later programs of the command take the CPUs of its shell.
  void bind_threads(int first_cpu, bool needs_all_cores) override {
    const size_t count = needs_all_cores ? spec_.cores : 1;
    if (count == 0) return;
    std::vector<size_t> cpus = usable_cpus(static_cast<size_t>(first_cpu));
    cpus.resize(std::min(cpus.size(), count));
    for (const pid_t process : descendants_of(run_->supervisor())) {
      for (const pid_t thread : thread_ids_of(process)) bind_to_cpus(thread, cpus);
    }
  }

  std::vector<int64_t> take_turn(const Turn& /*turn*/) override { return {}; }
  void prepare_benchmark() override { advance_to_benchmark(); }

  void run_benchmark(const std::string& name) override {
    while (program_ != nullptr && std::ranges::count(log_.runs, name, &BenchmarkRun::name) == 0)
      run_next();
  }

  int process() const override { return program_ != nullptr ? program_->process() : 0; }

  Result finish() override {
    while (program_ != nullptr) run_next();
    run_->require_fixed_work(log_.printing_programs);
    if (spec_.explains) return {{described(explained().result)}};
    Result result{{table_of_runs()}};
    for (const BenchmarkRun& run : log_.runs) {
      if (!run.fault.empty() || !log_.insides.contains(run.name)) continue;
      CaseInfo& info = result.cases.emplace_back(described(log_.insides.at(run.name).result)).info;
      info.id += "," + the_mask()->masked(run.name, Mask::Text::message);
    }
    return result;
  }

  std::vector<BenchmarkRun> benchmark_runs() const override { return log_.runs; }
  std::vector<PythonSample> python_samples() const override { return explained().samples; }
  ReferenceBuild build() const override {
    return {.config = spec_.request, .python = log_.loaded.python, .needs_checkout = true};
  }

 private:
  void advance_to_benchmark() {
    while (program_ != nullptr && !goes_on([&] { return program_->prepare(log_); }))
      await_program();
  }

  void run_next() {
    advance_to_benchmark();
    if (program_ == nullptr) return;
    // It waits now, and has what it loads for all but the last benchmark.
    if (spec_.benchmarks.describes && program_->process() > 0) note_image();
    const size_t known = log_.runs.size();
    if (!goes_on([&] { return program_->run_next(log_); })) await_program();
    for (size_t at = known; at < log_.runs.size(); ++at)
      log_.runs[at].needs_wall_clock |= !has_own_clock_;
  }

  void note_image() {
    if (const int64_t peak = resident_bytes("VmHWM", fmt::format("/proc/{}", program_->process()));
        peak > peak_bytes_) {
      peak_bytes_ = peak;
      code_bytes_ = resident_code_bytes(program_->process());
    }
    if (images_.contains(program_->process())) return;
    const ProcessImage image = image_of(program_->process());
    // One that is traced is not stopped, and may be gone.
    if (image.program.empty()) return;
    images_[program_->process()] = image;
    the_mask()->add(image.variables, Mask::Owner::program);
    if (images_.size() == 1) variables_ = image.variables;
  }

  bool goes_on(const std::function<bool()>& step) {
    try {
      const bool result = step();
      run_->trim_output();
      return result;
    } catch (const Interrupted&) {
      throw;
    } catch (const Harness::Ended&) {
      throw WorkerFailure(spec_, fmt::format("ended {}, and {}", place(), run_->ending()));
    } catch (const std::exception& error) {
      throw WorkerFailure(spec_, fmt::format("failed {}: {}.", place(), as_clause(error)), true);
    }
  }

  std::string place() const {
    return log_.runs.empty() ? "before its first benchmark was done"
                             : fmt::format("after the benchmark '{}'", log_.runs.back().name);
  }

  void await_program() {
    const std::optional<CommandRun::Caller> caller = run_->await_caller();
    program_ = caller ? caller->harness : nullptr;
    if (caller && program_ == nullptr)
      throw WorkerFailure(spec_, "both runs benchmarks and serves turns. Make each a case.");
  }

  const ProgramReport& explained() const {
    const auto inside = log_.insides.find(spec_.benchmarks.names.at(0));
    if (inside == log_.insides.end())
      throw WorkerFailure(spec_, "did not run the benchmark again.");
    return inside->second;
  }

  Case described(Case inside) const {
    inside.info.environment = log_.loaded.result.info.environment;
    describe_command(spec_, variables_, inside.info);
    return inside;
  }

  Case table_of_runs() {
    if (log_.runs.empty()) throw WorkerFailure(spec_, "ran no benchmark.");
    SampleTable table(std::string(kind_.source), {.has_independent_rows = true});
    for (const BenchmarkRun& run : log_.runs) {
      if (!run.fault.empty()) {
        table.note_failure(run.name, first_line(run.fault));
        continue;
      }
      for (const double time : run.has_own_time() ? run.own_ns : run.wall_ns) {
        if (!table.add({.name = run.name, .op = run.family}, time))
          throw WorkerFailure(spec_, fmt::format("gave no possible time for '{}'.", run.name));
      }
    }
    Case result = table.finish();
    if (result.rounds.empty()) fail_by_benchmark(spec_, log_.runs[0]);
    describe(result.info);
    if (peak_bytes_ > 0) result.info.metrics[kPeakMemoryMetric] = peak_bytes_;
    if (code_bytes_ > 0) result.info.metrics[kCodeMetric] = code_bytes_;
    return result;
  }

  void describe(CaseInfo& info) {
    require_own_sources(spec_, log_.loaded);
    info.environment = log_.loaded.result.info.environment;
    for (const std::string& name : sources_->variables_named_in(log_.loaded.sources, variables_))
      info.environment.settings.emplace(name, variables_.at(name));
    // They are bench's own, and differ from run to run.
    std::erase_if(info.environment.settings, [&](const auto& setting) {
      const std::string& name = setting.first;
      return (name.starts_with("BENCHMARK_") || name.starts_with("PYTEST_")) &&
             !spec_.variables.contains(name);
    });
    describe_command(spec_, variables_, info);
    std::set<std::string> rebuilt;
    for (const auto& [process, image] : images_) rebuilt.merge(note_builds(spec_, image, info));
    if (spec_.benchmarks.describes) require_as_recorded(spec_, info, rebuilt);
  }

  WorkerSpec spec_;
  std::shared_ptr<CommandRun> run_;
  std::shared_ptr<SourceSearch> sources_;
  const HarnessKind& kind_;
  // Null once the command has ended.
  Harness* program_;
  BenchmarkLog log_;
  std::map<pid_t, ProcessImage> images_;
  int64_t peak_bytes_ = 0;
  int64_t code_bytes_ = 0;
  Strings variables_ = spec_.variables;
  bool has_own_clock_ = OwnClock().works();
};

}  // namespace

std::unique_ptr<Worker> benchmarks_worker(WorkerSpec spec, std::shared_ptr<CommandRun> run,
                                          const CommandRun::Caller& first,
                                          std::shared_ptr<SourceSearch> sources) {
  return std::make_unique<BenchmarksWorker>(std::move(spec), std::move(run), first,
                                            std::move(sources));
}

void fail_by_benchmark(const WorkerSpec& spec, const BenchmarkRun& run) {
  throw WorkerFailure(
      spec, fmt::format("{} the benchmark '{}': {}", run.is_skipped ? "skipped" : "failed in",
                        run.name, run.fault));
}

}  // namespace bench
