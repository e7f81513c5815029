#include "reports/comparison_document.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "baselines/model/statistics.hpp"
#include "reports/explanations.hpp"
#include "reports/headline.hpp"
#include "reports/modules.hpp"
#include "reports/wording.hpp"

namespace bench {
namespace {

using Changes = std::vector<const Change*>;

Tone tone_of(RowVerdict verdict) {
  if (verdict == RowVerdict::slower) return Tone::bad;
  if (verdict == RowVerdict::faster) return Tone::good;
  return verdict == RowVerdict::same ? Tone::plain : Tone::unsure;
}

bool is_unproven(const Change& change) {
  return change.verdict == RowVerdict::unclear && change.low > 1 + change.limit;
}

// A row that passes because it is tiny, or has a wide limit, is not "the same".
std::string verdict_label(const Change& change) {
  constexpr double kAlike = 1.2;
  if (change.exceeds_limit) return "added, over limit";
  if (is_unproven(change)) return "over, unproven";
  if (change.verdict == RowVerdict::same && (change.ratio > kAlike || change.ratio < 1 / kAlike))
    return "within limit";
  return name_of(kRowVerdicts, change.verdict);
}

// Rows by verdict, the gravest first, with a note of those that did not fit.
struct Listing {
  Changes rows;
  std::vector<std::string> omitted;

  void add(const std::vector<Change>& changes, RowVerdict verdict, size_t most) {
    Changes chosen = ranked(changes, {verdict});
    if (verdict == RowVerdict::unclear) {
      std::ranges::stable_sort(chosen, std::greater(), &Change::added_ms);
    }
    if (chosen.size() > most) {
      omitted.push_back(fmt::format("{} {}", chosen.size() - most, name_of(kRowVerdicts, verdict)));
      chosen.resize(most);
    }
    rows.insert(rows.end(), chosen.begin(), chosen.end());
  }
};

void add_rows(const char* subject, const std::vector<Change>& changes, Listing listing, size_t most,
              size_t most_same, const Outcome& each, Document& document) {
  const bool decided = each.verdict != Verdict::inconclusive;
  listing.add(changes, RowVerdict::slower, most);
  listing.add(changes, RowVerdict::waived, most);
  listing.add(changes, RowVerdict::added, most);
  listing.add(changes, RowVerdict::removed, most);
  listing.add(changes, RowVerdict::unclear, decided && most_same == 0 ? most / 3 : most);
  listing.add(changes, RowVerdict::faster, most);
  listing.add(changes, RowVerdict::same, most_same);
  if (listing.rows.empty()) return;
  document.emplace_back(change_table(subject, listing.rows, each));
  if (listing.omitted.empty()) return;
  document.emplace_back(Paragraph{
      fmt::format("Not shown: {}. --format json has every row.", fmt::join(listing.omitted, ", ")),
      Tone::faint});
}

std::string metric_text(const Metric& metric, const Change& change) {
  return fmt::format("{0} {1:.{4}f} -> {2:.{4}f} {3}", change.name, change.base_ms, change.head_ms,
                     metric.shown_unit(), decimals_showing(change.base_ms, 1));
}

void add_why(const Outcome& each, Document& document) {
  std::vector<std::string> lines;
  const Changes slower = ranked(each.diff.layers, {RowVerdict::slower});
  const auto explained = std::ranges::find_if(
      slower, [&](const Change* change) { return !own_cause_texts(*change, each).empty(); });
  if (explained != slower.end()) {
    lines.push_back(
        fmt::format("in {}: {}", (*explained)->name, own_cause_texts(**explained, each)[0]));
  }
  for (const Cause& cause : each.diff.total ? each.diff.total->causes : std::vector<Cause>()) {
    if (explained == slower.end() || cause.kind == Cause::Kind::slow_requests)
      lines.push_back(cause_text(cause));
  }
  for (const Change* op : failing(each.diff.ops)) {
    if (!op->causes.empty() && op->causes[0].kind != Cause::Kind::worst_layers &&
        failing(each.diff.layers).empty())
      lines.push_back(fmt::format("in {}: {}", op->name, cause_text(op->causes[0])));
  }
  const Changes added = ranked(each.diff.layers, {RowVerdict::added});
  if (!added.empty() && !added[0]->causes.empty())
    lines.push_back("in " + added[0]->name + ": " + cause_text(added[0]->causes[0]));
  const Changes removed = ranked(each.diff.layers, {RowVerdict::removed});
  if (!added.empty() || !removed.empty()) {
    lines.push_back(
        fmt::format("{} added, {} removed", counted(added.size(), "layer"), removed.size()));
  }
  std::ranges::move(cause_texts(each.diff.differences), std::back_inserter(lines));
  for (const auto& [metric, change, decides] : each.diff.metrics) {
    if (metric->planned != nullptr && change.verdict != RowVerdict::same)
      lines.push_back(metric_text(*metric, change));
    if (decides && change.fails())
      std::ranges::move(cause_texts(change.causes), std::back_inserter(lines));
  }
  if (!lines.empty()) {
    document.emplace_back(
        Paragraph{"What differs, from the base to the code under test (the head):"});
    document.emplace_back(Bullets{lines});
  } else if (each.verdict == Verdict::regression && each.diff.total) {
    document.emplace_back(Paragraph{
        "Nothing differs in the recorded kernels, shapes, layouts, libraries or settings."});
  }
}

void add_failing_operator(const Outcome& each, Document& document) {
  constexpr size_t kMostLayersShown = 5;
  const Changes ops = failing(each.diff.ops);
  if (ops.empty() || !failing(each.diff.layers).empty()) return;
  Changes rows;
  for (const Change& layer : each.diff.layers) {
    if (layer.op == ops[0]->name && layer.added_ms() > 0) rows.push_back(&layer);
  }
  std::ranges::stable_sort(rows, std::greater(), &Change::added_ms);
  rows.resize(std::min(rows.size(), kMostLayersShown));
  rows.insert(rows.begin(), ops[0]);
  append(document, {Paragraph{rows.size() > 1 ? "This operator fails, although no layer does. "
                                                "Below it are its layers that added most:"
                                              : "This operator fails, although no layer does:"},
                    change_table("Row", rows, each)});
}

void add_functions(const Diff& found, Document& document) {
  constexpr size_t kMost = 3;
  Changes rows = failing(found.layers);
  if (rows.empty() && found.total && !found.total->fails()) rows = failing(found.ops);
  if (found.total && (rows.empty() || rows.size() > kMost || rows[0]->functions.empty()))
    rows = {&*found.total};
  for (const MetricChange& each : found.metrics) {
    if (!each.change.functions.empty()) rows.push_back(&each.change);
  }
  for (const Change* row : rows) {
    const Bullets lines = grown_functions(*row, kMost);
    if (lines.items.empty()) continue;
    const bool is_total = found.total && row == &*found.total;
    const std::string place = is_total ? "the whole iteration" : row->name;
    append(document,
           {Paragraph{fmt::format("Where the time went in {}, by sampling:",
                                  row->needs_long_rounds ? "the slowest requests" : place)},
            lines});
  }
}

// The total's is in the headline.
void add_small_slowdowns(const Outcome& each, Document& document) {
  constexpr size_t kMostNamed = 3;
  if (each.verdict != Verdict::pass || !each.diff.total) return;
  std::vector<std::string> parts;
  for (const Change* layer : ranked(each.diff.layers, {RowVerdict::same})) {
    if (parts.size() < kMostNamed && layer->is_slower_within_limit() &&
        layer->added_ms() > each.diff.total->base_ms / 2000)
      parts.push_back(fmt::format("{} is {:.1f}% slower, within the limit of {:.3g}%", layer->name,
                                  100 * (layer->ratio - 1), 100 * layer->limit));
  }
  if (!parts.empty()) document.emplace_back(Paragraph{fmt::format("{}.", fmt::join(parts, "; "))});
}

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
  std::string text = fmt::format(" Percentiles: {}.", fmt::join(parts, "; "));
  const auto base = token_pace(each.evidence.base.info, 1e6 * known[0].base_ms).per_second;
  const auto head = token_pace(each.evidence.head.info, 1e6 * known[0].head_ms).per_second;
  return base && head ? fmt::format("{} Tokens per second: {:.1f} -> {:.1f}.", text, *base, *head)
                      : text;
}

std::string limits_text(const Diff& found, const Change& total) {
  std::string text = fmt::format("Limits: {:.3g}% for the total", 100 * total.limit);
  for (const auto& [rows, noun] :
       {std::pair(&found.ops, "an operator"), std::pair(&found.layers, "a layer")}) {
    const auto largest = std::ranges::max_element(*rows, {}, &Change::base_ms);
    if (largest != rows->end() && largest->limit > 0)
      text += fmt::format(", {:.3g}% for {}", 100 * largest->limit, noun);
  }
  return text +
         "; tiny rows get more. A row is the \"same\" if it is surely within its limit, and "
         "\"unclear\" if it is not yet proven either way." +
         (std::ranges::any_of(found.layers, is_unproven) ||
                  std::ranges::any_of(found.ops, is_unproven) || is_unproven(total)
              ? " \"Over, unproven\" is beyond the limit in these runs, which are too few or were "
                "not confirmed by others. "
              : " ");
}

std::string metrics_text(const Diff& found) {
  std::vector<std::string> parts;
  parts.reserve(found.metrics.size());
  for (const MetricChange& each : found.metrics)
    parts.push_back(metric_text(*each.metric, each.change));
  if (found.outputs.verdict == OutputsVerdict::same) parts.emplace_back("the outputs agree");
  return parts.empty() ? "" : fmt::format(" Also compared: {}.", fmt::join(parts, "; "));
}

std::string method_text(const Outcome& each) {
  const auto rounds = static_cast<size_t>(each.evidence.head_rounds);
  if (each.evidence.method == Method::commands) {
    return fmt::format(
        "Whole processes alternated: {} in {:.1f} s. Best times are compared, with wide limits. A "
        "program that serves turns gets the narrow ones.",
        counted(rounds, "round"), each.evidence.seconds);
  }
  if (each.evidence.method == Method::paired) {
    return fmt::format("Paired: the base and the head {}, for {} in {:.1f} s.",
                       each.evidence.shares_core
                           ? "shared one core, and each was timed without its waits for it"
                           : "ran in turns",
                       counted(rounds, "round"), each.evidence.seconds);
  }
  const std::string counts =
      each.evidence.method == Method::stored
          ? fmt::format("Stored numbers: {} against the baseline's {}.", counted(rounds, "round"),
                        each.evidence.base_rounds)
          : fmt::format("Files: {} against {}.", counted(rounds, "run"), each.evidence.base_rounds);
  return counts + " Best times are compared, and need wider limits than paired runs do.";
}

}  // namespace

Bullets grown_functions(const Change& row, size_t most) {
  Bullets lines;
  for (const FunctionChange& function : row.functions | std::views::take(most))
    lines.items.push_back(fmt::format(
        "{} in {} ({}){}{}", added_text(function.added_ms(), row.head_ms),
        function_text(function.name), place_text(function.library, function.line),
        function.under.empty() ? "" : ", under " + function.under,
        function.base_ms == 0 && function.added_ms() > 1.3 * row.added_ms()
            ? ", which the base did not run; the code that it replaces is not subtracted"
            : ""));
  return lines;
}

Table metric_table(const Outcome& each) {
  const Diff& found = each.diff;
  Table table{{{"Also compared", ColumnKind::text},
               {"Base"},
               {"Head"},
               {"Change"},
               {"Limit"},
               {"Verdict", ColumnKind::text}}};
  for (const auto& [metric, change, decides] : found.metrics) {
    const auto amount = [unit = metric->shown_unit()](double value) {
      return fmt::format("{:.{}f} {}", value, decimals_showing(value, 1), unit);
    };
    table.rows.push_back(
        {{change.name, amount(change.base_ms), amount(change.head_ms), change_text(change.ratio),
          decides ? change_text(1 + change.limit) : "none", change.fails() ? "grew" : ""},
         change.fails() ? (decides ? Tone::bad : Tone::unsure) : Tone::plain});
  }
  constexpr std::array<const char*, 4> kOutputs = {"not compared", "agree", "differ",
                                                   "NaN or infinity"};
  table.rows.push_back(
      {{"outputs", "", "", "", "", kOutputs[static_cast<size_t>(found.outputs.verdict)]},
       found.outputs.fails ? Tone::bad : Tone::plain});
  return table;
}

bool operators_are_layers(const Diff& found) {
  return !found.ops.empty() &&
         std::ranges::is_permutation(found.ops, found.layers,
                                     [](const Change& op, const Change& layer) {
                                       return op.name == layer.name && op.fails() == layer.fails();
                                     });
}

Heading case_title(const Outcome& each) {
  if (each.reason.kind == Reason::Kind::no_baseline)
    return {each.id + ": NO BASELINE YET", Tone::unsure};
  if (each.reason.kind == Reason::Kind::first_baseline) return {each.id + ": BASELINE RECORDED"};
  switch (each.verdict) {
    case Verdict::pass: return {each.id + ": PASS", Tone::good};
    case Verdict::regression: return {each.id + ": REGRESSION", Tone::bad};
    case Verdict::error: return {each.id + ": ERROR", Tone::bad};
    case Verdict::skipped: return {each.id + ": SKIPPED", Tone::unsure};
    case Verdict::inconclusive: break;
  }
  return {each.id + ": NO VERDICT", Tone::unsure};
}

Table change_table(const char* subject, const Changes& changes, const Outcome& each) {
  Table table{{{subject, ColumnKind::text},
               {"Base ms"},
               {"Head ms"},
               {"Added ms"},
               {"Change"},
               {"Interval"},
               {"Limit"},
               {"Verdict", ColumnKind::text},
               {"Why", ColumnKind::detail}}};
  std::vector<double> times;
  for (const Change* change : changes) times.push_back(std::max(change->base_ms, change->head_ms));
  const int usual = decimals_for(median(times));
  for (const Change* change : changes) {
    const int decimals =
        decimals_showing(change->base_ms > 0 ? change->base_ms : change->head_ms, usual);
    const bool both = change->ratio > 0;
    const bool bounded = both && each.evidence.base_rounds > 1;
    table.rows.push_back(
        {{change->name, fmt::format("{:.{}f}", change->base_ms, decimals),
          fmt::format("{:.{}f}", change->head_ms, decimals),
          fmt::format("{:+.{}f}", change->added_ms(), decimals),
          both ? change_text(change->ratio) : "",
          bounded ? change_text(change->low) + " to " + change_text(change->high) : "",
          both && change->limit > 0 ? change_text(1 + change->limit) : "", verdict_label(*change),
          fmt::format("{}", fmt::join(own_cause_texts(*change, each), "; "))},
         change->fails() ? Tone::bad : tone_of(change->verdict),
         change->op == change->name ? "" : change->op});
  }
  return table;
}

std::vector<const Outcome*> worst_first(const Comparison& comparison) {
  std::vector<const Outcome*> cases;
  cases.reserve(comparison.cases.size());
  for (const Outcome& each : comparison.cases) cases.push_back(&each);
  std::ranges::stable_sort(cases, std::greater(), [](const Outcome* each) {
    return std::pair(each->verdict, each->diff.total ? each->diff.total->ratio : 0);
  });
  return cases;
}

Heading verdict_sentence(const Comparison& comparison) {
  if (comparison.cases.size() == 1) return case_title(comparison.cases[0]);
  if (comparison.cases.empty())
    return {"No case was compared, so nothing was checked.", Tone::unsure};
  const std::string all = counted(comparison.cases.size(), "case");
  std::vector<std::string> clauses;
  const auto recorded = std::ranges::count(comparison.cases, Reason::Kind::first_baseline,
                                           [](const Outcome& each) { return each.reason.kind; });
  for (const auto& [verdict, words] :
       {std::pair(Verdict::regression, "regressed"), std::pair(Verdict::error, "failed to run"),
        std::pair(Verdict::inconclusive, "got no verdict")}) {
    auto count = std::ranges::count(comparison.cases, verdict, &Outcome::verdict);
    if (verdict == Verdict::inconclusive) count -= recorded;
    if (count > 0)
      clauses.push_back(fmt::format("{}{} {}", count, clauses.empty() ? " of " + all : "", words));
  }
  if (clauses.empty() && recorded > 0)
    return {fmt::format("Recorded a first baseline for {} of {}.", recorded, all)};
  if (clauses.empty()) return {fmt::format("No regression in {}.", all), Tone::good};
  return {fmt::format("{}.", fmt::join(clauses, ", ")),
          comparison.verdict() == Verdict::inconclusive ? Tone::unsure : Tone::bad};
}

Document opening_notes(const Comparison& comparison) {
  Document notes;
  for (const Outcome& each : comparison.cases) {
    for (const std::string& reason : each.diff.waivers) {
      notes.emplace_back(
          Paragraph{fmt::format("Waived slowdown in {}: {}", each.id, reason), Tone::unsure});
    }
  }
  for (const Outcome& each : comparison.skipped)
    notes.emplace_back(Paragraph{
        fmt::format("Not checked: {}. {}", each.id, reason_text(each.reason)), Tone::unsure});
  return notes;
}

Table overview_table(const std::vector<const Outcome*>& cases) {
  Table table{{{"Case", ColumnKind::text},
               {"Verdict", ColumnKind::text},
               {"Base ms"},
               {"Head ms"},
               {"Change"},
               {"Why", ColumnKind::detail}}};
  for (const Outcome* each : cases) {
    const Heading title = case_title(*each);
    TableRow row{{each->id, title.text.substr(each->id.size() + 2)}, title.tone};
    if (const auto& total = each->diff.total) {
      row.cells.insert(row.cells.end(),
                       {fmt::format("{:.{}f}", total->base_ms, decimals_for(total->base_ms)),
                        fmt::format("{:.{}f}", total->head_ms, decimals_for(total->base_ms)),
                        change_text(total->ratio)});
    }
    row.cells.resize(table.columns.size());
    row.cells.back() = deciding_reason(*each);
    table.rows.push_back(std::move(row));
  }
  return table;
}

Document case_answer(const Outcome& each) {
  constexpr size_t kMostUnchecked = 10;
  constexpr size_t kMostModules = 15;
  Document document = {Paragraph{headline(each)}};
  if (each.diff.total && each.reason) document.emplace_back(Paragraph{reason_text(each.reason)});
  add_small_slowdowns(each, document);
  add_why(each, document);
  add_failing_operator(each, document);
  if (Tree modules = module_tree(each, true);
      !modules.items.empty() && modules.items.size() <= kMostModules)
    append(document, {Paragraph{"The slower modules, each with all that runs inside it:"},
                      std::move(modules)});
  add_functions(each.diff, document);
  for (const Reason& reason : each.not_checked | std::views::take(kMostUnchecked))
    document.emplace_back(Paragraph{"Not checked: " + reason_text(reason), Tone::unsure});
  if (each.not_checked.size() > kMostUnchecked)
    document.emplace_back(
        Paragraph{fmt::format("--format json lists {} more that were not checked.",
                              each.not_checked.size() - kMostUnchecked),
                  Tone::unsure});
  for (const std::string& warning : warning_texts(each))
    document.emplace_back(Paragraph{"Warning: " + warning, Tone::unsure});
  return document;
}

Document case_commands(const Outcome& each) {
  Document document;
  if (each.diff.outputs.fails)
    document.emplace_back(Paragraph{
        "The code under test computes something else than the base, which is usually a bug. On the "
        "built-in engine, `bench verify` with the same --net or --model names the first wrong "
        "layer. If the new outputs are "
        "intended, give --on-different-outputs warn."});
  if (!each.reproduce.empty())
    append(document, {Paragraph{failing(each.diff.layers).empty()
                                    ? "To reproduce it:"
                                    : "To reproduce it, for the failing layer that added most:"},
                      ShellLine{each.reproduce}});
  if (!each.waiver.empty())
    append(document, {Paragraph{"If the slowdown is intended, add this to the \"waivers\" of the "
                                "suite, fill in \"reason\", and commit it:"},
                      ShellLine{each.waiver, "json"}});
  if (!each.accept.empty() && each.waiver.empty())
    append(document, {Paragraph{each.verdict == Verdict::regression
                                    ? "If the slowdown is intended, accept it:"
                                    : "To record one:"},
                      ShellLine{each.accept}});
  return document;
}

Document case_method(const Outcome& each) {
  if (!each.diff.total) return {};
  Document document = {
      Paragraph{method_text(each) + percentiles_text(each) + metrics_text(each.diff), Tone::faint},
      Paragraph{limits_text(each.diff, *each.diff.total) +
                    sensitivity_text(each, *each.diff.total) + coverage_text(each),
                Tone::faint}};
  if (each.evidence.head.info.traits.is_timed_whole)
    document.emplace_back(Paragraph{kWholeNotice, Tone::faint});
  if (each.evidence.head.info.traits.is_imported_model)
    document.emplace_back(Paragraph{kModelNotice, Tone::faint});
  return document;
}

Document comparison_document(const Comparison& comparison, size_t most_rows) {
  Document document = opening_notes(comparison);
  const std::vector<const Outcome*> cases = worst_first(comparison);
  for (const Outcome* each : cases) {
    document.emplace_back(case_title(*each));
    append(document, case_answer(*each));
    if (const Diff& found = each->diff; found.total) {
      const bool has_both = !operators_are_layers(found);
      if (has_both) add_rows("Layer", found.layers, {}, most_rows, 0, *each, document);
      add_rows(has_both ? "Operator" : "Layer", has_both ? found.ops : found.layers,
               {{&*found.total}, {}}, most_rows, most_rows, *each, document);
    }
    append(document, case_method(*each));
    append(document, case_commands(*each));
  }
  if (cases.size() != 1) append(document, {verdict_sentence(comparison), overview_table(cases)});
  return document;
}

std::string write_comparison_json(const Comparison& comparison, RawSamples raw) {
  return comparison_text(comparison, raw,
                         {cause_text, reason_text, headline, not_checked_texts, warning_texts});
}

}  // namespace bench
