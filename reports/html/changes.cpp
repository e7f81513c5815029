#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "baselines/formats/json.hpp"
#include "baselines/judge/quantities.hpp"
#include "baselines/model/layout_names.hpp"
#include "reports/comparison_document.hpp"
#include "reports/html/chart.hpp"
#include "reports/html/parts.hpp"
#include "reports/wording.hpp"

namespace bench::html {
namespace {

constexpr size_t kMostLayers = 1500;
// Only a tiny layer has a limit above this.
constexpr double kWideLimit = 0.2;

const char* style_of(RowVerdict verdict) {
  if (verdict == RowVerdict::slower) return "bad";
  if (verdict == RowVerdict::faster) return "good";
  return verdict == RowVerdict::same ? "calm" : "unsure";
}

// In execution order. Of very many, those that changed most.
Changes chosen_layers(const Outcome& each, bool in_full) {
  using enum RowVerdict;
  Changes layers = ranked(each.diff.layers, {slower, waived, added, removed, faster});
  if (in_full)
    std::ranges::copy(ranked(each.diff.layers, {unclear, same}), std::back_inserter(layers));
  layers.resize(std::min(layers.size(), in_full ? kMostLayers : 15));
  std::ranges::sort(layers);
  return layers;
}

// Wide enough for every layer that matters; the noise of the tiniest would drown them.
Scale ratio_scale(const Changes& layers) {
  Scale scale{0.88, 1.16, true};
  for (const Change* layer : layers) {
    if (layer->ratio <= 0 || (layer->limit > kWideLimit && layer->verdict == RowVerdict::same))
      continue;
    scale = {std::min(scale.low, layer->ratio / 1.05), std::max(scale.high, layer->ratio * 1.1),
             true};
  }
  return scale;
}

std::string tip_of(const Change& layer) {
  return fmt::format("{}: {} ({} to {}), limit {}, {}, {}", layer.name, change_text(layer.ratio),
                     change_text(layer.low), change_text(layer.high), change_text(1 + layer.limit),
                     added_text(layer.added_ms(), layer.head_ms),
                     name_of(kRowVerdicts, layer.verdict));
}

std::string order_chart(const Outcome& each) {
  const Changes layers = chosen_layers(each, true);
  if (layers.empty()) return {};
  const Scale ratios = ratio_scale(layers);
  const Scale order{0.5, static_cast<double>(each.diff.layers.size()) + 0.5};
  const auto place_of = [&](const Change* layer) {
    return static_cast<double>(layer - each.diff.layers.data()) + 1;
  };
  Chart chart(220);
  chart.titles("layer, in order of execution", "change in time");
  chart.vertical_axis(ratios, [](double ratio) {
    return ratio >= 2 ? "x" + short_number(ratio) : fmt::format("{:+.0f}%", 100 * (ratio - 1));
  });
  chart.horizontal_axis(order,
                        [](double at) { return at == std::floor(at) ? short_number(at) : ""; });
  chart.line(0, chart.y(ratios, 1), 1, chart.y(ratios, 1), "axis");
  for (const Change* layer : layers) {
    if (layer->ratio <= 0) continue;
    const double at = place_of(layer);
    const double y = chart.y(ratios, layer->ratio);
    const std::string style = style_of(layer->verdict);
    if (const double limit = chart.y(ratios, 1 + layer->limit);
        limit > 0 && (layer->limit <= kWideLimit || layer->verdict != RowVerdict::same))
      chart.line(order(at - 0.5), limit, order(at + 0.5), limit, "limit");
    chart.line(order(at), chart.y(ratios, layer->low), order(at), chart.y(ratios, layer->high),
               "range " + style);
    if (layer->ratio < ratios.low || layer->ratio > ratios.high) {
      chart.text(order(at), y + 4, layer->ratio > 1 ? "↑" : "↓", "middle " + style, tip_of(*layer));
    } else if (layer->verdict == RowVerdict::slower || layer->verdict == RowVerdict::faster) {
      chart.text(order(at), y + 4, layer->verdict == RowVerdict::slower ? "▲" : "▼",
                 "middle " + style, tip_of(*layer));
    } else {
      chart.dot(order(at), y, style, tip_of(*layer));
    }
  }
  if (const Changes slower = ranked(each.diff.layers, {RowVerdict::slower}); !slower.empty()) {
    chart.label(order(place_of(slower[0])), chart.y(ratios, slower[0]->ratio) + 4, slower[0]->name,
                "bad");
  }
  return chart.svg("Each layer's change in execution order. The table below has the same numbers.");
}

std::string waterfall(const Outcome& each, const Change& total) {
  constexpr size_t kMostSteps = 8;
  constexpr double kVisibleShare = 0.02;
  using enum RowVerdict;
  const Changes layers =
      ranked(each.diff.layers, {slower, waived, added, removed, faster, unclear, same});
  std::vector<Bar> bars;
  double reached = 0;
  const auto step = [&](const std::string& label, double added_ms, const char* style) {
    bars.push_back(
        {label, added_text(added_ms, total.head_ms), reached, reached + added_ms, style});
    reached += added_ms;
  };
  size_t shown = 0;
  for (; shown < std::min(layers.size(), kMostSteps); ++shown) {
    if (std::abs(layers[shown]->added_ms()) < kVisibleShare * std::abs(layers[0]->added_ms()))
      break;
    step(layers[shown]->name, layers[shown]->added_ms(), style_of(layers[shown]->verdict));
  }
  double others = 0;
  for (const Change* layer : std::span(layers).subspan(shown)) others += layer->added_ms();
  if (shown < layers.size()) step(counted(layers.size() - shown, "other layer"), others, "calm");
  step("explained by no layer", total.added_ms() - reached, "unsure");
  reached = 0;
  step("total", total.added_ms(), "fill");
  return bar_list(bars);
}

std::string interval_picture(const Change& change, const Scale& scale) {
  if (change.ratio <= 0) return {};
  Chart chart(14);
  chart.line(scale(1), 0, scale(1), 14, "axis");
  if (1 + change.limit < scale.high)
    chart.line(scale(1 + change.limit), 0, scale(1 + change.limit), 14, "limit");
  chart.line(scale(change.low), 7, scale(change.high), 7,
             std::string("range ") + style_of(change.verdict));
  if (change.low < scale.low) chart.text(0, 11, "‹", "middle");
  if (change.high > scale.high) chart.text(1, 11, "›", "middle");
  if (change.ratio >= scale.low && change.ratio <= scale.high)
    chart.dot(scale(change.ratio), 7, style_of(change.verdict));
  return chart.svg("limit " + change_text(1 + change.limit), "spark");
}

std::vector<double> round_times(const Parts& parts) {
  constexpr size_t kMostRounds = 16;
  std::vector<double> times(parts.empty() ? 0 : std::min(parts[0]->size(), kMostRounds));
  for (const Series* part : parts) {
    for (size_t round = 0; round < times.size(); ++round)
      times[round] += to_ms((*part)[round].median);
  }
  return times;
}

std::string tensors_text(const Row& row, const std::vector<RowTensor>& tensors) {
  std::vector<std::string> texts;
  texts.reserve(tensors.size());
  for (const RowTensor& tensor : tensors)
    texts.push_back(tensor.layout.empty()
                        ? tensor.shape
                        : tensor.shape + " " +
                              layout_name(tensor, &tensors == &row.inputs &&
                                                      is_weight_input(row, texts.size())));
  return fmt::format("{}", fmt::join(texts, ", "));
}

std::string row_details(const Outcome& each, const Quantity& metric) {
  const std::array times = {round_times(metric.base), round_times(metric.head)};
  Scale scale{0, 0};
  for (const std::vector<double>& side : times) {
    for (const double time : side) scale.high = std::max(scale.high, 1.05 * time);
  }
  Json sides = Json::array();
  for (const size_t at : {0U, 1U}) {
    Chart strip(14);
    strip.line(0, 7, 1, 7, "rule");
    std::string samples;
    for (const double time : times[at]) {
      strip.dot(std::round(scale(time) * 1e3) / 1e3, 7, "fill");
      samples += fmt::format("{:.4g} ", time);
    }
    Json rows = Json::array();
    for (const size_t index : at == 0 ? metric.match.base : metric.match.head) {
      const Row& row = (at == 0 ? each.evidence.base : each.evidence.head).info.rows[index];
      rows.push_back({{"op", row.op},
                      {"kernel", row.kernel},
                      {"inputs", tensors_text(row, row.inputs)},
                      {"outputs", tensors_text(row, row.outputs)}});
    }
    if (!rows.empty())
      sides.push_back({{"side", at == 0 ? "Base" : "Head"},
                       {"rows", rows},
                       {"samples", samples},
                       {"strip_html", strip.svg("samples", "strip")}});
  }
  return render("details.html", {{"sides", sides}});
}

}  // namespace

std::string change_charts(const Outcome& each) {
  if (!each.diff.total) return {};
  return figure("Change by layer, in execution order",
                "▲ slower, ▼ faster, ● neither, ↑ and ↓ beyond the chart. A bar shows the "
                "uncertainty, and dashes the limit; tiny layers have wider ones, which the table "
                "shows.",
                order_chart(each)) +
         figure("Where the added milliseconds went",
                "Per iteration. Each bar begins where the one above ends. What no layer explains "
                "is time between layers, or a cost that strikes another layer each time.",
                waterfall(each, *each.diff.total));
}

std::string change_tables(const Outcome& each, bool in_full) {
  if (!each.diff.total) return {};
  // A file that was saved without its samples has no rows on either side.
  std::vector<Quantity> metrics;
  if (each.evidence.base.round_count() > 0 && each.evidence.head.round_count() > 0)
    metrics = quantities_of(each.evidence.base, each.evidence.head, Method::paired);
  const size_t first_layer = 1 + each.diff.ops.size();
  const Changes layers = chosen_layers(each, in_full);
  const Scale scale = ratio_scale(layers);
  std::vector<RowExtras> extras;
  for (const Change* layer : layers) {
    const size_t at = first_layer + static_cast<size_t>(layer - each.diff.layers.data());
    extras.push_back({interval_picture(*layer, scale),
                      (at < metrics.size() ? row_details(each, metrics[at]) : "") +
                          (layer->functions.empty() ? "" : blocks({grown_functions(*layer, 10)}))});
  }
  std::string text = table(change_table("Layer", layers, each), extras, "Against the limit");
  if (layers.size() < each.diff.layers.size()) {
    text +=
        blocks({Paragraph{fmt::format("{} that changed less are not shown.",
                                      counted(each.diff.layers.size() - layers.size(), "layer")),
                          Tone::faint}});
  }
  Changes ops = {&*each.diff.total};
  if (operators_are_layers(each.diff)) return text + table(change_table("Whole", ops, each));
  for (size_t at = 0; at < std::min(each.diff.ops.size(), kMostLayers); ++at)
    ops.push_back(&each.diff.ops[at]);
  return text + table(change_table("Operator", ops, each));
}

}  // namespace bench::html
