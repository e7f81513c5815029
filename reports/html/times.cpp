// Where the time goes: by operator, layer and iteration, against the roofline, and across a sweep.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "baselines/model/statistics.hpp"
#include "reports/comparison_document.hpp"
#include "reports/html/chart.hpp"
#include "reports/html/parts.hpp"
#include "reports/result_formats.hpp"
#include "reports/sweep.hpp"
#include "reports/wording.hpp"

namespace bench::html {
namespace {

// Milliseconds per iteration, by name.
using Shares = std::vector<std::pair<std::string, double>>;

struct Series {
  std::string name;
  // Each with its place on the horizontal axis.
  std::vector<std::pair<double, double>> points{};
};

std::string share_figure(const char* caption, Shares shares, double whole_ms, double iteration_ms,
                         const std::string& link = "", double outside_ms = 0) {
  constexpr size_t kMostBars = 8;
  if (whole_ms <= 0) return {};
  std::ranges::stable_sort(shares, std::greater(), &Shares::value_type::second);
  shares.resize(std::min(shares.size(), kMostBars));
  const auto text_of = [&](double ms) {
    return fmt::format("{}, {:.0f}%", time_text(ms), 100 * ms / whole_ms);
  };
  std::vector<Bar> bars;
  for (const auto& [name, ms] : shares) bars.push_back({name, text_of(ms), 0, ms, "fill", link});
  if (!bars.empty() && outside_ms >= whole_ms / 100)
    bars.push_back({"outside any operator", text_of(outside_ms), 0, outside_ms, "calm"});
  return figure(caption,
                fmt::format("The largest in a typical iteration, and their shares of it.{}",
                            whole_ms > 1.05 * iteration_ms
                                ? fmt::format(" Here they are of {}, the sum of all, since calls "
                                              "overlap or were timed apart from the iteration.",
                                              time_text(whole_ms))
                                : ""),
                bar_list(bars));
}

std::string line_chart(const std::vector<Series>& all, const std::string& x_name,
                       const std::string& unit) {
  Scale across{INFINITY, 0};
  Scale up{0, 0};
  for (const Series& series : all) {
    for (const auto& [x, y] : series.points) {
      across = {std::min(across.low, x), std::max(across.high, x)};
      up.high = std::max(up.high, 1.15 * y);
    }
  }
  if (across.high <= across.low) return {};
  Chart chart(190);
  chart.vertical_axis(up);
  chart.titles(x_name, unit);
  std::vector<std::pair<std::string, std::string>> names;
  chart.horizontal_axis(
      across, [](double x) { return x == std::floor(x) || x < 1 ? short_number(x) : ""; });
  for (size_t index = 0; index < all.size(); ++index) {
    const auto& [name, points] = all[index];
    const std::string style = fmt::format("series{} dash{}", index % 6, (index + (index / 6)) % 4);
    for (size_t at = 0; at < points.size(); ++at) {
      const auto [x, y] = points[at];
      if (at > 0)
        chart.line(across(points[at - 1].first), chart.y(up, points[at - 1].second), across(x),
                   chart.y(up, y), style);
      chart.dot(across(x), chart.y(up, y), style,
                fmt::format("{} {} {}: {:.4g} {}", name, x_name, x, y, unit));
    }
    if (!name.empty()) names.emplace_back(name, style);
  }
  return chart.svg(fmt::format("{} by {}", unit, x_name)) + legend(names);
}

constexpr size_t kMostPoints = 200;

size_t stretch_of(size_t count) { return (count + kMostPoints - 1) / kMostPoints; }

// Of very many times, that quantile of each stretch.
Series time_series(const std::string& name, const std::vector<double>& times, double share = 0.5) {
  const size_t stretch = stretch_of(times.size());
  Series series{name};
  for (size_t first = 0; first < times.size(); first += stretch) {
    const auto part = std::span(times).subspan(first, std::min(stretch, times.size() - first));
    series.points.emplace_back(static_cast<double>(first + 1),
                               to_ms(quantile({part.begin(), part.end()}, share)));
  }
  return series;
}

std::string iterations_figure(const std::vector<double>& times) {
  const size_t stretch = stretch_of(times.size());
  if (stretch <= 1)
    return figure("Time per iteration", "",
                  line_chart({time_series("", times)}, "iteration", "ms"));
  return figure("Time per iteration", fmt::format("Each dot stands for {} iterations.", stretch),
                line_chart({time_series("median", times), time_series("slowest", times, 1)},
                           "iteration", "ms"));
}

Series side_series(const char* name, const Samples& side) {
  std::vector<double> times;
  for (const RoundTimes& round : side.total) times.push_back(round.median);
  return time_series(name, times);
}

// The slow end is spread out: 50%, 90% and 99% lie about equally far apart.
std::string distribution_chart(const Outcome& each) {
  constexpr int kSteps = 40;
  const std::array sides = {iteration_times(each.evidence.base),
                            iteration_times(each.evidence.head)};
  const auto count = static_cast<double>(std::min(sides[0].size(), sides[1].size()));
  if (count < 20) return {};
  const Scale rarity{1, count, true};
  const Scale time{0, 1.05 * to_ms(std::max(quantile(sides[0], 1), quantile(sides[1], 1)))};
  Chart chart(190);
  chart.titles("share of the iterations that are faster", "ms");
  chart.vertical_axis(time);
  chart.horizontal_axis(
      rarity, [](double one_in) { return fmt::format("{:.4g}%", 100 * (1 - (1 / one_in))); });
  const std::vector<std::pair<std::string, std::string>> names = {{"base", "series0 dash0"},
                                                                  {"head", "series1 dash1"}};
  for (const size_t side : {0U, 1U}) {
    const auto height = [&](double x) {
      return chart.y(time, to_ms(quantile(sides[side], 1 - std::pow(count, -x))));
    };
    for (int step = 0; step < kSteps; ++step) {
      const double from = step / double{kSteps};
      const double to = (step + 1) / double{kSteps};
      chart.line(from, height(from), to, height(to), names[side].second);
    }
  }
  return chart.svg("The distribution of both sides' times.") + legend(names);
}

std::string roofline(const CaseInfo& info, const std::vector<LayerStats>& layers,
                     const std::string& timeline) {
  const double peak = property_number(info.environment.facts, "peak_mflop_per_s") / 1e3;
  const double bandwidth = property_number(info.environment.facts, "memory_mb_per_s") / 1e3;
  if (peak <= 0 || bandwidth <= 0) return {};
  Scale intensity{0.1, 1000, true};
  Scale speed{std::min(peak / 100, bandwidth * intensity.low), peak * 4, true};
  std::vector<std::tuple<const Row*, double, double>> dots;
  for (const LayerStats& layer : layers) {
    const RowCost& cost = layer.row->cost;
    if (cost.flops <= 0 || cost.memory_roof_ns <= 0 || layer.median <= 0) continue;
    // Bytes from a cache count for less, which puts the line where the table has each layer's roof.
    const double x =
        static_cast<double>(cost.flops) / (static_cast<double>(cost.memory_roof_ns) * bandwidth);
    const double y = static_cast<double>(cost.flops) / layer.median;
    dots.emplace_back(layer.row, x, y);
    intensity = {std::min(intensity.low, x / 1.2), std::max(intensity.high, x * 1.2), true};
    speed = {std::min({speed.low, y / 1.2, bandwidth * intensity.low}),
             std::max(speed.high, y * 1.2), true};
  }
  if (dots.empty()) return {};
  Chart chart(190);
  chart.titles("arithmetic intensity, in FLOPs per byte", "GFLOP/s");
  chart.vertical_axis(speed);
  chart.horizontal_axis(intensity);
  const double ridge = intensity(peak / bandwidth);
  chart.line(0, chart.y(speed, bandwidth * intensity.low), ridge, chart.y(speed, peak), "roof");
  chart.line(ridge, chart.y(speed, peak), 1, chart.y(speed, peak), "roof");
  chart.text(1, chart.y(speed, peak) - 7,
             fmt::format("{:.0f} GFLOP/s in f32; {:.0f} GB/s from memory", peak, bandwidth),
             "tick end");
  for (const auto& [row, x, y] : dots) {
    chart.dot(intensity(x), chart.y(speed, y), "fill",
              fmt::format("{}: {:.1f} GFLOP/s, {}-bound, at {:.0f}% of its roof", row->name, y,
                          is_compute_bound(*row) ? "compute" : "memory",
                          100 * y * roof_ns(*row) / static_cast<double>(row->cost.flops)));
    chart.link_last(timeline, row->name);
  }
  return chart.svg("Each layer's arithmetic speed against its FLOPs per byte.");
}

}  // namespace

std::string time_charts(const Outcome& each) {
  const auto shares_of = [](const std::vector<Change>& changes) {
    Shares shares;
    for (const Change& change : changes) shares.emplace_back(change.name, change.head_ms);
    return shares;
  };
  const double iteration_ms = each.diff.total ? each.diff.total->head_ms : 0;
  double whole_ms = iteration_ms;
  for (const std::vector<Change>* rows : {&each.diff.ops, &each.diff.layers}) {
    double sum = 0;
    for (const Change& row : *rows) sum += row.head_ms;
    whole_ms = std::max(whole_ms, sum);
  }
  return grid((operators_are_layers(each.diff)
                   ? ""
                   : share_figure("The head's time by operator", shares_of(each.diff.ops), whole_ms,
                                  iteration_ms)) +
              share_figure("The head's time by layer", shares_of(each.diff.layers), whole_ms,
                           iteration_ms) +
              figure("Time per iteration", "Each round's median.",
                     line_chart({side_series("base", each.evidence.base),
                                 side_series("head", each.evidence.head)},
                                "round", "ms")) +
              distribution_figure(each));
}

std::string distribution_figure(const Outcome& each) {
  return figure("Distribution of the times",
                "From the fastest iteration to the slowest, with the slow end spread out.",
                distribution_chart(each));
}

std::string time_charts(const Case& result, const std::string& timeline) {
  const std::vector<LayerStats> layers = aggregate_layers(result);
  const double whole_ms = to_ms(typical_whole(result));
  const double iteration_ms = to_ms(median(iteration_times(result)));
  const double outside_ms = to_ms(time_outside_operators(result));
  Shares by_op;
  Shares by_layer;
  for (const OpStats& op : aggregate_ops(result)) by_op.emplace_back(op.name, to_ms(op.typical));
  for (const LayerStats& layer : layers)
    by_layer.emplace_back(layer.row->name, to_ms(layer.typical));
  return grid(
      (operators_are_layers(result) ? ""
                                    : share_figure("Time by operator", by_op, whole_ms,
                                                   iteration_ms, timeline, outside_ms)) +
      share_figure("Time by layer", by_layer, whole_ms, iteration_ms, timeline, outside_ms) +
      iterations_figure(iteration_times(result)) +
      figure("Roofline",
             "A dot for each layer that multiplies, under this machine's roof for f32. A byte from "
             "a cache counts for less than one from memory. Layers in narrower types have a higher "
             "roof, and "
             "Winograd's algorithm can beat it.",
             roofline(result.info, layers, timeline)));
}

std::string scaling_charts(const Result& result) {
  const std::vector<std::string> options = varying_options(result);
  std::string figures;
  for (const std::string& option : options) {
    std::map<std::string, Series> curves;
    for (const Case& each : result.cases) {
      const double x = std::strtod(property_text(each.info.config, option).c_str(), nullptr);
      if (x <= 0) continue;
      std::string name;
      for (const std::string& other : options) {
        if (other != option)
          name += fmt::format("{}{}={}", name.empty() ? "" : " ", other,
                              property_text(each.info.config, other));
      }
      curves[name].name = name;
      const auto ranked = std::ranges::find(result.ranking, each.info.id, &RankedCase::id);
      curves[name].points.emplace_back(
          x, throughput(each.info, ranked == result.ranking.end() ? median(iteration_times(each))
                                                                  : 1e6 * ranked->ms));
    }
    std::vector<Series> all;
    for (auto& [name, series] : curves) {
      std::ranges::sort(series.points);
      if (series.points.size() > 1) all.push_back(series);
    }
    figures += figure("Scaling with " + option, "", line_chart(all, option, "samples/s"));
  }
  std::vector<RowExtras> links(result.cases.size());
  for (size_t at = 0; at < links.size(); ++at) links[at].link = fmt::format("times{}", at + 1);
  return (options.empty() || !result.ranking.empty() ? "" : table(sweep_table(result), links)) +
         grid(figures);
}

}  // namespace bench::html
