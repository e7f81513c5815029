#include "reports/advice.hpp"

#include <fmt/ranges.h>

#include "baselines/model/aggregate.hpp"
#include "reports/wording.hpp"

namespace bench {
namespace {

std::string layers_text(const Finding& finding) {
  constexpr size_t kMostNamed = 3;
  std::vector<std::string> names;
  for (const Row* row : finding.layers) {
    if (names.size() < kMostNamed) names.push_back(row->name);
  }
  const size_t more = finding.layers.size() - names.size();
  return fmt::format("{}{}", fmt::join(names, ", "),
                     more > 0 ? fmt::format(" and {} more", more) : "");
}

// With the marks that finding_text() fills in.
std::string_view advice_pattern(Finding::Kind kind) {
  using enum Finding::Kind;
  switch (kind) {
    case reference_kernel:
      return "A slow reference kernel ({kernel}) runs {layers}. Try a more usual shape or type for "
             "the layer, or another --backend.";
    case other_provider:
      return "The provider that you chose does not take {layers}, which fell to {kernel}. Export "
             "them with operators that it supports.";
    case denormals:
      return "Denormal numbers slow down {layers}. Set the weights under 1e-30 to zero, or let the "
             "runtime flush them.";
    case emulated_type:
      return "This CPU has no instructions for the half-precision type of {layers}, so it is "
             "emulated. Run them in f32.";
    case quantisation:
      return "The time goes into converting to and from int8, in {layers}. Quantise statically, "
             "and so that neighbouring layers stay in int8, or run in f32.";
    case unfused_attention:
      return "Attention is not fused, so {layers} each pass over all its scores. Export it as one "
             "attention operator, or try --backend openvino, which fuses it.";
    case unfused_gelu:
      return "GELU is written out as several operators: {layers}. Export with opset 20 or later, "
             "which has one for it.";
    case unfused_layer_norm:
      return "A normalisation is written out as several operators: {layers}. Export with opset 17 "
             "or later, which has LayerNormalization.";
    case unfused_activations:
      return "These run on their own, though the layer before could do their work: {layers}. Add "
             "--fuse.";
    case conversions:
      return "The time goes into reorders, casts, transposes and copies: {layers}. Let "
             "neighbouring layers use one layout and one type.";
    case under_roof:
      return "Far more speed is possible in {layers}. The first is {bound}-bound, and reaches "
             "{percent:.0f}% of its roof. Try another --backend, a build for this CPU, or a more "
             "usual shape.";
    case idle_threads:
      return "The {threads} threads do the work of {amount:.1f} cores. The work is too small or "
             "serial, or other jobs take the cores. Use --threads 1, and serve requests side by "
             "side.";
    case outside_layers:
      return "The time is spent outside the layers, in {layers}. Merge small layers, use a larger "
             "batch, or see `--by function` for the code that runs there.";
    case page_faults:
      return "Each iteration causes {amount:.0f} page faults, as when large buffers are freed and "
             "allocated again. Keep the buffers, or set MALLOC_MMAP_THRESHOLD_ and "
             "MALLOC_TRIM_THRESHOLD_ to 4000000000.";
  }
  return "";
}

}  // namespace

std::string finding_text(const Finding& finding, const CaseInfo& info) {
  const Row first = finding.layers.empty() ? Row() : *finding.layers[0];
  return fmt::format(fmt::runtime(advice_pattern(finding.kind)),
                     fmt::arg("layers", layers_text(finding)), fmt::arg("kernel", first.kernel),
                     fmt::arg("bound", is_compute_bound(first) ? "compute" : "memory"),
                     fmt::arg("amount", finding.amount), fmt::arg("percent", 100 * finding.amount),
                     fmt::arg("threads", property_text(info.config, "threads")));
}

Document advice(const Case& own, const Result& result) {
  Bullets list;
  for (const Finding& finding : findings_of(own, result))
    list.items.push_back(fmt::format("About {:.{}f} ms: {}", finding.ms, finding.ms < 10 ? 2 : 0,
                                     finding_text(finding, own.info)));
  if (list.items.empty()) return {};
  return {Paragraph{"What could be faster, and by how much in an iteration:"}, list};
}

}  // namespace bench
