#include "harness/runtimes/engine/probes.hpp"

#include <algorithm>

#include "base/digest.hpp"
#include "baselines/model/outputs.hpp"
#include "harness/runtimes/models/probes.hpp"

namespace bench {
namespace {

// With the numbers of ONNX's TensorProto.DataType.
const models::ElementType* element_type_of(DataType type) {
  constexpr std::array kNumbers = {1, 1, 9, 2, 3, 4, 5, 12, 6, 13, 7};
  return models::element_type(kNumbers.at(static_cast<size_t>(type)));
}

bool is_input(const Plan& plan, size_t slot) {
  return plan.value_in(slot).role == ValueRole::input && plan.slots[slot].layout.is_plain();
}

// The engine holds every type as floats, and a session's user expects each input's own.
class EngineSession final : public models::ModelSession {
 public:
  explicit EngineSession(Executor& executor) : executor_(executor) {
    for (const Value& value : executor.plan().graph.values) {
      if (value.role == ValueRole::input)
        inputs_.push_back({value.name, element_type_of(value.type.data_type), value.type.shape,
                           std::vector<std::string>(value.type.shape.size())});
    }
    elements_.resize(inputs_.size());
  }

  const std::vector<models::TensorInfo>& inputs() const override { return inputs_; }

  void* set_input(size_t at, const Shape& shape) override {
    elements_[at].resize(static_cast<size_t>(element_count(shape)));
    return elements_[at].data();
  }

  void run() override {
    const Plan& plan = executor_.plan();
    for (size_t slot = 0; slot < plan.slots.size(); ++slot) {
      if (!is_input(plan, slot)) continue;
      const auto at = static_cast<size_t>(
          std::ranges::find(inputs_, plan.value_in(slot).name, &models::TensorInfo::name) -
          inputs_.begin());
      for (size_t i = 0; i < elements_[at].size(); ++i)
        executor_.content(slot)[i] =
            static_cast<float>(inputs_[at].type->load(elements_[at].data(), i));
    }
    executor_.run_all();
  }

  void for_each_output(const models::OutputVisitor& visit) const override {
    for (const size_t slot : executor_.plan().output_slots) {
      const TensorType& type = executor_.plan().value_in(slot).type;
      models::ElementType held = *element_type_of(DataType::f32);
      held.kind = element_type_of(type.data_type)->kind;
      visit({"", &held, type.shape}, executor_.content(slot).data());
    }
  }

 private:
  Executor& executor_;
  std::vector<models::TensorInfo> inputs_;
  // Wide enough for any type.
  std::vector<std::vector<int64_t>> elements_;
};

Probe probe_as_it_is(const Executor& executor, int64_t batch) {
  const Plan& plan = executor.plan();
  Probe probe;
  for (size_t slot = 0; slot < plan.slots.size(); ++slot) {
    const TensorType& type = plan.value_in(slot).type;
    if (!is_input(plan, slot)) continue;
    const bool has_batch =
        type.storage == StorageType::dense && !type.shape.empty() && type.shape[0] == batch;
    const std::span<const float> values = executor.content(slot);
    const size_t count =
        has_batch ? static_cast<size_t>(element_count(type.shape) / batch) : values.size();
    probe.inputs_digest +=
        digest_of_text({reinterpret_cast<const char*>(values.data()), count * sizeof(float)});
  }
  for (const size_t slot : plan.output_slots)
    probe.outputs.push_back(probe_output(plan.value_in(slot).type.shape, batch,
                                         [&](size_t at) { return executor.content(slot)[at]; }));
  return probe;
}

}  // namespace

std::vector<Probe> probe_engine(Executor& executor, const CaseSpec& spec, int64_t batch) {
  // Each step of training moves the weights, and cases take different numbers of them.
  if (spec.flag("train")) return {};
  if (!spec.has("model")) return {probe_as_it_is(executor, batch)};
  EngineSession session(executor);
  CaseSpec shaped = spec;
  shaped.unset("shape");
  models::Outline outline = models::outline_in(spec.text("model"));
  outline.shapeless_inputs.clear();
  return models::take_probes(
      session, {models::guess_inputs(session.inputs(), outline, shaped).at(0)}, batch);
}

}  // namespace bench
