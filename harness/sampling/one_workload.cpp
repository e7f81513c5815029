#include "harness/sampling/one_workload.hpp"

#include "harness/cases/suite_change.hpp"
#include "harness/runtimes/runtimes.hpp"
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

// `workers` is the head alone if there are `stored` numbers.
std::vector<Outcome> sample_one_workload(const std::vector<WorkerSpec*>& workers,
                                         const Samples* stored, JudgeOptions options) {
  std::unique_ptr<Sampler> sampler;
  std::array<const CaseInfo*, 2> sides{};
  const auto take_first_round = [&] {
    std::vector<StartWorker> kinds;
    kinds.reserve(workers.size());
    for (const WorkerSpec* worker : workers)
      kinds.push_back(workers_of(*worker, options.timeout()));
    options.progress(options.id + ": round 1", 0);
    sampler = std::make_unique<Sampler>(std::move(kinds), this_host(options));
    sampler->add_round();
    sides = {&(stored != nullptr ? *stored : sampler->base()).info, &sampler->head().info};
    return inputs_differ(*sides[0], *sides[1]);
  };
  Reason difference = take_first_round();
  const bool was_asked_for = !have_same_workload(CaseSpec::from_request(workers[0]->request),
                                                 CaseSpec::from_request(workers.back()->request));
  std::string change;
  for (size_t from_end = 0; difference && change.empty() && from_end < workers.size(); ++from_end) {
    const std::string shapes = shapes_like(*sides[1 - from_end], *sides[from_end]);
    if (shapes.empty() || was_asked_for) continue;
    workers[workers.size() - 1 - from_end]->request["shape"] = shapes;
    change = fmt::format("{} has open axes, and was given the other side's shapes: {}.",
                         from_end == 0 ? "the head's model" : "the base's model", shapes);
    difference = take_first_round();
  }
  if (difference)
    (was_asked_for || options.inputs_may_differ ? options.known.notes : options.known.gaps)
        .push_back(difference);
  std::vector<Outcome> outcomes = sampler->sample_until_decided(options, stored);
  if (!change.empty()) outcomes[0].warnings.push_back(change);
  return outcomes;
}

}  // namespace

std::vector<Outcome> sample_paired(WorkerSpec& base, WorkerSpec& head, JudgeOptions options) {
  return sample_one_workload({&base, &head}, nullptr, std::move(options));
}

Outcome sample_against(const Samples& base, WorkerSpec head, JudgeOptions options) {
  return sample_one_workload({&head}, &base, std::move(options)).at(0);
}

}  // namespace bench
