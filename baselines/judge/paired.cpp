#include "baselines/judge/paired.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "baselines/model/statistics.hpp"

namespace bench {
namespace {

constexpr double kTail = 0.025;
// A few rounds can agree by luck, and a clock can be too coarse to differ.
constexpr double kLeastRoundDeviation = 0.002;
// Keeps intervals finite, which JSON needs.
constexpr double kWidestLog = 6.9;

// Of the logarithm of head over base.
struct Estimate {
  double value = 0;
  double error = 0;
  double freedom = 1;

  double margin(double tail) const {
    return std::min(t_critical(freedom, tail) * error, kWidestLog);
  }
};

double log_ratio(double head, double base) {
  return std::log(std::max(head, kLeastTime) / std::max(base, kLeastTime));
}

double sum_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

// The mean of the middle half, with Yuen's error. Interruptions give ratios long tails.
Estimate trimmed_mean(std::vector<double> values) {
  std::ranges::sort(values);
  const size_t cut = (values.size() + 1) / 4;
  const size_t kept = values.size() - (2 * cut);
  const double mean = moments_of(std::span(values).subspan(cut, kept)).mean;
  const std::pair ends(values[cut], values[cut + kept - 1]);
  for (double& value : values) value = std::clamp(value, ends.first, ends.second);
  const auto count = static_cast<double>(values.size());
  const double freedom = std::max(static_cast<double>(kept) - 1, 1.0);
  return {
      mean,
      moments_of(values).deviation * std::sqrt((count - 1) / (static_cast<double>(kept) * freedom)),
      freedom};
}

// One value for each process, weighed by its iterations.
Estimate over_rounds(std::span<const PairedRound> rounds, std::span<const double> values) {
  double weights = 0;
  double mean = 0;
  for (size_t at = 0; at < rounds.size(); ++at) {
    const auto weight = static_cast<double>(rounds[at].base.size());
    weights += weight;
    mean += (values[at] - mean) * weight / weights;
  }
  double squares = 0;
  for (size_t at = 0; at < rounds.size(); ++at)
    squares += static_cast<double>(rounds[at].base.size()) * std::pow(values[at] - mean, 2);
  const auto count = static_cast<double>(rounds.size());
  const double freedom = std::max(count - 1, 1.0);
  return {
      mean,
      std::max(std::sqrt(squares / (freedom * weights)), kLeastRoundDeviation / std::sqrt(count)),
      freedom};
}

// The ratio of all the time spent in the longer rounds. Short ones may not show a cost, and however
// many there are, they must not thin it out.
double log_of_long_sums(std::span<const PairedRound> rounds) {
  size_t longest = 0;
  for (const PairedRound& round : rounds) longest = std::max(longest, round.base.size());
  double base = 0;
  double head = 0;
  for (const PairedRound& round : rounds) {
    if (2 * round.base.size() <= longest) continue;
    base += sum_of(round.base);
    head += sum_of(round.head);
  }
  return log_ratio(head, base);
}

class PairedTest {
 public:
  PairedTest(std::span<const PairedRound> rounds, double base_ns, const RowThreshold& threshold)
      : rounds_(rounds),
        base_ns_(base_ns),
        threshold_(threshold),
        limit_(std::log1p(threshold.limit)) {}

  // Judges the usual iteration. The error is that of the iterations or of the processes, whichever
  // is larger. Only the processes count as degrees of freedom for the proof of a slowdown.
  Change by_usual_times() const {
    std::vector<double> all;
    std::vector<double> by_round;
    for (const PairedRound& round : rounds_) {
      std::vector<double> logs(round.base.size());
      std::ranges::transform(round.head, round.base, logs.begin(), log_ratio);
      all.insert(all.end(), logs.begin(), logs.end());
      by_round.push_back(trimmed_mean(std::move(logs)).value);
    }
    const Estimate between = over_rounds(rounds_, by_round);
    const bool is_repeated = is_confirmed(by_round) && is_beyond_luck(by_round);
    if (all.size() == rounds_.size()) return conclude(between, between, is_repeated);
    const Estimate within = trimmed_mean(std::move(all));
    const Estimate proof{within.value, std::max(within.error, between.error), between.freedom};
    return conclude(proof, {within.value, proof.error, within.freedom}, is_repeated);
  }

  // Judges all the time spent, for a cost that most iterations escape. Sums are too noisy to be
  // cleared with certainty, so they hold up a pass only while they look too slow, and slower by the
  // limit than `explained`.
  std::optional<Change> by_sums(double explained) const {
    std::vector<double> by_round;
    by_round.reserve(rounds_.size());
    for (const PairedRound& round : rounds_)
      by_round.push_back(log_ratio(sum_of(round.head), sum_of(round.base)));
    const Estimate estimate = over_rounds(rounds_, by_round);
    // One interruption can double a layer's sum, so there most rounds must agree.
    const double seen = threshold_.is_total ? std::max(log_of_long_sums(rounds_), estimate.value)
                                            : std::min(estimate.value, quantile(by_round, 0.25));
    if (seen <= limit_ + std::log(explained)) return std::nullopt;
    Change change = conclude(estimate, estimate, is_confirmed(by_round), strikes_the_head_alone());
    if (change.verdict != RowVerdict::slower) change.verdict = RowVerdict::unclear;
    change.causes.push_back({Cause::Kind::intermittent});
    change.needs_long_rounds = true;
    return change;
  }

 private:
  // A rare cost makes the rounds' sums too uneven for a t test. But what the machine does strikes
  // either side, so beyond each round's usual ratio, unchanged code is as often ahead as behind.
  // With k like strikes on the head alone, this statistic is the root of k.
  bool strikes_the_head_alone() const {
    constexpr double kNormal = 1000;
    constexpr size_t kFewestRounds = 3;
    double sum = 0;
    double squares = 0;
    size_t struck = 0;
    for (const PairedRound& round : rounds_) {
      const double usual = median(round.head) / std::max(median(round.base), kLeastTime);
      double own = 0;
      for (size_t at = 0; at < round.base.size(); ++at) {
        const double excess = round.head[at] - (usual * round.base[at]);
        own += excess;
        squares += excess * excess;
      }
      sum += own;
      struck += own > threshold_.limit * sum_of(round.base) ? 1 : 0;
    }
    return struck >= kFewestRounds &&
           sum > t_critical(kNormal, threshold_.alpha) * std::sqrt(squares);
  }

  size_t first_fresh() const { return std::min(threshold_.fresh_from, rounds_.size() - 1); }

  bool is_confirmed(std::span<const double> by_round) const {
    return threshold_.fresh_from + threshold_.confirming_rounds <= rounds_.size() &&
           over_rounds(rounds_.subspan(first_fresh()), by_round.subspan(first_fresh())).value >
               limit_ / 2;
  }

  // However many forks agree, they are one draw of a layout. So the fresh rounds must prove the
  // slowdown by themselves, or each show more than a layout is known to cost.
  bool is_beyond_luck(std::span<const double> by_round) const {
    constexpr double kAlpha = 0.002;
    constexpr double kMostLuck = 1.25;
    const std::span<const double> fresh = by_round.subspan(first_fresh());
    if (!threshold_.has_forks || std::ranges::min(fresh) > std::log(kMostLuck)) return true;
    const Estimate alone = over_rounds(rounds_.subspan(first_fresh()), fresh);
    return fresh.size() >= kFewestPairedRounds && alone.value > alone.margin(kAlpha);
  }

  Change conclude(const Estimate& proof, const Estimate& interval, bool is_repeated,
                  bool has_other_proof = false) const {
    const double margin = std::exp(rounds_.size() < 2 ? kWidestLog : interval.margin(kTail));
    const double ratio = std::exp(proof.value);
    Change change{.base_ms = to_ms(base_ns_),
                  .head_ms = to_ms(base_ns_ * ratio),
                  .ratio = ratio,
                  .low = ratio / margin,
                  .high = ratio * margin,
                  .standard_error = proof.error};
    if (rounds_.size() < kFewestPairedRounds) return change;
    const double allowed = 1 + threshold_.limit;
    // A gate that cannot clear a row takes more rounds, until it can prove the slowdown.
    change.detectable = (allowed * std::max(margin, 1.001 / std::max(ratio, 1 / allowed))) - 1;
    const bool is_proven =
        std::abs(proof.value) > limit_ &&
        (has_other_proof || std::abs(proof.value) > proof.margin(threshold_.alpha));
    if (is_proven && ratio < 1) {
      change.verdict = RowVerdict::faster;
    } else if (is_proven) {
      change.is_suspect = !is_repeated;
      if (!change.is_suspect) change.verdict = RowVerdict::slower;
    } else if (change.high < allowed) {
      change.verdict = RowVerdict::same;
    }
    return change;
  }

  std::span<const PairedRound> rounds_;
  double base_ns_;
  const RowThreshold& threshold_;
  double limit_;
};

// The one process of a long round must not outweigh all the others.
std::vector<PairedRound> evened(std::vector<PairedRound> rounds) {
  std::vector<double> lengths;
  lengths.reserve(rounds.size());
  for (const PairedRound& round : rounds) lengths.push_back(static_cast<double>(round.base.size()));
  const auto most = static_cast<size_t>(std::max(3 * median(lengths), 16.0));
  for (PairedRound& round : rounds) {
    for (std::vector<double>* side : {&round.base, &round.head})
      side->resize(std::min(side->size(), most));
  }
  return rounds;
}

// Each row is a test of its own, which has ended if an earlier look cleared it. Otherwise a gate
// would wait for a look at which all its noisy rows happen to be clear at once.
bool was_cleared(std::span<const PairedRound> rounds, double base_ns,
                 const RowThreshold& threshold) {
  for (size_t count = kFewestPairedRounds; count < rounds.size(); count += 1 + (count / 16)) {
    if (PairedTest(rounds.first(count), base_ns, threshold).by_usual_times().verdict ==
        RowVerdict::same)
      return true;
  }
  return false;
}

}  // namespace

Change compare_paired(const std::vector<PairedRound>& rounds, double base_ns,
                      const RowThreshold& threshold) {
  const std::vector<PairedRound> even = evened(rounds);
  Change usual = PairedTest(even, base_ns, threshold).by_usual_times();
  if (usual.verdict == RowVerdict::unclear && usual.ratio < 1 + (threshold.limit / 2) &&
      was_cleared(even, base_ns, threshold))
    usual.verdict = RowVerdict::same;
  const bool is_clear = usual.verdict == RowVerdict::same || usual.verdict == RowVerdict::faster;
  if (!is_clear && (!threshold.is_total || rounds.size() < kFewestPairedRounds)) return usual;
  std::optional<Change> sums =
      PairedTest(rounds, base_ns, threshold).by_sums(is_clear ? 1 : std::max(usual.ratio, 1.0));
  if (!sums || ((usual.fails() || usual.is_suspect) && sums->low < usual.high)) return usual;
  if (usual.fails()) sums->verdict = RowVerdict::slower;
  return *sums;
}

}  // namespace bench
