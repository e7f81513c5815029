#include "reports/method_text.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "reports/change_tables.hpp"
#include "reports/explanations.hpp"
#include "reports/headline.hpp"
#include "reports/wording.hpp"

namespace bench {
namespace {

std::string sensitivity_text(const Outcome& each, const Change& total) {
  if (total.detectable == 0)
    return "Too few runs to detect any slowdown. Record at least 5 runs on each side.";
  std::string text = fmt::format("Smallest slowdown it could have seen: {:.1f}% of the total",
                                 100 * total.detectable);
  std::vector<double> layers;
  for (const Change& layer : each.diff.layers) {
    if (layer.detectable > 0 && layer.base_ms >= total.base_ms / 100) {
      layers.push_back(layer.detectable);
    }
  }
  if (layers.empty()) return text + ".";
  return fmt::format("{}, {:.0f}% of a layer that takes 1% or more.", text,
                     100 * std::ranges::max(layers));
}

// With n requests, a cost that strikes at random once in n / 3 is met 19 times in 20.
std::string coverage_text(const Outcome& each) {
  const Evidence& evidence = each.evidence;
  if (evidence.method != Method::paired)
    return " That leaves out costs that are rare or that grow.";
  if (evidence.iterations == 0 || evidence.head.info.traits.is_timed_whole) return {};
  return fmt::format(
      " That leaves out a cost that is rarer than one in {} or that comes late: no process ran "
      "more than {}. --requests asks for more.",
      std::max<int64_t>(evidence.iterations / 3, 2),
      counted(static_cast<size_t>(evidence.longest_round), "iteration"));
}

std::string percentiles_text(const Outcome& each) {
  const std::vector<Percentile>& known = each.diff.percentiles;
  std::vector<std::string> parts;
  parts.reserve(known.size());
  for (const auto& [percent, base_ms, head_ms] : known)
    parts.push_back(fmt::format("p{} {}", percent, times_text(base_ms, head_ms)));
  if (parts.empty()) return {};
  if (known.back().percent < 99)
    parts.push_back(
        fmt::format("{} are too few for a p99",
                    counted(static_cast<size_t>(each.evidence.iterations), "iteration")));
  return fmt::format(" Percentiles: {}.", fmt::join(parts, "; "));
}

std::string limits_text(const Diff& found, const Change& total) {
  std::string text = fmt::format("Limits: {:.3g}% for the total", 100 * total.limit);
  for (const auto& [rows, noun] :
       {std::pair(&found.ops, "an operator"), std::pair(&found.layers, "a layer")}) {
    const auto largest = std::ranges::max_element(*rows, {}, &Change::base_ms);
    if (largest != rows->end() && largest->limit > 0 && found.layers.size() > 1)
      text += fmt::format(", {:.3g}% for {}", 100 * largest->limit, noun);
  }
  return text +
         "; tiny rows get more. A row is the \"same\" if it is surely within its limit, and "
         "\"unclear\" if it is not yet proven either way." +
         (std::ranges::any_of(found.layers, is_unproven) ||
                  std::ranges::any_of(found.ops, is_unproven) || is_unproven(total)
              ? " \"Over, unproven\" is beyond the limit in these runs, which are too few to prove "
                "it. "
              : " ");
}

std::string benchmark_limits_text(const Diff& found) {
  const double widest = std::ranges::max(found.layers, {}, &Change::detectable).detectable;
  return "Each benchmark is judged alone, under the limit of a total or its own, and only those "
         "that were still unclear ran again. The total and the families are sums, which decide "
         "nothing by default." +
         (widest > 0
              ? fmt::format(" Smallest slowdown it could have seen in any benchmark: {:.1f}%.",
                            100 * widest)
              : "");
}

std::string metrics_text(const Diff& found) {
  std::vector<std::string> parts;
  parts.reserve(found.metrics.size());
  for (const MetricChange& each : found.metrics)
    parts.push_back(metric_text(*each.metric, each.change));
  if (found.outputs.verdict == OutputsVerdict::same) parts.emplace_back("the outputs agree");
  return parts.empty() ? "" : fmt::format(" Also compared: {}.", fmt::join(parts, "; "));
}

std::string pairing_text(const Outcome& each) {
  // By Overlap.
  constexpr std::array kWays = {"shared one core, and each was timed without its waits for it",
                                "ran in turns", "ran one after the other"};
  const Evidence& evidence = each.evidence;
  std::string text =
      fmt::format("Paired: the base and the head {}, for {} in {:.1f} s.",
                  kWays.at(static_cast<size_t>(evidence.overlap)),
                  counted(static_cast<size_t>(evidence.head_rounds), "round"), evidence.seconds);
  for (const Reason& reason : evidence.pairing) text += " " + reason_text(reason);
  if (const std::optional<Change>& plain = each.diff.plain)
    text += fmt::format(" Each alone, and less exactly: {}.",
                        times_text(plain->base_ms, plain->head_ms));
  return text;
}

std::string method_text(const Outcome& each) {
  const auto rounds = static_cast<size_t>(each.evidence.head_rounds);
  if (each.evidence.method == Method::paired) return pairing_text(each);
  const std::string counts =
      each.evidence.method == Method::stored
          ? fmt::format("Stored numbers: {} against the baseline's {}.", counted(rounds, "round"),
                        each.evidence.base_rounds)
          : fmt::format("Files: {} against {}.", counted(rounds, "run"), each.evidence.base_rounds);
  return counts + " Best times are compared, and need wider limits than paired runs do.";
}

}  // namespace

std::string metric_text(const Metric& metric, const Change& change) {
  return fmt::format("{0} {1:.{4}f} -> {2:.{4}f} {3}", change.name, change.base_ms, change.head_ms,
                     metric.shown_unit(), decimals_showing(change.base_ms, 1));
}

Document case_method(const Outcome& each) {
  if (!each.diff.total) return {};
  Document document = {
      Paragraph{method_text(each) + percentiles_text(each) + metrics_text(each.diff), Tone::faint},
      Paragraph{is_judged_by_benchmark(each)
                    ? benchmark_limits_text(each.diff)
                    : limits_text(each.diff, *each.diff.total) +
                          sensitivity_text(each, *each.diff.total) + coverage_text(each),
                Tone::faint}};
  if (each.evidence.head.info.traits.is_timed_whole)
    document.emplace_back(Paragraph{kWholeNotice, Tone::faint});
  if (each.evidence.head.info.traits.is_imported_model)
    document.emplace_back(Paragraph{kModelNotice, Tone::faint});
  return document;
}

}  // namespace bench
