#include "harness/runtimes/models/model_worker.hpp"

#include <algorithm>
#include <cmath>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "baselines/model/metrics.hpp"
#include "baselines/model/outputs.hpp"
#include "baselines/model/statistics.hpp"
#include "harness/runtimes/models/costs.hpp"
#include "harness/runtimes/models/probes.hpp"
#include "harness/system/in_flight.hpp"
#include "harness/system/machine.hpp"
#include "harness/system/program.hpp"

namespace bench::models {
namespace {

// Half a tick of the profilers' clocks, for a node that seems to take no time.
constexpr int64_t kLeastNodeNs = 500;

// Indices and labels flip with the last bit of a score, so they count only where there are no
// scores.
std::vector<OutputSample> sample_outputs(const ModelSession& session) {
  std::array<std::vector<OutputSample>, 2> samples;
  session.for_each_output([&](const TensorInfo& info, const void* elements) {
    samples[info.type->kind == ElementType::Kind::real ? 0 : 1].push_back(sample_output(
        shape_text(info.shape), static_cast<size_t>(element_count(info.shape)),
        [&](size_t at) { return static_cast<float>(info.type->load(elements, at)); }));
  });
  return samples[samples[0].empty() ? 1 : 0];
}

// What the profile says of a node comes before what was known.
void apply_origin(const Row& origin, Row& row) {
  row.name = origin.name;
  row.kind = origin.kind;
  row.operations = origin.operations;
  row.denormals = origin.denormals;
  row.attributes = origin.attributes;
  if (origin.members != std::vector{origin.name}) row.members = origin.members;
  if (row.inputs.empty()) row.inputs = origin.inputs;
  if (row.outputs.empty()) row.outputs = origin.outputs;
  row.cost = origin.cost;
}

// Keeps the nodes, under the model's names, and adds a row for the time between them.
Case as_model_rows(const Case& profile, const std::map<std::string, Row>& origins) {
  Case result{.rounds = {{}}, .lanes = profile.lanes};
  std::vector<Row>& rows = result.info.rows;
  std::vector<uint32_t> places;
  std::map<std::string, int> uses;
  for (Row row : profile.info.rows) {
    places.push_back(static_cast<uint32_t>(rows.size()));
    if (row.role != RowRole::layer) continue;
    if (const auto found = origins.find(row.name); found != origins.end())
      apply_origin(found->second, row);
    if (row.cost.bytes == 0) row.cost = cost_of(row);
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
    for (const Span& span : run->spans) {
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

// The profiler works between the nodes, and unprofiled runs show how long it takes.
void take_out_profiler(const std::vector<double>& profiled, const std::vector<double>& unprofiled,
                       Round& round) {
  if (profiled.empty() || unprofiled.empty()) return;
  const int64_t cost = std::llround(std::max(median(profiled) - median(unprofiled), 0.0));
  for (Iteration& iteration : round.iterations) {
    int64_t& between = iteration.spans.back().self;
    between = std::max(between - cost, std::max(between / 10, kLeastNodeNs));
  }
}

}  // namespace

ModelWorker::ModelWorker(CaseSpec spec, ModelAnalysis analysis)
    : spec_(std::move(spec)),
      analysis_(std::move(analysis)),
      concurrency_(static_cast<size_t>(spec_.number("concurrency"))) {}

void ModelWorker::start(const std::function<ServingSession&()>& open_session, int64_t warmup) {
  const int64_t begin = now_ns();
  session_ = &open_session();
  session_->expect_shapes(shapes_of(analysis_.inputs), false);
  metrics_[kSetupMetric] = now_ns() - begin;
  inputs_digest_ = fill_inputs(*session_, analysis_.inputs);
  const bool has_requests = !analysis_.more_inputs.empty() || concurrency_ > 1;
  // The outputs stay those of the first sample.
  warmup_ = std::max<int64_t>(warmup, has_requests ? 1 : 0);
  for (int64_t done = 0; done < warmup_; ++done) warmup_ns_ += timed_run();
  if (!has_requests) return;
  session_->keep_as_request();
  for (const std::vector<InputPlan>& plans : analysis_.more_inputs) {
    inputs_digest_ = digest_of_text(inputs_digest_ + fill_inputs(*session_, plans)).substr(0, 12);
    session_->keep_as_request();
  }
  next_request_ = 0;
}

Capabilities ModelWorker::capabilities() const {
  return {.profiling_costs_time = true,
          .has_own_time = spec_.threads() == 1 && concurrency_ == 1 && clock_.works(),
          .requests = 1 + analysis_.more_inputs.size(),
          .concurrency = concurrency_};
}

std::vector<int64_t> ModelWorker::take_turn(const Turn& turn) {
  if (!turn.is_profiled && std::exchange(is_profiling_, false)) {
    end_profiling();
    // Writing a profile empties the caches.
    const std::optional<size_t> next = next_request_;
    timed_run();
    next_request_ = next;
  }
  if (next_request_ && turn.first_request) next_request_ = *turn.first_request;
  std::vector<int64_t> durations(turn.iterations);
  if (turn.is_profiled) {
    run_profiled(durations, turn.by_own_time);
  } else {
    run_unprofiled(durations, turn.by_own_time);
  }
  std::ranges::copy(durations, std::back_inserter(turn.is_profiled ? profiled_ : unprofiled_));
  return durations;
}

void ModelWorker::run_profiled(std::vector<int64_t>& durations, bool by_own_time) {
  if (by_own_time && !waits_) waits_ = std::make_unique<WaitLog>();
  if (by_own_time) waits_->resume();
  for (int64_t& duration : durations) {
    const int64_t begin = now_ns();
    duration = timed_run(by_own_time ? &clock_ : nullptr);
    note_profiled_run(begin, now_ns());
  }
  if (by_own_time) waits_->pause();
}

void ModelWorker::run_unprofiled(std::vector<int64_t>& durations, bool by_own_time) {
  const int64_t cpu_start = process_cpu_ns();
  if (concurrency_ > 1) {
    const size_t first = next_request_.value_or(0);
    intervals_.push_back(static_cast<double>(
        serve_in_flight(concurrency_, durations, [&](size_t at) { session_->serve(first + at); })));
    next_request_ = first + durations.size();
  } else {
    for (int64_t& duration : durations) duration = timed_run(by_own_time ? &clock_ : nullptr);
  }
  cpu_times_.push_back(static_cast<double>(process_cpu_ns() - cpu_start) /
                       static_cast<double>(durations.size()));
}

Result ModelWorker::finish() {
  metrics_[kPeakMemoryMetric] = resident_bytes("VmHWM");
  if (!cpu_times_.empty()) metrics_[kCpuTimeMetric] = std::llround(median(cpu_times_));
  if (!intervals_.empty()) metrics_[kThroughputMetric] = std::llround(median(intervals_));
  if (std::exchange(is_profiling_, false)) end_profiling();
  Case result =
      as_model_rows(read_nodes(static_cast<size_t>(warmup_), waits_.get()), analysis_.origins);
  take_out_profiler(profiled_, unprofiled_, result.rounds[0]);
  describe(result.info);
  warn_of_denormals(result.info);
  if (wants_probes_) {
    std::vector<std::vector<InputPlan>> samples = analysis_.more_inputs;
    samples.insert(samples.begin(), analysis_.inputs);
    result.info.probes =
        take_probes(*session_, samples, std::max<int64_t>(spec_.number("batch"), 1));
  }
  return {{std::move(result)}};
}

ReferenceBuild ModelWorker::build() const {
  return {.program = program_path(),
          .libraries = loaded_libraries(),
          .model_files = {analysis_.files.begin(), analysis_.files.end()}};
}

int64_t ModelWorker::timed_run(OwnClock* clock) {
  const int64_t begin = restarted_ns(clock);
  if (next_request_) {
    session_->serve((*next_request_)++);
  } else {
    session_->run();
  }
  const int64_t duration = std::max<int64_t>(now_ns(clock) - begin, 1);
  ++runs_;
  metrics_.emplace(kFirstIterationMetric, duration);
  return duration;
}

void ModelWorker::describe(CaseInfo& info) const {
  info.id = spec_.id();
  info.traits = {.vocabulary = spec_.text("backend"), .outputs_follow_version = true};
  info.config = spec_.config();
  info.config["dtype"] = analysis_.dtype;
  info.config["model_sha256"] = analysis_.digest;
  info.config["inputs_sha256"] = inputs_digest_;
  info.environment = describe_environment();
  info.environment.facts["threads"] = int64_t{spec_.threads()};
  info.warnings = analysis_.warnings;
  info.metrics = metrics_;
  for (size_t at = 0; at < analysis_.inputs.size(); ++at) {
    const TensorInfo& declared = session_->inputs().at(at);
    FedInput& input = info.inputs.emplace_back(FedInput{declared.name, analysis_.inputs[at].shape});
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
  describe_runtime(info);
}

}  // namespace bench::models
