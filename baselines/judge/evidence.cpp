#include "baselines/judge/evidence.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "baselines/judge/paired.hpp"
#include "baselines/model/statistics.hpp"

namespace bench {
namespace {

// A few rounds can agree by luck, and a clock can be too coarse to differ.
constexpr double kLeastDeviation = 0.002;
constexpr size_t kFewestFileRounds = 3;
constexpr double kJitterPower = 4;
// Keeps intervals finite, which JSON needs.
constexpr double kWidestFactor = 1000;

double ratio_of(double head, double base) {
  return std::max(head, kLeastTime) / std::max(base, kLeastTime);
}
double factor(double logarithm) { return std::exp(std::min(logarithm, std::log(kWidestFactor))); }
size_t round_count(const Parts& parts) {
  return std::ranges::min(parts, {}, &Series::size)->size();
}

// The parts' sum in each iteration of one round. A part without values adds its median to each.
std::vector<double> iteration_sums(const Parts& parts, size_t round) {
  std::vector<double> sums(1);
  double constant = 0;
  for (const Series* part : parts) {
    const std::vector<double>& values = (*part)[round].values;
    sums.resize(std::max(sums.size(), values.size()));
    for (size_t i = 0; i < values.size(); ++i) sums[i] += values[i];
    if (values.empty()) constant += (*part)[round].median;
  }
  for (double& sum : sums) sum += constant;
  return sums;
}

// The parts' sum in each round.
std::vector<double> round_sums(const Parts& parts, double RoundTimes::* member) {
  std::vector<double> sums(round_count(parts));
  for (const Series* part : parts) {
    for (size_t round = 0; round < sums.size(); ++round) sums[round] += (*part)[round].*member;
  }
  return sums;
}

std::vector<double> log_ratios(const std::vector<double>& head, const std::vector<double>& base) {
  std::vector<double> logs(std::min(head.size(), base.size()));
  for (size_t i = 0; i < logs.size(); ++i) logs[i] = std::log(ratio_of(head[i], base[i]));
  return logs;
}

Change compare_turns(const Quantity& quantity, const RowThreshold& threshold) {
  std::vector<PairedRound> rounds(std::min(round_count(quantity.base), round_count(quantity.head)));
  for (size_t at = 0; at < rounds.size(); ++at) {
    PairedRound& round =
        rounds[at] = {iteration_sums(quantity.base, at), iteration_sums(quantity.head, at)};
    if (round.base.size() != round.head.size())
      round = {{median(round.base)}, {median(round.head)}};
  }
  // A row that runs only now and then may miss a whole round.
  const auto is_missed = [](const PairedRound& round) {
    return median(round.base) == 0 || median(round.head) == 0;
  };
  if (2 * std::ranges::count_if(rounds, is_missed) < std::ssize(rounds))
    std::erase_if(rounds, is_missed);
  return compare_paired(std::move(rounds), typical_time(quantity.base, Method::paired), threshold);
}

// How far above the true best time that of so few rounds may lie, as a factor.
double allowance(size_t rounds) {
  return std::sqrt(std::max(1.0, double{kConclusiveRounds} / static_cast<double>(rounds)));
}

// The median iteration of a slowish round of the base, and of a good round of the head. One round
// of old code, or one quick iteration in each, does not move them.
std::pair<double, double> typical_times(const Quantity& quantity, Method method) {
  const auto medians = [](const Parts& parts) {
    std::vector<double> times = round_sums(parts, &RoundTimes::median);
    std::erase(times, 0);
    std::ranges::sort(times);
    return times;
  };
  const std::vector<double> head = medians(quantity.head);
  if (head.empty()) return {};
  // A live gate has no stray files among its rounds, and may have many disturbed ones.
  const size_t rank = std::max<size_t>(1, method == Method::files ? head.size() / 3 : 1);
  return {quantile(medians(quantity.base), 0.75), head[std::min(rank, head.size() - 1)]};
}

// How much slower the head would have to be for its ratio to pass `needed`.
double slowdown_to_reach(double needed, const Change& change) {
  constexpr double kClearly = 1.002;
  return (kClearly * needed /
          (change.verdict == RowVerdict::faster ? 1 : std::min(change.ratio, 1.0))) -
         1;
}

Change compare_best_times(const Quantity& quantity, Method method, const RowThreshold& threshold,
                          size_t fewest_rounds) {
  const double base = best_time(quantity.base);
  const double head = best_time(quantity.head);
  // A best time that no second round came near may be luck, or the only quiet round.
  const double base_spread = ratio_of(best_time(quantity.base, 1), base);
  const size_t rounds = round_count(quantity.head);
  const double lasting_margin =
      base_spread * threshold.machine_slowdown * threshold.machine_slowdown;
  const double noise_margin = lasting_margin * allowance(rounds);
  const double ratio = ratio_of(head, base);
  Change change{.base_ms = to_ms(base),
                .head_ms = to_ms(head),
                .ratio = ratio,
                .low = ratio / noise_margin,
                .high = ratio * base_spread * threshold.machine_speedup};
  if (round_count(quantity.base) < 2 || rounds < fewest_rounds) return change;
  if (change.low > 1 + threshold.best_time_limit) {
    change.verdict = RowVerdict::slower;
  } else if (change.high < 1 + threshold.limit &&
             is_typically_slower(quantity, method, threshold)) {
    const auto [before, after] = typical_times(quantity, method);
    change = {.base_ms = to_ms(before),
              .head_ms = to_ms(after),
              .ratio = ratio_of(after, before),
              .low = ratio,
              .high = ratio_of(after, before) * base_spread};
  } else if (change.high * (1 + threshold.best_time_limit) < 1) {
    change.verdict = RowVerdict::faster;
  } else if (change.high < 1 + threshold.limit) {
    change.verdict = RowVerdict::same;
  }
  // Only files cannot be given more rounds.
  change.detectable = slowdown_to_reach(
      (1 + threshold.best_time_limit) * (method == Method::files ? noise_margin : lasting_margin),
      change);
  // The margin guards against a false alarm. A row that is cleared shows how far its times repeat.
  if (change.verdict == RowVerdict::same || change.verdict == RowVerdict::faster)
    change.low = ratio / ratio_of(best_time(quantity.head, 1), head);
  return change;
}

// Few runs can still prove a slowdown, if they were calm and each side's runs agree. Returns the
// ratio of best times from which they do.
double ratio_proven_by_t_test(const Quantity& quantity, double ratio,
                              const RowThreshold& threshold) {
  if (std::min(round_count(quantity.base), round_count(quantity.head)) < kFewestFileRounds)
    return INFINITY;
  const auto moments = [](const Parts& parts) {
    std::vector<double> logs = round_sums(parts, &RoundTimes::min);
    for (double& time : logs) time = std::log(std::max(time, kLeastTime));
    Moments result = moments_of(logs);
    result.deviation = std::max(result.deviation, kLeastDeviation);
    return result;
  };
  const Moments base = moments(quantity.base);
  const Moments head = moments(quantity.head);
  const double error =
      std::hypot(base.deviation / std::sqrt(base.count), head.deviation / std::sqrt(head.count));
  const double freedom = 2 * (std::min(base.count, head.count) - 1);
  const double jitter =
      std::max({threshold.jitter, jitter_of(quantity.base), jitter_of(quantity.head)});
  return std::max(
      ratio * factor((t_critical(freedom, threshold.alpha) * error) - (head.mean - base.mean)),
      (1 + threshold.limit) * std::pow(jitter, kJitterPower));
}

// So can noisy runs, if every iteration of the head is slower than every one of the base.
double ratio_proven_by_no_overlap(const Quantity& quantity, const RowThreshold& threshold) {
  constexpr size_t kFewestRounds = 5;
  const double longest = std::ranges::max(round_sums(quantity.base, &RoundTimes::max));
  if (std::min(round_count(quantity.base), round_count(quantity.head)) < kFewestRounds ||
      longest == 0)
    return INFINITY;
  // A machine that changed speed between two recordings separates them too, but seldom by this
  // much.
  constexpr double kLeastRatio = 1.5;
  return std::max(
      {ratio_of(longest, best_time(quantity.base)), 1 + threshold.best_time_limit, kLeastRatio});
}

// Each run's mean iteration, without the slowest tenth. A stored run has only an upper bound.
std::vector<double> run_means(const Parts& parts) {
  std::vector<double> means = round_sums(parts, &RoundTimes::median);
  const std::vector<double> slowest = round_sums(parts, &RoundTimes::max);
  for (size_t run = 0; run < means.size(); ++run) {
    std::vector<double> times = iteration_sums(parts, run);
    std::ranges::sort(times);
    times.resize(times.size() - ((times.size() + 9) / 10));
    means[run] = times.empty()
                     ? std::midpoint(means[run], std::max(slowest[run], means[run]))
                     : std::reduce(times.begin(), times.end()) / static_cast<double>(times.size());
  }
  return means;
}

// Fewer than half of the iterations can be much slower without moving a best time or a median.
void check_means(const Quantity& quantity, const RowThreshold& threshold, Change& change) {
  constexpr size_t kFewestRuns = 5;
  // Noise strikes some iterations too, but seldom this hard in every run of one side alone.
  constexpr double kProof = 1.5;
  const std::vector<double> base = run_means(quantity.base);
  const std::vector<double> head = run_means(quantity.head);
  const double least = ratio_of(std::ranges::min(head), std::ranges::max(base));
  if (least <= 1 + threshold.best_time_limit || head.size() < 2) return;
  const bool is_proven = least > kProof && std::min(base.size(), head.size()) >= kFewestRuns;
  change = {.base_ms = to_ms(median(base)),
            .head_ms = to_ms(median(head)),
            .ratio = ratio_of(median(head), median(base)),
            .low = least,
            .high = ratio_of(std::ranges::max(head), std::ranges::min(base)),
            .detectable = change.detectable,
            .verdict = is_proven ? RowVerdict::slower : RowVerdict::unclear,
            .causes = {{Cause::Kind::intermittent}}};
}

Change compare_files(const Quantity& quantity, const RowThreshold& threshold) {
  Change change = compare_best_times(quantity, Method::files, threshold, 1);
  const double ratio = ratio_of(best_time(quantity.head), best_time(quantity.base));
  const double proof = std::min(ratio_proven_by_t_test(quantity, ratio, threshold),
                                ratio_proven_by_no_overlap(quantity, threshold));
  change.detectable = std::min(change.detectable, slowdown_to_reach(proof, change));
  if (change.verdict == RowVerdict::unclear && ratio > proof) {
    change.low = (1 + threshold.limit) * ratio / proof;
    change.verdict = RowVerdict::slower;
  }
  if (change.verdict == RowVerdict::same || change.verdict == RowVerdict::faster)
    check_means(quantity, threshold, change);
  return change;
}

}  // namespace

double typical_time(const Parts& parts, Method method) {
  if (parts.empty()) return 0;
  return method == Method::paired ? median(round_sums(parts, &RoundTimes::median))
                                  : best_time(parts);
}

double jitter_of(const Parts& parts) {
  return std::exp(median(
      log_ratios(round_sums(parts, &RoundTimes::median), round_sums(parts, &RoundTimes::min))));
}

bool is_typically_slower(const Quantity& quantity, Method method, const RowThreshold& threshold) {
  const auto [base, head] = typical_times(quantity, method);
  return method != Method::paired && base > 0 && head > base * (1 + threshold.best_time_limit);
}

Change compare_quantity(const Quantity& quantity, Method method, const RowThreshold& threshold) {
  switch (method) {
    case Method::paired: return compare_turns(quantity, threshold);
    case Method::stored: return compare_best_times(quantity, method, threshold, kFewestFileRounds);
    case Method::files:
    case Method::identical: break;
  }
  return compare_files(quantity, threshold);
}

}  // namespace bench
