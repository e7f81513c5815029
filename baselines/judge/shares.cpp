#include "baselines/judge/shares.hpp"

#include <algorithm>
#include <cmath>

#include "baselines/judge/matching.hpp"

namespace bench {
namespace {

// The layers' matches, and those of the other rows by name.
std::vector<Match> match_rows(const Samples& base, const Samples& head) {
  std::vector<Match> matches = match_layers(base.info, head.info);
  std::map<std::pair<std::string_view, RowRole>, Match> others;
  for (const auto& [side, rows] :
       {std::pair(&base, &Match::base), std::pair(&head, &Match::head)}) {
    for (size_t at = 0; at < side->info.rows.size(); ++at) {
      const Row& row = side->info.rows[at];
      if (row.role != RowRole::layer) (others[{row.name, row.role}].*rows).push_back(at);
    }
  }
  for (auto& entry : others) matches.push_back(std::move(entry.second));
  return matches;
}

// 0 for a side that lacks the row.
double share_of(const Samples& side, const std::vector<size_t>& rows) {
  return rows.empty() ? 0 : share_of_iterations(side, rows[0]);
}

double one_call_a_run(const Samples& side) {
  return static_cast<double>(side.round_count()) /
         static_cast<double>(std::max<int64_t>(side.iterations, 1));
}

void scale_row(Samples& side, size_t row, double share) {
  for (Series* track : {&side.whole[row], &side.self[row]}) {
    for (RoundTimes& round : *track) {
      round.min *= share;
      round.median *= share;
      round.max *= share;
      // They are not those of every iteration, and so cannot be added to other rows'.
      if (share != 1 || side.missed[row] > 0) round.values.clear();
    }
  }
}

}  // namespace

double share_of_iterations(const Samples& side, size_t row) {
  return 1 - (static_cast<double>(side.missed[row]) /
              static_cast<double>(std::max<int64_t>(side.iterations, 1)));
}

bool has_uneven_rows(const Samples& side) {
  return !side.info.traits.has_independent_rows &&
         std::ranges::any_of(side.missed, [](int64_t count) { return count > 0; });
}

void weigh_by_shares(Samples& base, Samples& head) {
  const double chance = 1.001 * std::max(one_call_a_run(base), one_call_a_run(head));
  for (const Match& match : match_rows(base, head)) {
    const double before = share_of(base, match.base);
    const double after = share_of(head, match.head);
    const bool is_new_or_gone = (match.base.empty() || match.head.empty()) && before + after == 1;
    const bool are_alike = match.base.size() <= 1 && match.head.size() <= 1 && !is_new_or_gone &&
                           std::abs(before - after) <= chance;
    for (const auto& [side, rows] :
         {std::pair(&base, &match.base), std::pair(&head, &match.head)}) {
      for (const size_t row : *rows)
        scale_row(*side, row,
                  (match.is_variant ? before * after > 0 : are_alike)
                      ? std::min(before, after)
                      : share_of_iterations(*side, row));
    }
  }
}

}  // namespace bench
