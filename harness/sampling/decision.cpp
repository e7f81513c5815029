#include "harness/sampling/decision.hpp"

#include <cmath>

#include "base/error.hpp"
#include "baselines/judge/row_thresholds.hpp"
#include "harness/runtimes/worker_spec.hpp"
#include "harness/sampling/plan.hpp"
#include "harness/system/interruption.hpp"

namespace bench {
namespace {

// Looks at one part of a case after each round, and carries out what the planner says.
class Decision {
 public:
  // `spent` is the part of the budget that has gone before.
  Decision(Sampler& sampler, const JudgeOptions& options, const Goal& goal, double spent)
      : sampler_(sampler), options_(options), goal_(goal), origin_(sampler.seconds() - spent) {}

  // The plain sampler takes the other's place if it contradicts it.
  void hold_to_plain(Sampler& plain, PlainTimes rehearsal) {
    plain_ = &plain;
    rehearsal_ = std::move(rehearsal);
  }

  // The sampler must have a round. Without `stored`, the base is its own.
  Outcome run(Part part, const Samples* stored = nullptr) {
    part_ = part;
    stored_ = stored;
    while (true) {
      Look look = judge_now();
      const Agreement agreement = check_plain(look);
      const NextRound next = next_round(goal_, state_, look, agreement);
      // Plain rounds that still look slower when the time is up are not passed over.
      if (agreement == Agreement::contradicts ||
          (agreement == Agreement::looks_slower && next.kind == RoundKind::none &&
           plain_->head().round_count() > 0)) {
        sampler_ = std::move(*std::exchange(plain_, nullptr));
        failure_.reset();
        continue;
      }
      // The verdict is frozen before further culprits are sought.
      if (look.outcome.verdict == Verdict::regression && agreement == Agreement::agrees) {
        failure_ = finished(look.outcome);
      } else if (failure_) {
        return *failure_;
      }
      if (next.kind == RoundKind::none) return finished(std::move(look.outcome));
      try {
        take(next);
      } catch (const Interrupted&) {
        throw;
      } catch (const Error& error) {
        if (!failure_) throw;
        failure_->warnings.push_back(
            fmt::format("the search for culprits ended: {}", error.what()));
        return *failure_;
      }
    }
  }

 private:
  const Samples& base() const { return stored_ != nullptr ? *stored_ : sampler_.base(part_); }
  const Samples& head() const { return sampler_.head(part_); }
  double seconds() const { return sampler_.seconds() - origin_; }

  Look judge_now() {
    state_.seconds = seconds();
    state_.rounds = head().round_count();
    state_.parallel_rounds = sampler_.pairing().parallel_rounds;
    Circumstances known = options_.known;
    known.is_last_look = state_.seconds >= goal_.budget;
    known.has_failed = failure_.has_value();
    known.may_lose_cores = goal_.has_fixed_work && sampler_.pairing().on_all_cores;
    return judge(base(), head(), stored_ != nullptr ? Method::stored : Method::paired,
                 options_.policy, known);
  }

  Agreement check_plain(Look& look) {
    if (plain_ != nullptr && look.outcome.diff.total && !failure_)
      check_ = check_against_plain(
          *look.outcome.diff.total, look.outcome.verdict == Verdict::regression, rehearsal_,
          plain_->base().total, plain_->head().total, risk_of_a_level(options_.policy));
    if (!check_) return Agreement::agrees;
    look.outcome.diff.plain = check_->total;
    return plain_ != nullptr ? check_->agreement : Agreement::agrees;
  }

  void take(const NextRound& next) {
    // A look reads every sample, so a tiny network's many rounds get fewer of them.
    for (size_t left = 1 + (state_.rounds / 64); left > 0; --left) {
      options_.progress(fmt::format("{}: round {}", options_.id, head().round_count() + 1),
                        seconds() / goal_.budget);
      state_.overtime_rounds += seconds() >= goal_.budget ? 1 : 0;
      (next.kind == RoundKind::plain ? *plain_ : sampler_).add_round(next.length);
      if (seconds() >= goal_.budget || next.kind == RoundKind::plain) break;
    }
    if (head().round_count() < state_.rounds) state_.has_long_round = false;
    state_.has_long_round |= next.length.long_calls > 0;
  }

  Outcome finished(Outcome outcome) const {
    outcome.id = options_.id;
    outcome.evidence.seconds = seconds();
    // Small layers take about four times the fewest rounds to clear.
    if (Reason& reason = outcome.reason; reason.kind == Reason::Kind::budget_spent)
      reason.other = fmt::format("{:.0f}", std::ceil(4 * reason.of * seconds() / reason.amount));
    outcome.evidence.overlap = sampler_.pairing().overlap;
    outcome.evidence.base = base();
    outcome.evidence.head = head();
    if (check_ && plain_ == nullptr)
      outcome.evidence.pairing = {{Reason::Kind::plain_rounds_decide}};
    return outcome;
  }

  Sampler& sampler_;
  const JudgeOptions& options_;
  Goal goal_;
  double origin_;
  Part part_ = Part::host;
  const Samples* stored_ = nullptr;
  GateState state_;
  Sampler* plain_ = nullptr;
  PlainTimes rehearsal_;
  std::optional<PlainCheck> check_;
  std::optional<Outcome> failure_;
};

}  // namespace

bool can_meet(const Pairing& pairing, const std::function<void()>& first_round) {
  try {
    first_round();
    return true;
  } catch (const WorkerFailure& failure) {
    if (failure.has_hung || pairing.overlap == Overlap::apart) throw;
    try {
      first_round();
    } catch (const WorkerFailure&) {
      return false;
    }
    throw;
  }
}

void keep_apart(PairingChoice& choice) {
  choice.reasons.push_back({Reason::Kind::sides_collide});
  choice.pairing.overlap = Overlap::apart;
  choice.pairing.starts_together = false;
  choice.pairing.parallel_rounds = 1;
}

Reason unchecked_threads(const Change& plain) {
  constexpr double kMostOverLimit = 1.1;
  if (plain.high <= kMostOverLimit * (1 + plain.limit)) return {};
  return {.kind = Reason::Kind::threads_unchecked, .amount = 100 * (plain.high - 1)};
}

PairedOutcomes decide_paired(const std::array<StartWorker, 2>& sides, const Footprints& footprints,
                             const PairingLimits& limits, const JudgeOptions& given,
                             const Host& host, double start) {
  JudgeOptions options = given;
  PairingChoice choice = choose_pairing(footprints, limits);
  std::ranges::move(choice.gaps, std::back_inserter(options.known.gaps));
  std::ranges::move(choice.notes, std::back_inserter(options.known.notes));
  const Capabilities& can = footprints[1].capabilities;
  if (options.requests > 0 && (!can.takes_turns || can.is_timed_whole))
    options.known.gaps.push_back({Reason::Kind::requests_unpaired});
  RoundPlan plan{.pairing = choice.pairing, .rehearsed = {}};
  for (const Footprint& side : footprints)
    plan.rehearsed.add(side.capabilities, std::llround(side.samples.total.at(0).median));
  Sampler sampler({sides[0], sides[1]}, host, plan);
  const Goal goal = goal_of(footprints, options);
  options.progress(options.id + ": round 1", 0);
  if (!can_meet(plan.pairing, [&] { sampler.add_round(first_round(goal).length); })) {
    keep_apart(choice);
    plan.pairing = choice.pairing;
    sampler = Sampler({sides[0], sides[1]}, host, plan);
    sampler.add_round(first_round(goal).length);
  }
  plan.pairing = kPlainPairing;
  Sampler plain({sides[0], sides[1]}, host, plan);

  Decision decision(sampler, options, goal, host.clock() - start);
  if (can.takes_turns && footprints[0].capabilities.takes_turns)
    decision.hold_to_plain(plain, plain_times_of(footprints));
  PairedOutcomes outcomes{{decision.run(Part::host)}, plan};
  outcomes.plan.pairing = sampler.pairing();
  Evidence& evidence = outcomes.parts[0].evidence;
  evidence.iterations += std::ssize(footprints[1].times());
  if (!can.is_timed_whole)
    evidence.longest_round = std::max(evidence.longest_round, std::ssize(footprints[1].times()));
  for (const Reason& reason : choice.reasons) {
    const bool is_undone =
        reason.kind == Reason::Kind::one_thread && sampler.pairing().on_all_cores;
    evidence.pairing.push_back(is_undone ? Reason{Reason::Kind::sides_have_helpers} : reason);
  }
  evidence.is_on_one_thread =
      sampler.pairing().threads == Threads::one && !sampler.pairing().on_all_cores;
  if (Outcome& own = outcomes.parts[0];
      evidence.is_on_one_thread && own.verdict != Verdict::regression && own.diff.plain) {
    if (const Reason unchecked = unchecked_threads(*own.diff.plain))
      own.not_checked.push_back(unchecked);
  }

  const size_t device_rounds = sampler.head(Part::device).round_count();
  if (sampler.base(Part::device).round_count() + device_rounds == 0) return outcomes;
  options.id = device_id(options.id);
  outcomes.parts.push_back(
      sampler.base(Part::device).round_count() == device_rounds
          ? Decision(sampler, options, goal, 0).run(Part::device)
          : Outcome{.id = options.id, .reason = {Reason::Kind::device_in_some_runs}});
  return outcomes;
}

Outcome decide_stored(const Samples& base, Sampler head, JudgeOptions options) {
  if (head.head().round_count() == 0) head.add_round();
  if (options.requests > 0) options.known.gaps.push_back({Reason::Kind::requests_unpaired});
  if (head.head(Part::device).round_count() > 0)
    options.known.gaps.push_back({Reason::Kind::no_device_baseline});
  const Goal goal{.budget = options.budget, .fewest_rounds = options.fewest_rounds};
  return Decision(head, options, goal, head.seconds()).run(Part::host, &base);
}

}  // namespace bench
