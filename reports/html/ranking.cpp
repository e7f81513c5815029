#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "baselines/judge/matching.hpp"
#include "reports/html/chart.hpp"
#include "reports/html/parts.hpp"
#include "reports/sweep.hpp"
#include "reports/view.hpp"
#include "reports/wording.hpp"

namespace bench::html {
namespace {

// The milliseconds of an iteration in each row, scaled so that they add up to the ranking's time.
// The cases' own runs met different noise.
std::vector<double> ranked_row_times(const Case& own, const RankedCase& ranked) {
  const std::vector<LayerStats> layers = aggregate_layers(own);
  double all = 0;
  for (const LayerStats& layer : layers) all += layer.typical;
  std::vector<double> times(own.info.rows.size());
  for (const LayerStats& layer : layers)
    times[static_cast<size_t>(layer.row - own.info.rows.data())] =
        all > 0 ? ranked.ms * layer.typical / all : 0;
  return times;
}

struct Contender {
  const CaseInfo* info;
  std::vector<double> times;

  double sum(const std::vector<size_t>& rows) const {
    double ms = 0;
    for (const size_t row : rows) ms += times[row];
    return ms;
  }
};

std::string layer_differences(const Contender& first, const Contender& second) {
  constexpr size_t kMostBars = 10;
  std::vector<Bar> bars;
  for (const Match& match : match_layers(*first.info, *second.info)) {
    const std::string& name = match.head.empty() ? first.info->rows[match.base[0]].name
                                                 : second.info->rows[match.head[0]].name;
    const double added = second.sum(match.head) - first.sum(match.base);
    bars.push_back(
        {name + (std::max(match.base.size(), match.head.size()) > 1 ? " and its group" : ""),
         times_text(first.sum(match.base), second.sum(match.head)), 0, added,
         added > 0 ? "bad" : "good"});
  }
  std::ranges::stable_sort(bars, std::greater(), [](const Bar& bar) { return std::abs(bar.to); });
  if (bars.size() > kMostBars) {
    double rest = 0;
    for (const Bar& bar : std::span(bars).subspan(kMostBars)) rest += bar.to;
    const Bar others{counted(bars.size() - kMostBars, "other layer"),
                     added_text(rest, std::abs(rest)), 0, rest, "calm"};
    bars.resize(kMostBars);
    bars.push_back(others);
  }
  return figure(fmt::format("From {} to {}", first.info->id, second.info->id),
                "A bar to the right is time that the second takes more.", bar_list(bars));
}

std::string pair_chooser(const Result& result) {
  // The page holds every pair of these.
  constexpr size_t kMostChoices = 10;
  std::vector<Contender> choices;
  Json names = Json::array();
  size_t shown = 1;
  const auto add = [&](const RankedCase& ranked) {
    const Case& own = result.cases[index_of(ranked, result)];
    if (&ranked == &winner_of(result) && !choices.empty()) shown = choices.size();
    choices.push_back({&own.info, ranked_row_times(own, ranked)});
    names.push_back({{"name", ranked.id}});
  };
  const auto first = std::ranges::find(result.ranking, result.cases[0].info.id, &RankedCase::id);
  if (first != result.ranking.end()) add(*first);
  for (const RankedCase& ranked : result.ranking) {
    if (ranked.id != result.cases[0].info.id && choices.size() < kMostChoices) add(ranked);
  }
  if (choices.size() < 2) return {};
  names[shown]["is_second"] = true;
  Json pairs = Json::array();
  for (size_t one = 0; one < choices.size(); ++one) {
    for (size_t other = 0; other < choices.size(); ++other) {
      if (other == one) continue;
      pairs.push_back({{"key", fmt::format("{} {}", one, other)},
                       {"is_shown", one == 0 && other == shown},
                       {"body_html", layer_differences(choices[one], choices[other])}});
    }
  }
  return render(
      "pairs.html",
      {{"names", names}, {"pairs", pairs}, {"is_partial", choices.size() < result.ranking.size()}});
}

}  // namespace

std::string ranking(const Result& result) {
  if (result.ranking.empty()) return blocks(absent_cases(result));
  std::vector<RowExtras> links;
  links.reserve(result.ranking.size());
  for (const RankedCase& ranked : result.ranking)
    links.push_back({.link = fmt::format("times{}", index_of(ranked, result) + 1)});
  return blocks({Paragraph{"This entry of a suite gates the fastest:"},
                 ShellLine{winner_of(result).suite_entry}}) +
         table(ranking_table(result), links) + blocks({Paragraph{kRankingNotice, Tone::faint}}) +
         blocks(absent_cases(result)) + pair_chooser(result);
}

}  // namespace bench::html
