#include "harness/runtimes/models/probes.hpp"

#include <algorithm>

#include "base/digest.hpp"
#include "baselines/model/outputs.hpp"
#include "harness/system/clock.hpp"

namespace bench::models {
namespace {

// Returns a digest of the first sample of each input.
std::string fill_for_probe(ModelSession& session, const std::vector<InputPlan>& plans, size_t probe,
                           int64_t batch) {
  std::string digests;
  for (size_t at = 0; at < plans.size(); ++at) {
    TensorInfo input = session.inputs().at(at);
    void* const elements = session.set_input(at, plans[at].shape);
    if (elements == nullptr || input.type->store == nullptr) continue;
    input.name = fmt::format("{} of {}", at, probe);
    fill_input(input, plans[at], elements);
    Shape shape = plans[at].shape;
    if (!shape.empty() && shape[0] == batch) shape[0] = 1;
    std::vector<float> values(static_cast<size_t>(element_count(shape)));
    for (size_t i = 0; i < values.size(); ++i)
      values[i] = static_cast<float>(input.type->load(elements, i));
    digests += shape_text(shape) + digest_of_text({reinterpret_cast<const char*>(values.data()),
                                                   values.size() * sizeof(float)});
  }
  return digest_of_text(digests).substr(0, 12);
}

}  // namespace

std::vector<Probe> take_probes(ModelSession& session,
                               const std::vector<std::vector<InputPlan>>& samples, int64_t batch) {
  constexpr size_t kDraws = 16;
  constexpr size_t kMostSamples = 200;
  constexpr double kSeconds = 1;
  const bool is_drawn =
      std::ranges::count(samples[0], InputPlan::Fill::random, &InputPlan::fill) > 0;
  const size_t count =
      samples.size() == 1 && is_drawn ? kDraws : std::min(samples.size(), kMostSamples);
  std::vector<Probe> probes;
  for (const Stopwatch watch;
       probes.size() < count && (probes.empty() || watch.seconds() < kSeconds);) {
    Probe probe{
        fill_for_probe(session, samples[probes.size() % samples.size()], probes.size(), batch)};
    session.run();
    // Indices and labels flip with the last bit of a score, so they count only where there are no
    // scores.
    std::vector<OutputSample> whole_numbers;
    session.for_each_output([&](const TensorInfo& info, const void* elements) {
      (info.type->kind == ElementType::Kind::real ? probe.outputs : whole_numbers)
          .push_back(probe_output(info.shape, batch, [&](size_t at) {
            return static_cast<float>(info.type->load(elements, at));
          }));
    });
    if (probe.outputs.empty()) probe.outputs = whole_numbers;
    probes.push_back(std::move(probe));
  }
  return probes;
}

}  // namespace bench::models
