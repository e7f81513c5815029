#include "reports/sweep.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "baselines/model/aggregate.hpp"
#include "baselines/model/metrics.hpp"
#include "baselines/model/statistics.hpp"
#include "reports/result_formats.hpp"
#include "reports/wording.hpp"

namespace bench {
namespace {

std::string agreement_text(const RankedCase& ranked, bool is_first) {
  const OutputsCheck& check = ranked.outputs;
  if (is_first) return "the reference for the ratios and the outputs";
  if (check.verdict == OutputsVerdict::unchecked)
    return "outputs not compared, for lack of the same inputs";
  if (check.verdict == OutputsVerdict::not_finite) return "cannot win: its outputs are not finite";
  if (check.fails && check.difference == 0) return "cannot win: its outputs have other shapes";
  return fmt::format("{}largest error {:.2g}, where {:.2g} is allowed{}",
                     check.fails ? "cannot win: " : "", check.difference, check.tolerance,
                     ranked.classified > 0 ? fmt::format("; the top class agrees in {} of {}",
                                                         ranked.classified_alike, ranked.classified)
                                           : "");
}

std::string place_in(const Result& result, const RankedCase& ranked, int64_t RankedCase::* place) {
  if (ranked.*place == 0) return "";
  return std::to_string(ranked.*place) +
         (std::ranges::count(result.ranking, ranked.*place, place) > 1 ? "=" : "");
}

// ", level with A and B", of the others that could have won.
std::string level_text(const Result& result, const RankedCase& winner,
                       int64_t RankedCase::* place) {
  constexpr size_t kMostNamed = 2;
  std::vector<std::string> ids;
  for (const RankedCase& other : result.ranking) {
    if (&other != &winner && other.*place == winner.*place && !other.outputs.fails)
      ids.push_back(other.id);
  }
  if (ids.size() > kMostNamed) ids = {ids[0], counted(ids.size() - 1, "other")};
  return ids.empty() ? "" : fmt::format(", level with {}", fmt::join(ids, " and "));
}

// An id leaves out the default backend.
std::string name_with_backend(const RankedCase& ranked, const Result& result) {
  const std::string backend =
      property_text(result.cases.at(index_of(ranked, result)).info.config, "backend");
  return backend.empty() || ranked.id.find("backend=") != std::string::npos
             ? ranked.id
             : fmt::format("{} (on {})", ranked.id, backend);
}

}  // namespace

const RankedCase& winner_of(const Result& result) {
  return *std::ranges::min_element(result.ranking, {},
                                   [](const RankedCase& each) { return each.outputs.fails; });
}

size_t index_of(const RankedCase& ranked, const Result& result) {
  return static_cast<size_t>(
      std::ranges::find(result.cases, ranked.id, [](const Case& each) { return each.info.id; }) -
      result.cases.begin());
}

Table ranking_table(const Result& result) {
  Table table{{{"Case", ColumnKind::text},
               {"Place"},
               {"ms"},
               {"Ratio"},
               {"Interval"},
               {"Per core/s"},
               {"Its place"},
               {"Set-up ms"},
               {"Peak MB"},
               {"Outputs", ColumnKind::detail}}};
  const int decimals = decimals_for(result.ranking[0].ms);
  for (const RankedCase& ranked : result.ranking) {
    const size_t index = index_of(ranked, result);
    const auto metric = [&, &metrics = result.cases[index].info.metrics](const char* name) {
      return metrics.contains(name) ? fmt::format("{:.0f}", to_ms(metrics.at(name))) : "";
    };
    const Tone usual = &ranked == &winner_of(result) ? Tone::good : Tone::plain;
    table.rows.push_back(
        {{ranked.id, place_in(result, ranked, &RankedCase::place),
          fmt::format("{:.{}f}", ranked.ms, decimals), fmt::format("{:.3f}", ranked.ratio),
          index == 0 ? "" : fmt::format("{:.3f}-{:.3f}", ranked.low, ranked.high),
          ranked.throughput_place > 0 ? fmt::format("{:.1f}", ranked.samples_per_core_second) : "",
          place_in(result, ranked, &RankedCase::throughput_place), metric(kSetupMetric),
          metric(kPeakMemoryMetric), agreement_text(ranked, index == 0)},
         ranked.outputs.fails ? Tone::bad : usual});
  }
  return table;
}

std::string winner_sentence(const Result& result) {
  const RankedCase& winner = winner_of(result);
  const bool is_first = index_of(winner, result) == 0;
  std::string text =
      fmt::format("The fastest{} is {}, at {:.4g} ms{}{}{}",
                  &winner == result.ranking.data() ? "" : " with the right outputs",
                  name_with_backend(winner, result), winner.ms,
                  is_first ? "" : fmt::format(" or {:.2f} of the first case's time", winner.ratio),
                  level_text(result, winner, &RankedCase::place),
                  !is_first && winner.outputs.verdict == OutputsVerdict::unchecked
                      ? ", but its outputs were not compared"
                      : "");
  if (winner.throughput_place == 0) return text + ".";
  const RankedCase& densest =
      *std::ranges::max_element(result.ranking, {}, [](const RankedCase& each) {
        return std::pair(!each.outputs.fails, each.samples_per_core_second);
      });
  return fmt::format("{}; a core gets the most done with {}, at {:.1f} samples/s{}.", text,
                     &densest == &winner ? "the same" : name_with_backend(densest, result),
                     densest.samples_per_core_second,
                     level_text(result, densest, &RankedCase::throughput_place));
}

Document winner_and_entry(const Result& result) {
  return {Paragraph{winner_sentence(result) + " This entry of a suite gates the fastest:"},
          ShellLine{winner_of(result).suite_entry, "json"}};
}

Document absent_cases(const Result& result) {
  Bullets list;
  for (const AbsentCase& each : result.absent)
    list.items.push_back(
        fmt::format("{} {}: {}", each.id, each.is_skipped ? "was skipped" : "failed", each.reason));
  if (list.items.empty()) return {};
  return {Paragraph{"These cases have no times:", Tone::unsure}, list};
}

Document sweep_summary(const Result& result) {
  Document document;
  if (!result.ranking.empty()) {
    document = {Heading{"Ranking"}, ranking_table(result), Paragraph{kRankingNotice, Tone::faint}};
  } else if (!varying_options(result).empty()) {
    document = {Heading{"Summary"}, sweep_table(result)};
  }
  append(document, absent_cases(result));
  if (!result.ranking.empty()) append(document, winner_and_entry(result));
  return document;
}

std::vector<std::string> varying_options(const Result& result) {
  std::set<std::string> all;
  for (const Case& each : result.cases) {
    for (const auto& entry : each.info.config) all.insert(entry.first);
  }
  all.erase("model_sha256");
  all.erase("inputs_sha256");
  std::vector<std::string> varying;
  std::ranges::copy_if(all, std::back_inserter(varying), [&](const std::string& option) {
    return std::ranges::any_of(result.cases, [&](const Case& each) {
      return property_text(each.info.config, option) !=
             property_text(result.cases[0].info.config, option);
    });
  });
  std::ranges::stable_partition(varying, [](const std::string& option) {
    return option == "name" || option == "net" || option == "model";
  });
  return varying;
}

Table sweep_table(const Result& result) {
  const std::vector<std::string> options = varying_options(result);
  Table table;
  for (const std::string& option : options) table.columns.push_back({option, ColumnKind::text});
  table.columns.insert(table.columns.end(),
                       {{"Median ms"}, {"Min ms"}, {"Samples/s"}, {"Activations MB"}});
  for (const Case& each : result.cases) {
    std::vector<std::string>& cells = table.rows.emplace_back().cells;
    for (const std::string& option : options) {
      cells.push_back(each.info.config.contains(option) ? property_text(each.info.config, option)
                                                        : "-");
    }
    const std::vector<double> times = iteration_times(each);
    const auto activations =
        static_cast<double>(each.info.memory.value_or(Memory()).peak_activation_bytes);
    cells.insert(cells.end(), {fmt::format("{:.3f}", to_ms(median(times))),
                               fmt::format("{:.3f}", to_ms(quantile(times, 0))),
                               fmt::format("{:.1f}", throughput(each.info, median(times))),
                               fmt::format("{:.1f}", activations / 1e6)});
  }
  return table;
}

}  // namespace bench
