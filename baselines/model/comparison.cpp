#include "baselines/model/comparison.hpp"

#include <algorithm>
#include <cmath>

namespace bench {

void Comparison::add(Outcome outcome) {
  (outcome.verdict == Verdict::skipped ? skipped : cases).push_back(std::move(outcome));
}

Verdict Comparison::verdict(Tolerated tolerated) const {
  Verdict worst = cases.empty() && !shard ? Verdict::inconclusive : Verdict::pass;
  for (const Outcome& each : cases) {
    const bool is_tolerated = each.doubt == Doubt::precision ? tolerated != Tolerated::none
                                                             : each.doubt == Doubt::coverage &&
                                                                   tolerated == Tolerated::coverage;
    if (each.verdict != Verdict::inconclusive || !is_tolerated)
      worst = std::max(worst, each.verdict);
  }
  return worst;
}

std::vector<const Change*> ranked(const std::vector<Change>& changes,
                                  std::initializer_list<RowVerdict> verdicts) {
  std::vector<const Change*> chosen;
  for (const Change& change : changes) {
    if (std::ranges::find(verdicts, change.verdict) != verdicts.end()) chosen.push_back(&change);
  }
  std::ranges::stable_sort(chosen, std::greater(),
                           [](const Change* change) { return std::abs(change->added_ms()); });
  return chosen;
}

std::vector<const Change*> failing(const std::vector<Change>& changes) {
  std::vector<const Change*> rows = ranked(changes, {RowVerdict::slower, RowVerdict::added});
  std::erase_if(rows, [](const Change* row) { return !row->fails(); });
  return rows;
}

std::vector<const Change*> failing_most(const std::vector<Change>& changes) {
  std::vector<const Change*> rows = failing(changes);
  std::ranges::stable_sort(rows, std::greater(), &Change::ratio);
  return rows;
}

std::string method_name(Method method) {
  if (method == Method::stored) return "stored";
  if (method == Method::identical) return "identical";
  return method == Method::files ? "files" : "paired";
}

}  // namespace bench
