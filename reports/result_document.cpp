#include <fmt/ranges.h>

#include <set>

#include "base/placeholders.hpp"
#include "baselines/model/metrics.hpp"
#include "baselines/model/statistics.hpp"
#include "reports/advice.hpp"
#include "reports/modules.hpp"
#include "reports/result_formats.hpp"
#include "reports/sweep.hpp"
#include "reports/wording.hpp"

namespace bench {
namespace {

template <typename Stats>
int decimals_of(const std::vector<Stats>& rows) {
  std::vector<double> averages;
  averages.reserve(rows.size());
  for (const Stats& row : rows) averages.push_back(row.time.average());
  return decimals_for(to_ms(median(averages)));
}

std::string ms(double time, int decimals) {
  return fmt::format("{:.{}f}", to_ms(time), decimals_showing(to_ms(time), decimals));
}

bool is_suspect(const Change* change) {
  return change != nullptr && change->verdict == RowVerdict::slower;
}

TableRow with_change(std::vector<std::string> cells, const Change* change) {
  std::string text;
  if (change != nullptr) text = change->ratio == 0 ? "new" : change_text(change->ratio);
  cells.insert(cells.end(), {text, is_suspect(change) ? "!" : ""});
  return {std::move(cells), is_suspect(change) ? Tone::bad : Tone::plain};
}

Table op_table(const Selection& selection) {
  Table table{{{"Operator", ColumnKind::text},
               {"Typical ms"},
               {"Share"},
               {"Total ms"},
               {"ms/call"},
               {"Calls"},
               {"Calls/iter"},
               {"Min ms"},
               {"Max ms"},
               {"vs base"},
               {"", ColumnKind::text}}};
  const int decimals = decimals_of(selection.ops);
  for (const OpStats& op : selection.ops) {
    const CallStats& time = op.time;
    table.rows.push_back(
        with_change({op.name, ms(op.typical, decimals),
                     fmt::format("{:.1f}%", selection.percent_of_iteration(op.typical)),
                     ms(time.total, decimals), ms(time.average(), decimals),
                     std::to_string(time.calls), fmt::format("{:.5g}", op.calls_per_iteration),
                     ms(time.min, decimals), ms(time.max, decimals)},
                    selection.change_of(op)));
  }
  return table;
}

std::string rate_text(const LayerStats& layer) {
  const Row& row = *layer.row;
  if (layer.median <= 0 || row.cost.flops + row.cost.bytes <= 0) return "";
  return fmt::format(
      "{:.1f} {:<7}",
      static_cast<double>(row.cost.flops > 0 ? row.cost.flops : row.cost.bytes) / layer.median,
      row.cost.flops > 0 ? "GFLOP/s" : "GB/s");
}

std::string roof_text(const LayerStats& layer) {
  const std::optional<RoofShare> roof = roof_share(layer);
  return roof ? fmt::format("{}-bound, at {:.0f}% of its roof", roof->bound, 100 * roof->share)
              : "";
}

Table layer_table(const Selection& selection) {
  const bool trains = !selection.directions.empty();
  Table table{{{"Layer", ColumnKind::text},
               {"Label", ColumnKind::detail},
               {"Typical ms"},
               {"Share"},
               {"Total ms"},
               {trains ? "Forward" : "Min ms"},
               {trains ? "Backward" : "Max ms"},
               {"Spread"},
               {"Rate        "},
               {"Roofline", ColumnKind::detail},
               {"Shapes", ColumnKind::detail},
               {"Kernel", ColumnKind::detail},
               {"Fused", ColumnKind::detail},
               {"vs base"},
               {"", ColumnKind::text}}};
  const int decimals = decimals_of(selection.layers);
  for (const LayerStats& layer : selection.layers) {
    const Row& row = *layer.row;
    const std::pair extremes(layer.time.min, layer.time.max);
    const auto* pair = trains ? selection.both_directions(row) : &extremes;
    table.rows.push_back(with_change(
        {row.name, row.label == row.name ? "" : row.label, ms(layer.typical, decimals),
         fmt::format("{:.1f}%", selection.percent_of_iteration(layer.typical)),
         ms(layer.time.total, decimals), pair == nullptr ? "" : ms(pair->first, decimals),
         pair == nullptr ? "" : ms(pair->second, decimals),
         fmt::format("{:.0f}%", 100 * layer.spread), rate_text(layer), roof_text(layer),
         shapes_text(row), row.kernel, fmt::format("{}", fmt::join(row.members, " + "))},
        selection.change_of(layer)));
    table.rows.back().op = row.op;
  }
  return table;
}

Table function_table(const Selection& selection) {
  // Of the layer; the rest are in the JSON.
  constexpr double kLeastShare = 0.02;
  Table table{{{"Layer", ColumnKind::text},
               {"ms"},
               {"Of the layer"},
               {"Library", ColumnKind::text},
               {"Function", ColumnKind::detail}}};
  for (const auto& [layer, function] : selection.functions) {
    double all = 0;
    for (const FunctionTime& other : layer->functions) all += other.ms;
    const auto& [name, library, time, line, under] = *function;
    if (time >= kLeastShare * all)
      table.rows.push_back({{layer->name, fmt::format("{:.3f}", time),
                             fmt::format("{:.0f}%", 100 * time / all), place_text(library, line),
                             function_text(name) + (under.empty() ? "" : ", under " + under)}});
  }
  return table;
}

Table iteration_table(const Selection& selection) {
  Table table{{{"Iteration"}, {"Time ms"}, {"Slowest layer", ColumnKind::text}, {"Its time ms"}}};
  const int decimals = decimals_of(selection.iterations);
  for (const IterationStats& stats : selection.iterations) {
    const bool known = stats.slowest != nullptr;
    table.rows.push_back(
        {{std::to_string(stats.number), ms(stats.time.total, decimals),
          known ? stats.slowest->name : "", known ? ms(stats.slowest_ns, decimals) : ""}});
  }
  return table;
}

std::string title(const CaseInfo& info, size_t iterations) {
  std::string text = fmt::format("{}: {}", info.id, counted(iterations, "iteration"));
  if (info.source != kMeasuredSource) return fmt::format("{}, read as {}", text, info.source);
  return fmt::format("{}, after {} of warm-up ({:.1f} ms, left out)", text, info.warmup_iterations,
                     to_ms(info.warmup_ns));
}

void add_totals(const CaseInfo& info, const Selection& selection, Document& document) {
  const std::vector<double>& times = selection.iteration_times;
  const double typical = median(times);
  const int decimals = decimals_for(to_ms(typical));
  document.emplace_back(
      Paragraph{fmt::format("Total op time: {} ms", ms(selection.op_time, decimals))});
  std::string text = fmt::format("Iteration: median {} ms, min {} ms", ms(typical, decimals),
                                 ms(quantile(times, 0), decimals));
  if (times.size() >= 10) text += fmt::format(", p90 {} ms", ms(quantile(times, 0.9), decimals));
  if (times.size() >= 100) text += fmt::format(", p99 {} ms", ms(quantile(times, 0.99), decimals));
  document.emplace_back(Paragraph{text});
  if (const double outside = selection.percent_of_iteration(selection.outside_operators);
      outside >= kNotableOutside && selection.op_time > 0)
    document.emplace_back(
        Paragraph{fmt::format("Outside any operator: {:.0f}% of an iteration", outside)});
  if (typical > 0) {
    const TokenPace pace = token_pace(info, typical);
    const auto interval = info.metrics.find(kThroughputMetric);
    document.emplace_back(Paragraph{fmt::format(
        "Throughput: {:.1f} {}/s{}{}{}",
        throughput(
            info, interval == info.metrics.end() ? typical : static_cast<double>(interval->second)),
        info.config.contains("batch") ? "samples" : "iterations",
        pace.per_second ? fmt::format(", {:.1f} tokens/s", *pace.per_second) : "",
        pace.first_ms ? fmt::format("; the first token takes {:.1f} ms", *pace.first_ms) : "",
        pace.prompt_per_second
            ? fmt::format(", so the prompt is read at {:.1f} tokens/s", *pace.prompt_per_second)
            : "")});
  }
}

std::string megabytes(int64_t bytes) {
  return fmt::format("{:.1f} MB", static_cast<double>(bytes) / 1e6);
}

void add_resources(const CaseInfo& info, Document& document) {
  std::vector<std::string> parts;
  for (const Metric& metric : metrics()) {
    const auto found = info.metrics.find(metric.name);
    // A planned case has a paragraph on its memory.
    if (found == info.metrics.end() || (metric.unit == Unit::bytes && info.memory)) continue;
    parts.push_back(fmt::format("{} {:.{}f} {}", metric.title, to_ms(found->second),
                                metric.unit == Unit::bytes ? 1 : 3, metric.shown_unit()));
  }
  if (!parts.empty())
    document.emplace_back(Paragraph{fmt::format("Process: {}", fmt::join(parts, ", "))});
  if (!info.memory) return;
  const Memory& memory = *info.memory;
  const Properties& facts = info.environment.facts;
  document.emplace_back(
      Paragraph{fmt::format("Memory: weights {} ({} parameters), activations {} at {}, process {}",
                            megabytes(memory.weight_bytes), info.parameters.value_or(0),
                            megabytes(memory.peak_activation_bytes), memory.peak_activation_layer,
                            megabytes(memory.process_peak_bytes))});
  if (facts.contains("weights_in_page_cache_percent")) {
    document.emplace_back(Paragraph{fmt::format(
        "Swapped weights: at most {} resident, at {}; {}% of their file was in the page cache",
        megabytes(memory.peak_weight_bytes), memory.peak_weight_layer,
        property_text(facts, "weights_in_page_cache_percent"))});
  }
}

void add_roofline(const Properties& facts, Document& document) {
  if (facts.contains("peak_mflop_per_s")) {
    document.emplace_back(
        Paragraph{fmt::format("Roofline: {:.0f} GFLOP/s in f32, {:.0f} GB/s from memory",
                              property_number(facts, "peak_mflop_per_s") / 1e3,
                              property_number(facts, "memory_mb_per_s") / 1e3)});
  }
}

void add_suspects(const Outcome& baseline, Document& document) {
  constexpr size_t kMostNamed = 5;
  if (!baseline.diff.total) return;
  std::vector<std::string> suspects;
  if (is_suspect(&*baseline.diff.total)) suspects.emplace_back("the total");
  for (const auto* changes : {&baseline.diff.ops, &baseline.diff.layers}) {
    for (const Change* change : ranked(*changes, {RowVerdict::slower})) {
      suspects.push_back(change->name);
    }
  }
  const std::string text = fmt::format("Against the baseline, best times: {} in all.",
                                       change_text(baseline.diff.total->ratio));
  if (suspects.empty()) {
    document.emplace_back(Paragraph{text + " No row is beyond the noise. For a verdict, run:"});
  } else {
    const size_t count = suspects.size();
    if (count > kMostNamed) {
      suspects.resize(kMostNamed);
      suspects.push_back(fmt::format("{} more", count - kMostNamed));
    }
    document.emplace_back(Paragraph{
        fmt::format(
            "{} These rows, marked !, look slower: {}. One run proves nothing. For a verdict, run:",
            text, fmt::join(suspects, ", ")),
        Tone::unsure});
  }
  document.emplace_back(ShellLine{baseline.reproduce});
}

}  // namespace

std::string environment_text(const Environment& environment) {
  std::vector<std::string> parts;
  const auto add_fact = [&](const char* key, std::string_view prefix) {
    const std::string value = property_text(environment.facts, key);
    if (!value.empty()) parts.push_back(fmt::format("{}{}", prefix, value));
  };
  add_fact("cpu", "");
  add_fact("isa", "ISA ");
  add_fact("threads", "threads ");
  const std::set<std::string> usual = {"Python",   "jax",        "numpy", "onnxruntime",
                                       "openvino", "tensorflow", "torch", "transformers"};
  size_t unnamed = 0;
  for (const auto& [name, version] : environment.libraries) {
    // A Python program loads dozens, which the JSON lists.
    if (environment.libraries.size() <= 6 || usual.contains(name)) {
      parts.push_back(fmt::format("{} {}", name, version));
    } else {
      ++unnamed;
    }
  }
  if (unnamed > 0) parts.push_back(counted(unnamed, "other package"));
  add_fact("compiler", "");
  for (const auto& [name, value] : environment.settings) {
    parts.push_back(fmt::format("{}={}", name, value_to_show(value)));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

double throughput(const CaseInfo& info, double iteration_ns) {
  return 1e9 * std::max(property_number(info.config, "batch"), 1.0) / iteration_ns;
}

Table result_table(const Selection& selection, Grouping by) {
  if (by == Grouping::op) return op_table(selection);
  if (by == Grouping::function) return function_table(selection);
  return by == Grouping::layer ? layer_table(selection) : iteration_table(selection);
}

Document case_opening(const Case& result) {
  const CaseInfo& info = result.info;
  Document document = {Heading{title(info, result.iterations().size())}};
  if (const std::string text = environment_text(info.environment); !text.empty())
    document.emplace_back(Paragraph{text, Tone::faint});
  if (info.traits.is_timed_whole) document.emplace_back(Paragraph{kWholeNotice, Tone::faint});
  if (info.traits.is_imported_model) document.emplace_back(Paragraph{kModelNotice, Tone::faint});
  return document;
}

Document case_totals(const CaseInfo& info, const Selection& selection) {
  Document document;
  add_totals(info, selection, document);
  add_resources(info, document);
  add_roofline(info.environment.facts, document);
  if (selection.baseline != nullptr) add_suspects(*selection.baseline, document);
  return document;
}

Document result_document(const Result& result, const View& view) {
  Document document;
  for (const Case& each : result.cases) {
    const Selection selection = select(each, view);
    append(document, case_opening(each));
    document.emplace_back(result_table(selection, view.by));
    if (view.by == Grouping::function && std::get<Table>(document.back()).rows.empty())
      document.back() = Paragraph{
          std::ranges::all_of(each.info.rows, &std::vector<FunctionTime>::empty, &Row::functions)
              ? "This result holds no samples of functions. Only a live `bench run` can take them."
              : "No sample fell into these layers. More iterations give more samples."};
    if (view.by == Grouping::layer && view.op.empty() && view.top == SIZE_MAX) {
      if (Tree modules = module_tree(each, 0.02); !modules.items.empty())
        append(document,
               {Paragraph{"Modules that take 2% or more, with all that runs inside them:"},
                std::move(modules)});
    }
    append(document, case_totals(each.info, selection));
    append(document, advice(each, result));
  }
  append(document, sweep_summary(result));
  return document;
}

}  // namespace bench
