#include "harness/sampling/benchmarks/decision.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "baselines/judge/judge.hpp"
#include "baselines/judge/row_thresholds.hpp"
#include "harness/sampling/decision.hpp"

namespace bench {
namespace {

// A budget never hides a slowdown.
constexpr size_t kMostOvertimeRounds = 12;
// For what cannot change the case's verdict: a gain, or a further culprit.
constexpr size_t kMostSpareRounds = 16;

class SuiteDecision {
 public:
  SuiteDecision(SuiteSampler& sampler, JudgeOptions options, std::function<double()> seconds)
      : sampler_(sampler), options_(std::move(options)), seconds_(std::move(seconds)) {}

  Outcome run() {
    for (size_t round = 1;; ++round) {
      options_.progress(fmt::format("{}: round {}", options_.id, round),
                        seconds_() / options_.budget);
      if (begin_anew()) continue;
      is_spent_ = seconds_() >= options_.budget;
      options_.known.is_last_look = is_spent_;
      Look look = judge(sampler_.samples_of(0), sampler_.samples_of(1), Method::paired,
                        options_.policy, options_.known);
      if (!plan(look)) continue;
      if (sharp_.empty() && plain_.empty()) return finished(std::move(look.outcome));
      overtime_rounds_ += is_spent_ ? 1 : 0;
      sampler_.add_sharp_round(sharp_);
      sampler_.add_plain_round(plain_);
    }
  }

 private:
  // Gives a round to those that have none under their pairing.
  bool begin_anew() {
    std::vector<PairedBenchmark*> fresh;
    for (PairedBenchmark& each : sampler_.benchmarks()) {
      if (each.round_count() == 0) fresh.push_back(&each);
    }
    sampler_.add_sharp_round(fresh);
    return !fresh.empty();
  }

  bool may_go_on() const { return overtime_rounds_ < kMostOvertimeRounds; }

  bool wants_a_round(const PairedBenchmark& each, const Change& row, const Look& look) const {
    const size_t rounds = each.round_count();
    if (options_.policy.fail_on != Level::layer && options_.policy.only_layer.empty())
      return look.wants_more && (!is_spent_ || look.outcome.doubt == Doubt::slowdown);
    const bool is_unclear = row.verdict == RowVerdict::unclear;
    const bool looks_slower = is_unclear && row.ratio > 1 + row.limit;
    if (is_spent_) return looks_slower && !options_.known.has_failed;
    if (rounds < std::max(kFewestPairedRounds, options_.fewest_rounds)) return true;
    if (is_unclear && !options_.known.has_failed) return true;
    const bool looks_faster =
        row.verdict != RowVerdict::faster && row.ratio * (1 + row.limit) < 1 && row.high < 1;
    return rounds < kMostSpareRounds && (looks_slower || looks_faster);
  }

  // Chooses the benchmarks of the next round. Returns false if the samples must be judged again.
  bool plan(const Look& look) {
    sharp_.clear();
    plain_.clear();
    checks_.clear();
    bool is_current = true;
    for (PairedBenchmark& each : sampler_.benchmarks()) {
      const auto row = std::ranges::find(look.outcome.diff.layers, each.shown_name, &Change::name);
      if (row == look.outcome.diff.layers.end()) continue;
      const bool goes_on = may_go_on() && wants_a_round(each, *row, look);
      const Agreement agreement = goes_on && each.round_count() < kFewestPairedRounds
                                      ? Agreement::agrees
                                      : check_plain(each, *row);
      const bool may_check =
          may_go_on() &&
          (!options_.known.has_failed || (!is_spent_ && each.plain[0].size() < kMostSpareRounds));
      // Plain rounds that still look slower when the time is up are not passed over.
      if (agreement == Agreement::contradicts ||
          (agreement == Agreement::looks_slower && !may_check && !each.plain[0].empty())) {
        each.let_plain_rounds_decide();
        is_current = false;
      } else if (agreement != Agreement::agrees && may_check) {
        plain_.push_back(&each);
      } else if (row->fails() && look.outcome.verdict == Verdict::regression &&
                 !options_.known.has_failed) {
        options_.known.has_failed = true;
        is_current = false;
      } else if (goes_on) {
        (each.do_plain_rounds_decide ? plain_ : sharp_).push_back(&each);
      }
    }
    return is_current;
  }

  Agreement check_plain(const PairedBenchmark& each, const Change& row) {
    if (each.do_plain_rounds_decide) return Agreement::agrees;
    const PlainCheck check = check_against_plain(
        row, row.fails(), each.first, each.plain[0], each.plain[1],
        risk_of_a_level(options_.policy) / static_cast<double>(sampler_.benchmarks().size()));
    if (each.pairing.threads == Threads::one && !each.pairing.on_all_cores)
      checks_.push_back(check.total);
    return check.agreement;
  }

  void note_pairings(Outcome& outcome) const {
    const auto note = [&](Reason::Kind kind,
                          const std::function<bool(const PairedBenchmark&)>& holds) {
      const std::vector<PairedBenchmark>& all = sampler_.benchmarks();
      if (const auto first = std::ranges::find_if(all, holds); first != all.end())
        outcome.evidence.pairing.push_back(
            {.kind = kind,
             .name = first->shown_name,
             .amount = static_cast<double>(std::ranges::count_if(all, holds))});
    };
    note(Reason::Kind::benchmarks_in_turns, [](const PairedBenchmark& each) {
      return each.pairing.overlap == Overlap::turns && !each.do_plain_rounds_decide;
    });
    note(Reason::Kind::benchmarks_on_one_thread, [](const PairedBenchmark& each) {
      return each.pairing.threads == Threads::one && !each.pairing.on_all_cores;
    });
    note(Reason::Kind::benchmarks_ran_alone, &PairedBenchmark::do_plain_rounds_decide);
    if (checks_.empty() || outcome.verdict == Verdict::regression) return;
    if (const Reason unchecked = unchecked_threads(std::ranges::max(checks_, {}, &Change::high)))
      outcome.not_checked.push_back(unchecked);
  }

  Outcome finished(Outcome outcome) const {
    outcome.id = options_.id;
    Evidence& evidence = outcome.evidence;
    evidence.seconds = seconds_();
    if (Reason& reason = outcome.reason; reason.kind == Reason::Kind::budget_spent)
      reason.other = fmt::format("{:.0f}", std::ceil(2 * reason.of * seconds_() / reason.amount));
    evidence.base = sampler_.samples_of(0);
    evidence.head = sampler_.samples_of(1);
    for (Samples* side : {&evidence.base, &evidence.head}) {
      for (Series& track : side->whole) track.resize(side->round_count());
      side->self = side->whole;
    }
    note_pairings(outcome);
    return outcome;
  }

  SuiteSampler& sampler_;
  JudgeOptions options_;
  std::function<double()> seconds_;
  bool is_spent_ = false;
  size_t overtime_rounds_ = 0;
  // Those of the next round.
  std::vector<PairedBenchmark*> sharp_;
  std::vector<PairedBenchmark*> plain_;
  // The plain times of those whose rounds have one thread.
  std::vector<Change> checks_;
};

}  // namespace

SuiteOutcome decide_benchmarks(const std::array<StartWorker, 2>& sides,
                               const Footprints& footprints, const PairingLimits& limits,
                               JudgeOptions options, const Host& host, double start) {
  if (footprints[0].samples.info.source != footprints[1].samples.info.source ||
      footprints[0].capabilities.runs_benchmarks != footprints[1].capabilities.runs_benchmarks)
    return {{.id = options.id,
             .reason = {Reason::Kind::one_side_benchmarks,
                        footprints[1].capabilities.runs_benchmarks ? "head" : "base"}}};
  PairingChoice choice = choose_pairing(footprints, limits);
  std::ranges::move(choice.gaps, std::back_inserter(options.known.gaps));
  std::ranges::move(choice.notes, std::back_inserter(options.known.notes));
  if (options.requests > 0) options.known.gaps.push_back({Reason::Kind::requests_unpaired});
  options.progress(options.id + ": running each benchmark plainly", 0);
  std::unique_ptr<SuiteSampler> sampler;
  const auto begin = [&] {
    sampler = std::make_unique<SuiteSampler>(sides, footprints, choice.pairing, options, host);
  };
  if (!can_meet(choice.pairing, begin)) {
    keep_apart(choice);
    begin();
  }
  std::ranges::copy(sampler->gaps(), std::back_inserter(options.known.gaps));
  Outcome outcome = SuiteDecision(*sampler, options, [&] { return host.clock() - start; }).run();
  // The others were judged first, so that a waiver of the error hides none of theirs.
  if (!sampler->fault().empty()) {
    if (outcome.verdict != Verdict::regression && outcome.doubt != Doubt::slowdown)
      fail("{}", sampler->fault());
    outcome.warnings.push_back(sampler->fault());
  }
  outcome.evidence.overlap = choice.pairing.overlap;
  std::ranges::copy(choice.reasons, std::back_inserter(outcome.evidence.pairing));
  return {std::move(outcome), std::move(sampler->benchmarks())};
}

}  // namespace bench
