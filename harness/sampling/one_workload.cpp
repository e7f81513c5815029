#include "harness/sampling/one_workload.hpp"

#include <fmt/ranges.h>
#include "baselines/judge/metric_changes.hpp"
#include "harness/cases/suite_change.hpp"
#include "harness/runtimes/runtimes.hpp"
#include "harness/sampling/benchmarks/functions.hpp"
#include "harness/sampling/decision.hpp"
#include "harness/sampling/functions.hpp"
#include "harness/sampling/identity.hpp"
#include "harness/sampling/own_files.hpp"
#include "harness/sampling/rehearsal.hpp"
#include "harness/system/machine.hpp"
#include "harness/system/provenance.hpp"
#include "ops/tensor.hpp"

namespace bench {
namespace {

int64_t size_of_input(const FedInput& input) { return element_count(input.shape); }

// By name, or by place where both have as many, or else the largest with the largest.
const FedInput* twin_input(const CaseInfo& own, size_t at, const CaseInfo& other) {
  const auto named = std::ranges::find(other.inputs, own.inputs[at].name, &FedInput::name);
  if (named != other.inputs.end()) return &*named;
  if (own.inputs.size() == other.inputs.size()) return &other.inputs[at];
  const auto largest = [](const CaseInfo& info) {
    return &*std::ranges::max_element(info.inputs, {}, size_of_input);
  };
  return !other.inputs.empty() && &own.inputs[at] == largest(own) ? largest(other) : nullptr;
}

// For a side of an earlier release, which does not say what it was fed.
Reason first_layers_differ(const CaseInfo& base, const CaseInfo& head) {
  const auto first_shape = [](const CaseInfo& info) {
    return info.rows.empty() || info.rows[0].inputs.empty() ? "" : info.rows[0].inputs[0].shape;
  };
  const std::array digests = {property_text(base.config, "inputs_sha256"),
                              property_text(head.config, "inputs_sha256")};
  if (digests[0].empty() || digests[1].empty() || digests[0] == digests[1] ||
      first_shape(base) == first_shape(head))
    return {};
  return {Reason::Kind::other_inputs, first_shape(base), first_shape(head)};
}

// Another order of the axes is the same work.
Reason inputs_differ(const CaseInfo& base, const CaseInfo& head) {
  if (base.inputs.empty() || head.inputs.empty()) return first_layers_differ(base, head);
  for (size_t at = 0; at < head.inputs.size(); ++at) {
    const FedInput* twin = twin_input(head, at, base);
    if (twin != nullptr && size_of_input(*twin) != size_of_input(head.inputs[at]))
      return {Reason::Kind::other_inputs, shape_text(twin->shape),
              shape_text(head.inputs[at].shape)};
  }
  return {};
}

// The value of --shape that feeds one side as the other was fed; empty if its model forbids that.
std::string shapes_like(const CaseInfo& own, const CaseInfo& other) {
  std::string text;
  for (size_t at = 0; at < own.inputs.size(); ++at) {
    const FedInput& input = own.inputs[at];
    const FedInput* twin = twin_input(own, at, other);
    if (twin == nullptr || input.shape.empty() ||
        (input.shape != twin->shape && size_of_input(input) == size_of_input(*twin)))
      continue;
    if (input.shape.size() != twin->shape.size() || size_of_input(*twin) == 0) return {};
    for (size_t axis = 0; axis < input.shape.size(); ++axis) {
      if (input.shape[axis] != twin->shape[axis] && std::ranges::count(input.open_axes, axis) == 0)
        return {};
    }
    text += (text.empty() ? "" : ",") + input.name + "=" + shape_text(twin->shape);
  }
  return text;
}

// Gives a side with open axes the other's shapes. `observe` runs the sides and returns what each
// was fed. `workers` is the head alone where the base is stored. Returns a warning if it changed a
// side.
std::string agree_on_shapes(const std::vector<WorkerSpec*>& workers, JudgeOptions& options,
                            const std::function<std::array<const CaseInfo*, 2>()>& observe) {
  std::array<const CaseInfo*, 2> sides = observe();
  Reason difference = inputs_differ(*sides[0], *sides[1]);
  const bool was_asked_for = !have_same_workload(CaseSpec::from_request(workers[0]->request),
                                                 CaseSpec::from_request(workers.back()->request));
  std::string change;
  for (size_t from_end = 0; difference && change.empty() && from_end < workers.size(); ++from_end) {
    const std::string shapes = shapes_like(*sides[1 - from_end], *sides[from_end]);
    if (shapes.empty() || was_asked_for) continue;
    workers[workers.size() - 1 - from_end]->request["shape"] = shapes;
    change = fmt::format("{} has open axes, and was given the other side's shapes: {}.",
                         from_end == 0 ? "the head's model" : "the base's model", shapes);
    sides = observe();
    difference = inputs_differ(*sides[0], *sides[1]);
  }
  if (difference)
    (was_asked_for || options.inputs_may_differ ? options.known.notes : options.known.gaps)
        .push_back(difference);
  return change;
}

PairingLimits limits_of(const WorkerSpec& base, const JudgeOptions& options, const Host& host) {
  // Set-up that can fail is timed undisturbed.
  const bool times_setup = std::ranges::any_of(metrics(), [&](const Metric& metric) {
    return metric.name == kSetupMetric && chosen_limit(metric, options.policy);
  });
  return {.may_overlap = !options.takes_turns,
          .may_start_together = this_machine().cores > 1 && !times_setup,
          .cores = host.cpus().size(),
          .memory_bytes = static_cast<double>(this_machine().memory_bytes),
          .has_two_versions = base.trees.differ() || base.is_reference,
          .base_is_kept = base.is_reference || options.base_is_kept};
}

AfterTrace lending_to(const WorkerSpec& side) {
  return [&side](const Accesses& run, bool has_failed) { return side.lend(run, has_failed); };
}

void note_lent_files(const WorkerSpec& base, const Accesses& run, Circumstances& known) {
  const std::set<Path> used =
      base.lent ? base.lent->files_in(base.trees.own, &run) : std::set<Path>();
  if (used.empty()) return;
  constexpr size_t kMostNamed = 5;
  std::vector<std::string> names(used.begin(), used.end());
  names.resize(std::min(names.size(), kMostNamed));
  if (used.size() > kMostNamed)
    names.push_back(fmt::format("and {} more", used.size() - kMostNamed));
  known.notes.push_back({Reason::Kind::lent_files, fmt::format("{}", fmt::join(names, ", "))});
}

Outcome identical_pass(const JudgeOptions& options, double seconds) {
  return {.id = options.id,
          .verdict = Verdict::pass,
          .evidence = {.method = Method::identical, .seconds = seconds},
          .not_checked = options.known.notes};
}

}  // namespace

std::vector<Outcome> sample_paired(WorkerSpec& base, WorkerSpec& head, JudgeOptions options) {
  const Host host = this_host();
  const double start = host.clock();
  base.compares_printed = head.compares_printed = options.policy.different_outputs_fail == true;
  if (options.may_be_identical && have_identical_models(base, head))
    return {identical_pass(options, host.clock() - start)};
  MadeFiles made;
  std::array<StartWorker, 2> sides;
  Footprints footprints;
  const std::string change = agree_on_shapes({&base, &head}, options, [&] {
    sides = {workers_of(base, options.timeout()), workers_of(head, options.timeout())};
    footprints = rehearse_sides(sides, {base.runtime->runs_in_folder, head.runtime->runs_in_folder},
                                options, host, made, {lending_to(base), lending_to(head)});
    return std::array<const CaseInfo*, 2>{&footprints[0].samples.info, &footprints[1].samples.info};
  });
  require_own_files(base, head, footprints);
  note_lent_files(base, footprints[0].accesses, options.known);
  if (options.may_be_identical && ran_identically(base, head, footprints))
    return {identical_pass(options, host.clock() - start)};
  options.known.changed_data = changed_data(base.trees, footprints[0].accesses);
  sides = {made.with_versions_of(0, sides[0]), made.with_versions_of(1, sides[1])};
  if (footprints[0].capabilities.runs_benchmarks || footprints[1].capabilities.runs_benchmarks) {
    SuiteOutcome suite =
        decide_benchmarks(sides, footprints, limits_of(base, options, host), options, host, start);
    stamp(suite.outcome.evidence.head.info.environment);
    if (options.names_functions) explain_benchmarks({base, head}, made, options, suite);
    return {std::move(suite.outcome)};
  }
  correct_traced_times(sides, options, host, footprints);
  PairedOutcomes outcomes =
      decide_paired(sides, footprints, limits_of(base, options, host), options, host, start);
  for (Outcome& part : outcomes.parts) stamp(part.evidence.head.info.environment);
  Outcome& outcome = outcomes.parts[0];
  if (!change.empty()) outcome.warnings.push_back(change);
  if (options.names_functions && footprints[1].capabilities.takes_turns)
    explain_by_functions({base, head}, outcomes.plan, made, options, outcome);
  return std::move(outcomes.parts);
}

Outcome sample_against(const Samples& base, WorkerSpec head, JudgeOptions options) {
  std::unique_ptr<Sampler> sampler;
  const std::string change = agree_on_shapes({&head}, options, [&] {
    options.progress(options.id + ": round 1", 0);
    sampler = std::make_unique<Sampler>(std::vector{workers_of(head, options.timeout())});
    sampler->add_round();
    return std::array{&base.info, &sampler->head().info};
  });
  Outcome outcome = decide_stored(base, std::move(*sampler), options);
  stamp(outcome.evidence.head.info.environment);
  if (!change.empty()) outcome.warnings.push_back(change);
  return outcome;
}

}  // namespace bench
