#include "baselines/judge/verdict.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "baselines/judge/evidence.hpp"

namespace bench {
namespace {

using DecidingRows = std::vector<DecidingRow>;

// Those that add most come first.
Reason about_rows(Reason::Kind kind, DecidingRows rows, size_t of = 0) {
  constexpr size_t kMostNamed = 5;
  std::ranges::stable_sort(rows, std::greater(),
                           [](const DecidingRow& row) { return row.change.added_ms(); });
  std::vector<std::string> names;
  for (size_t at = 0; at < std::min(rows.size(), kMostNamed); ++at)
    names.push_back(rows[at].change.name);
  if (rows.size() > kMostNamed)
    names.push_back(fmt::format("and {} more", rows.size() - kMostNamed));
  return {.kind = kind,
          .name = fmt::format("{}", fmt::join(names, ", ")),
          .amount = static_cast<double>(rows.size()),
          .of = static_cast<double>(of)};
}

// Noise lifts some of many rows just over their limits, so that alone is no sign once there are
// rounds enough for an interval.
bool looks_slower(const DecidingRow& row, const Standing& standing) {
  constexpr double kFarOver = 1.25;
  const Change& change = row.change;
  const double allowed = 1 + change.limit;
  if (standing.method == Method::files)
    return standing.base_rounds > 1 &&
           (row.level == Level::total ? change.ratio : change.low) > allowed;
  const bool is_telling =
      row.level == Level::total || change.low > 1 || standing.head_rounds < kFewestPairedRounds;
  return row.is_suspect || change.ratio > allowed * (is_telling ? 1 : kFarOver);
}

// Whether the rounds leave room for a slowdown that nobody would call a lack of precision.
bool is_too_rough(const Change& total, const Standing& standing) {
  constexpr double kMostOverLimit = 1.1;
  if (standing.method == Method::files) return standing.base_rounds == 1;
  return standing.head_rounds < kFewestPairedRounds ||
         (total.verdict == RowVerdict::unclear && total.high > kMostOverLimit * (1 + total.limit));
}

// Takes out the unclear rows of one level that seem fine, if even their worst would hardly move the
// total. Until the last look they must be small too, since more rounds could still clear them.
DecidingRows take_negligible(DecidingRows& unclear, Level level, const Change& total,
                             const Standing& standing) {
  constexpr double kSmallShare = 0.005;
  constexpr double kShareOfLimit = 1.0 / 3;
  const auto rest = std::ranges::stable_partition(unclear, [&](const DecidingRow& row) {
    return row.level != level || row.is_typically_slower || row.change.ratio > 1 + row.change.limit;
  });
  double time = 0;
  double worst = 0;
  for (const DecidingRow& row : rest) {
    time += row.change.base_ms;
    worst += row.change.base_ms * (row.change.high - 1);
  }
  const bool has_intervals =
      std::min(standing.base_rounds, standing.head_rounds) >= kFewestPairedRounds;
  if (!has_intervals || worst > kShareOfLimit * total.limit * total.base_ms ||
      (!standing.is_last_look && time > kSmallShare * total.base_ms))
    return {};
  DecidingRows negligible(rest.begin(), rest.end());
  unclear.erase(rest.begin(), rest.end());
  return negligible;
}

// Beside a slower total, only a row that stands out from it, or makes most of it, would add to the
// answer.
bool would_add_a_culprit(const DecidingRow& row, const Change& total) {
  const Change& change = row.change;
  return row.is_suspect || (change.ratio > 1 + change.limit &&
                            (change.ratio / std::max(total.ratio, 1.0) > 1 + (change.limit / 2) ||
                             change.added_ms() > total.added_ms() / 2));
}

// It would fail the next gate, once a waiver excuses the rest. An operator follows its layers.
bool is_near_failing(const DecidingRow& row) {
  return row.level != Level::op && row.change.ratio > 1 + row.change.limit && row.change.low > 1;
}

Reason why_unclear(const DecidingRows& unclear, size_t deciding, const Standing& standing) {
  using enum Reason::Kind;
  if (const auto row = std::ranges::find(unclear, true, &DecidingRow::is_typically_slower);
      row != unclear.end())
    return {.kind = typical_slower, .name = row->change.name, .amount = row->change.ratio};
  if (standing.method == Method::files)
    return about_rows(standing.base_rounds == 1 ? one_run : too_few_runs, unclear, deciding);
  DecidingRows slower = unclear;
  std::erase_if(slower, [&](const DecidingRow& row) { return !looks_slower(row, standing); });
  if (!slower.empty() && !standing.machine_changed_speed)
    return about_rows(unproven_slowdown, slower, deciding);
  if (standing.method == Method::paired && standing.head_rounds < kFewestPairedRounds)
    return {.kind = budget_spent,
            .amount = static_cast<double>(standing.head_rounds),
            .of = kFewestPairedRounds};
  return about_rows(standing.machine_changed_speed ? busy_machine : noisy, unclear, deciding);
}

}  // namespace

bool conclude(DecidingRows rows, const Standing& standing, Outcome& outcome) {
  const Change total = outcome.diff.total.value_or(Change());
  const size_t deciding = rows.size();
  const bool has_slower =
      std::ranges::any_of(rows, [](const DecidingRow& row) { return row.change.fails(); });
  DecidingRows& unclear = rows;
  std::erase_if(unclear,
                [](const DecidingRow& row) { return row.change.verdict != RowVerdict::unclear; });
  std::vector<Reason> open = standing.gaps;
  if (standing.incomparable) open.insert(open.begin(), standing.incomparable);

  if (outcome.diff.outputs.fails || (has_slower && !standing.incomparable)) {
    outcome.verdict = Verdict::regression;
    if (!unclear.empty()) open.push_back(about_rows(Reason::Kind::unclear_rows, unclear));
    std::ranges::move(open, std::back_inserter(outcome.not_checked));
    const size_t most_rounds = standing.method == Method::paired ? 24 : kConclusiveRounds + 16;
    constexpr int kMostSettled = 3;
    const auto near = std::ranges::count_if(unclear, is_near_failing);
    return standing.head_rounds < kFewestPairedRounds ||
           (standing.head_rounds < most_rounds &&
            ((near > 0 && near <= kMostSettled) ||
             std::ranges::any_of(
                 unclear,
                 [&](const DecidingRow& row) { return would_add_a_culprit(row, total); })));
  }

  if (standing.incomparable) unclear.clear();
  // They cannot be too small to matter where no total is judged, or where each is a whole.
  DecidingRows small;
  for (const Level level : {Level::op, Level::layer}) {
    if (standing.total_decides)
      std::ranges::move(take_negligible(unclear, level, total, standing),
                        std::back_inserter(small));
  }
  if (!small.empty())
    outcome.not_checked.push_back(about_rows(Reason::Kind::negligible_rows, small));
  const bool is_rough =
      is_too_rough(total, standing) || std::ranges::any_of(unclear, [&](const DecidingRow& row) {
        return !standing.total_decides && row.level == Level::total &&
               is_too_rough(row.change, standing);
      });
  outcome.doubt = open.empty() && !is_rough ? Doubt::precision : Doubt::coverage;
  if (std::ranges::any_of(unclear,
                          [&](const DecidingRow& row) { return looks_slower(row, standing); }))
    outcome.doubt = Doubt::slowdown;
  if (!unclear.empty()) open.push_back(why_unclear(unclear, deciding, standing));
  // Nothing could have failed, so nothing passes.
  if (open.empty() && standing.method == Method::files && standing.base_rounds == 1 &&
      standing.head_rounds == 1)
    open.push_back({Reason::Kind::one_run});
  outcome.verdict = open.empty() ? Verdict::pass : Verdict::inconclusive;
  if (open.empty()) return false;
  outcome.reason = open[0];
  std::move(open.begin() + 1, open.end(), std::back_inserter(outcome.not_checked));
  return !unclear.empty();
}

}  // namespace bench
