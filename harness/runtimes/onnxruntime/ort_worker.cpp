#include "harness/runtimes/onnxruntime/ort_worker.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "base/error.hpp"
#include "baselines/model/metrics.hpp"
#include "baselines/model/outputs.hpp"
#include "baselines/model/statistics.hpp"
#include "baselines/store/digest.hpp"
#include "harness/runtimes/onnxruntime/analysis.hpp"
#include "harness/system/clock.hpp"
#include "harness/system/in_flight.hpp"
#include "harness/system/machine.hpp"
#include "harness/system/program.hpp"
#include "harness/system/wait_log.hpp"

namespace bench::ort {
namespace {

// Half a tick of its profiler's clock, for a node that seems to take no time.
constexpr int64_t kLeastNodeNs = 500;

// Indices and labels flip with the last bit of a score, so they count only where there are no
// scores.
std::vector<OutputSample> sample_outputs(const Session& session) {
  std::array<std::vector<OutputSample>, 2> samples;
  session.for_each_output([&](const TensorInfo& info, const void* elements) {
    samples[info.type->kind == ElementType::Kind::real ? 0 : 1].push_back(sample_output(
        shape_text(info.shape), static_cast<size_t>(element_count(info.shape)),
        [&](size_t at) { return static_cast<float>(info.type->load(elements, at)); }));
  });
  return samples[samples[0].empty() ? 1 : 0];
}

// Keeps the nodes, under the model's names, and adds a row for the time between them.
Case as_model_rows(const Case& profile, const std::map<std::string, Origin>& origins) {
  Case result{.rounds = {{}}, .lanes = profile.lanes};
  std::vector<Row>& rows = result.info.rows;
  std::vector<uint32_t> places;
  std::map<std::string, int> uses;
  for (Row row : profile.info.rows) {
    places.push_back(static_cast<uint32_t>(rows.size()));
    if (row.role != RowRole::layer) continue;
    if (const auto found = origins.find(row.name); found != origins.end()) {
      const Origin& origin = found->second;
      row.name = origin.name;
      row.operations = origin.operations;
      row.denormals.weights = origin.denormal_weights;
      if (origin.members != std::vector{origin.name}) row.members = origin.members;
      row.kind = origin.is_conversion ? RowKind::reorder : RowKind::compute;
    }
    if (const int count = ++uses[row.name]; count > 1) row.name += fmt::format(" #{}", count);
    rows.push_back(std::move(row));
  }
  const auto between = static_cast<uint32_t>(rows.size());
  rows.push_back({.name = "(between nodes)",
                  .label = "Between_1",
                  .op = "(between nodes)",
                  .category = kProfilerOverheadCategory,
                  .holds_layers = true});
  for (const Iteration* run : profile.iterations()) {
    Iteration& iteration = result.rounds[0].iterations.emplace_back(
        Iteration{run->start, std::max(run->duration, kLeastNodeNs)});
    int64_t in_nodes = 0;
    for (Span span : run->spans) {
      if (profile.info.rows[span.row].role != RowRole::layer) continue;
      in_nodes += span.self;
      const int64_t duration = std::clamp(span.duration, kLeastNodeNs, iteration.duration);
      iteration.spans.push_back({places[span.row], span.lane, span.start, duration,
                                 std::clamp(span.self, kLeastNodeNs, duration)});
    }
    iteration.spans.push_back({between, 0, run->start, iteration.duration,
                               std::max(iteration.duration - in_nodes, kLeastNodeNs)});
  }
  return result;
}

void take_out_waits(const WaitLog& waits, Iteration& iteration) {
  const auto shorten = [&](auto& stretch) {
    const int64_t end = waits.own_time(stretch.start + stretch.duration);
    stretch.start = waits.own_time(stretch.start);
    stretch.duration = std::max<int64_t>(end - stretch.start, 0);
  };
  shorten(iteration);
  for (Span& span : iteration.spans) {
    const double own_share =
        static_cast<double>(span.self) / static_cast<double>(std::max<int64_t>(span.duration, 1));
    shorten(span);
    span.self = std::llround(own_share * static_cast<double>(span.duration));
  }
}

class OrtWorker : public Worker {
 public:
  OrtWorker(const CaseSpec& spec, ModelAnalysis analysis, int64_t warmup)
      : spec_(spec),
        analysis_(std::move(analysis)),
        library_(spec.text("runtime")),
        warmup_(std::max<int64_t>(warmup, 0)) {
    SessionSettings settings = settings_of(spec);
    settings.profile_prefix = folder_.path() / "profile";
    const int64_t start = now_ns();
    session_ = std::make_unique<Session>(library_, settings);
    metrics_[kSetupMetric] = now_ns() - start;
    inputs_digest_ = fill_inputs(*session_, analysis_.inputs);
    for (int64_t done = 0; done < warmup_; ++done) warmup_ns_ += timed_run();
    if (analysis_.more_inputs.empty() && concurrency_ == 1) return;
    // The outputs stay those of the first sample.
    if (warmup_ == 0) {
      timed_run();
      warmup_ = 1;
    }
    session_->keep_as_request();
    for (const std::vector<InputPlan>& plans : analysis_.more_inputs) {
      inputs_digest_ = digest_of_text(inputs_digest_ + fill_inputs(*session_, plans)).substr(0, 12);
      session_->keep_as_request();
    }
    next_request_ = 0;
  }

  Capabilities capabilities() const override {
    return {.profiling_costs_time = true,
            .has_own_time = spec_.threads() == 1 && concurrency_ == 1 && clock_.works(),
            .requests = 1 + analysis_.more_inputs.size(),
            .concurrency = concurrency_};
  }

  std::vector<int64_t> take_turn(const Turn& turn) override {
    if (!turn.is_profiled && profile_.empty()) {
      profile_ = session_->end_profiling();
      // Writing the profile has emptied the caches.
      const std::optional<size_t> next = next_request_;
      timed_run();
      next_request_ = next;
    }
    std::vector<int64_t> durations(turn.iterations);
    const int64_t cpu_start = process_cpu_ns();
    const bool notes_waits = turn.is_profiled && turn.by_own_time;
    if (notes_waits && !waits_) waits_ = std::make_unique<WaitLog>();
    if (notes_waits) waits_->resume();
    if (next_request_ && turn.first_request) next_request_ = *turn.first_request;
    const bool is_concurrent = !turn.is_profiled && concurrency_ > 1;
    if (is_concurrent) {
      const size_t first = next_request_.value_or(0);
      intervals_.push_back(static_cast<double>(serve_in_flight(
          concurrency_, durations, [&](size_t at) { session_->serve(first + at); })));
      next_request_ = first + durations.size();
    }
    for (int64_t& duration : is_concurrent ? std::span<int64_t>() : durations) {
      duration = timed_run(turn.by_own_time ? &clock_ : nullptr);
      if (turn.is_profiled) profiled_ends_.push_back(now_ns());
    }
    if (notes_waits) waits_->pause();
    if (!turn.is_profiled) {
      cpu_times_.push_back(static_cast<double>(process_cpu_ns() - cpu_start) /
                           static_cast<double>(turn.iterations));
    }
    return durations;
  }

  Result finish() override {
    metrics_[kPeakMemoryMetric] = resident_bytes("VmHWM");
    if (!cpu_times_.empty()) metrics_[kCpuTimeMetric] = std::llround(median(cpu_times_));
    if (!intervals_.empty()) metrics_[kThroughputMetric] = std::llround(median(intervals_));
    if (profile_.empty()) profile_ = session_->end_profiling();
    Case profile = read_profile(profile_, static_cast<size_t>(warmup_));
    std::vector<Iteration>& iterations = profile.rounds.at(0).iterations;
    if (iterations.size() != profiled_ends_.size())
      fail(
          "ONNX Runtime's profile holds {} of {} iterations. It keeps a million events at most, so "
          "use fewer --iterations.",
          iterations.size(), profiled_ends_.size());
    // Its clock is a constant away from ours, and we read ours later.
    int64_t offset = INT64_MAX;
    for (size_t at = 0; at < iterations.size(); ++at)
      offset =
          std::min(offset, profiled_ends_[at] - iterations[at].start - iterations[at].duration);
    for (Iteration& iteration : iterations) {
      iteration.move_to(iteration.start + offset);
      if (waits_) take_out_waits(*waits_, iteration);
    }
    Case result = as_model_rows(profile, analysis_.origins);
    describe(result.info);
    return {{std::move(result)}};
  }

  ReferenceBuild build() const override {
    return {.program = program_path(),
            .libraries = loaded_libraries(),
            .model_files = {analysis_.files.begin(), analysis_.files.end()}};
  }

 private:
  int64_t timed_run(OwnClock* clock = nullptr) {
    const int64_t start = restarted_ns(clock);
    if (next_request_) {
      session_->serve((*next_request_)++);
    } else {
      session_->run();
    }
    const int64_t duration = std::max<int64_t>(now_ns(clock) - start, 1);
    metrics_.emplace(kFirstIterationMetric, duration);
    return duration;
  }

  void describe(CaseInfo& info) const {
    info.id = spec_.id();
    info.traits = {.vocabulary = spec_.text("backend"),
                   .kernels_are_providers = true,
                   .outputs_follow_version = true};
    info.config = spec_.config();
    info.config["dtype"] = analysis_.dtype;
    info.config["model_sha256"] = analysis_.digest;
    info.config["inputs_sha256"] = inputs_digest_;
    info.environment = describe_environment();
    info.environment.facts["threads"] = int64_t{spec_.threads()};
    info.environment.libraries[kLibraryName] = library_.version();
    info.warnings = analysis_.warnings;
    info.metrics = metrics_;
    for (size_t at = 0; at < analysis_.inputs.size(); ++at) {
      const TensorInfo& declared = session_->inputs().at(at);
      FedInput& input =
          info.inputs.emplace_back(FedInput{declared.name, analysis_.inputs[at].shape});
      for (size_t axis = 0; axis < declared.shape.size(); ++axis) {
        if (declared.shape[axis] < 0) input.open_axes.push_back(axis);
      }
    }
    info.outputs = sample_outputs(*session_);
    if (std::ranges::any_of(info.outputs, &OutputSample::not_finite))
      info.warnings.emplace_back(
          "the outputs hold values that are not finite. If the inputs are to blame, give real ones "
          "with --input.");
    info.warmup_iterations = warmup_;
    info.warmup_ns = warmup_ns_;
  }

  CaseSpec spec_;
  ModelAnalysis analysis_;
  ScratchFolder folder_;
  Library library_;
  std::unique_ptr<Session> session_;
  int64_t warmup_;
  int64_t warmup_ns_ = 0;
  std::string inputs_digest_;
  // Empty while the profiler runs.
  Path profile_;
  // By our clock, which the profiler's spans are moved to.
  std::vector<int64_t> profiled_ends_;

  size_t concurrency_ = static_cast<size_t>(spec_.number("concurrency"));
  // None if it runs one set of inputs, one at a time.
  std::optional<size_t> next_request_;
  std::vector<double> intervals_;
  OwnClock clock_;
  // Null unless the profiled turns are by own time.
  std::unique_ptr<WaitLog> waits_;
  std::vector<double> cpu_times_;
  std::map<std::string_view, int64_t> metrics_;
};

}  // namespace

std::unique_ptr<Worker> make_worker(const CaseSpec& spec, const std::string& analysis,
                                    int64_t warmup) {
  return std::make_unique<OrtWorker>(spec, read_analysis(analysis), warmup);
}

}  // namespace bench::ort
