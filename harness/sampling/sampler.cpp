#include "harness/sampling/sampler.hpp"

#include <sched.h>
#include <sys/sysinfo.h>

#include "baselines/judge/evidence.hpp"
#include "baselines/judge/judge.hpp"
#include "baselines/judge/machine_speed.hpp"
#include "baselines/judge/metric_changes.hpp"
#include "harness/sampling/rounds.hpp"
#include "harness/system/clock.hpp"
#include "harness/system/controls.hpp"
#include "harness/system/core_latency.hpp"
#include "harness/system/machine.hpp"
#include "harness/system/provenance.hpp"

namespace bench {

namespace {

constexpr size_t kMostOverrunRounds = 12;

Method method_of(const std::vector<WorkerRound>& rounds) {
  if (rounds.size() == 1) return Method::stored;
  const auto takes_turns = [](const WorkerRound& round) { return round.capabilities.takes_turns; };
  return std::ranges::all_of(rounds, takes_turns) ? Method::paired : Method::commands;
}

}  // namespace

bool is_threaded(const Samples& side) {
  return property_number(side.info.environment.facts, "threads") > 1;
}

Host this_host(const JudgeOptions& options) {
  // The loops' memory is taken when they first run, which paired rounds never need.
  const auto time_controls = [controls = std::shared_ptr<Controls>()](Samples& side) mutable {
    if (!controls) controls = std::make_shared<Controls>();
    controls->measure_into(side);
    if (const auto time = is_threaded(side) ? measure_core_latency() : std::nullopt)
      side.controls[kCoreLatencyControl].push_back(*time);
  };
  // Set-up that can fail is timed undisturbed.
  const bool times_setup = std::ranges::any_of(metrics(), [&](const Metric& metric) {
    return metric.name == kSetupMetric && chosen_limit(metric, options.policy);
  });
  return {[watch = Stopwatch()] { return watch.seconds() - seconds_lost_to_pauses(); },
          time_controls,
          std::random_device()(),
          {options.takes_turns ? Turns::own_time : Turns::shared_core,
           this_machine().cores > 1 && !options.takes_turns && !times_setup}};
}

Sampler::Sampler(std::vector<StartWorker> workers, Host host)
    : workers_(std::move(workers)),
      host_(std::move(host)),
      start_(host_.clock()),
      random_(host_.seed),
      sides_(workers_.size()) {
  // Pairs go on from round to round, and from a place of their own in each gate. A best time needs
  // the same requests each time.
  next_.first_request = workers_.size() == 1 ? 0 : host_.seed % 1'000'000;
}

void Sampler::add_round(bool is_long) {
  // A best time needs only one quiet core, so rounds try each. A pair shares one, since cores have
  // neighbours of their own.
  const int cpu = workers_.size() == 1 ? static_cast<int>(head().round_count()) % ::get_nprocs()
                                       : ::sched_getcpu();
  next_.first_cpu = cpu;
  next_.is_long = is_long;
  next_.run_together = host_.run_together;
  next_.pairing = &host_.pairing;
  const std::vector<WorkerRound> rounds = take_round(workers_, next_, random_);
  const Method method = method_of(rounds);
  if (head().round_count() == 0) method_ = method;
  if (method != method_)
    fail(
        "the command serves turns in some runs and not in others, so its times cannot be "
        "compared.");
  for (size_t at = 0; at < rounds.size(); ++at) {
    const std::vector<Case>& parts = rounds[at].result.cases;
    sides_[at][0].add(parts.at(0));
    is_forked_ = is_forked_ || rounds[at].capabilities.is_forked;
    if (parts.size() > 1 && parts[1].info.traits.is_device) sides_[at][1].add(parts[1]);

    if (method_ != Method::paired) host_.time_controls(sides_[at][0]);
  }
  head_build_ = rounds.back().build;
  if (method_ == Method::paired)
    next_.first_request = next_.first_request.value_or(0) + std::ssize(head().total.back().values);
  has_long_round_ = has_long_round_ || is_long || method_ != Method::paired ||
                    rounds[0].capabilities.is_timed_whole;
}

void Sampler::confirm(const InterimOutcome& interim, Circumstances& known) {
  for (const Suspect& suspect : interim.new_suspects)
    known.suspects[suspect] = head().round_count();
  for (size_t round = 0; round < known.confirming_rounds; ++round)
    add_round(interim.wants_long_rounds);
}

void Sampler::aim_next_rounds(const InterimOutcome& interim, const Circumstances& known,
                              bool has_failed, const JudgeOptions& options) {
  // A suspect that was dropped may come back, and must then find no forks among its fresh rounds.
  // Those who ask for rounds keep the ratio's error, which forks would understate.
  const bool is_proving = !has_failed && (interim.has_suspects || !known.suspects.empty());
  next_.afresh = is_proving || options.fewest_rounds > 0;
  if (head().round_count() >= kFewestPairedRounds && method_ == Method::paired) {
    next_.needs_total = interim.wants_total || !interim.wants_rows;
    next_.needs_rows = interim.wants_rows || !interim.wants_total;
  }
  // A failure only waits for further culprits, and a proof that leaves the forks out begins anew.
  size_t begin = has_failed || (is_proving && is_forked_) ? head().round_count() : 0;
  if (!has_failed) {
    for (const auto& [suspect, since] : known.suspects) begin = std::min(begin, since);
  }
  next_.earlier_rounds = head().round_count() - begin;
}

// The last of the fewest rounds is the long one, unless the case seems to fail without it.
bool Sampler::is_long_round_due(const InterimOutcome& interim) const {
  const std::optional<Change>& total = interim.outcome.diff.total;
  return interim.wants_long_rounds ||
         (!has_long_round_ && head().round_count() + 1 == kFewestPairedRounds && total &&
          total->ratio <= 1 + total->limit);
}

Outcome Sampler::sample_part(const Samples& base, const Samples& head, const JudgeOptions& options,
                             double start) {
  Circumstances known = options.known;
  known.confirming_rounds = kConfirmingRounds;
  InterimOutcome interim;
  bool has_failed = false;
  const auto is_spent = [&] { return seconds() - start >= options.budget; };
  for (size_t next_look = 1, overrun = 0;;) {
    known.is_last_look = is_spent();
    if (head.round_count() >= next_look || known.is_last_look) {
      // Once one slowdown is proven, the luck of forks can raise no false alarm.
      known.has_forks = is_forked_ && !has_failed;
      interim = judge(base, head, method_, options.policy, known);
      has_failed = has_failed || interim.outcome.verdict == Verdict::regression;
      aim_next_rounds(interim, known, has_failed, options);
      const bool may_confirm =
          interim.outcome.verdict != Verdict::regression || (interim.wants_more && !is_spent());
      if (!interim.new_suspects.empty() && may_confirm) {
        confirm(interim, known);
        continue;
      }
      // A budget never hides a slowdown, and no pass goes without its long round.
      if (interim.outcome.verdict == Verdict::pass && !has_long_round_) {
        add_round(true);
        continue;
      }
      const bool looks_slower = interim.outcome.verdict == Verdict::inconclusive &&
                                interim.outcome.doubt == Doubt::slowdown;
      if (known.is_last_look ? !looks_slower || ++overrun > kMostOverrunRounds
                             : !interim.wants_more && head.round_count() >= options.fewest_rounds)
        break;
      // A look reads every sample, so a tiny network's many rounds get fewer of them.
      next_look = head.round_count() + 1 + (head.round_count() / 64);
    }
    options.progress(fmt::format("{}: round {}", options.id, head.round_count() + 1),
                     (seconds() - start) / options.budget);
    add_round(is_long_round_due(interim));
  }
  Outcome result = std::move(interim.outcome);
  result.id = options.id;
  result.evidence.seconds = seconds() - start;
  // Small layers take about four times the fewest rounds to clear.
  if (Reason& reason = result.reason; reason.kind == Reason::Kind::budget_spent)
    reason.other =
        fmt::format("{:.0f}", std::ceil(4 * reason.of * result.evidence.seconds / reason.amount));
  result.evidence.shares_core =
      host_.pairing.turns == Turns::shared_core && method_ == Method::paired;
  result.evidence.base = base;
  result.evidence.head = head;
  stamp(result.evidence.head.info.environment);
  return result;
}

std::vector<Outcome> Sampler::sample_until_decided(const JudgeOptions& options,
                                                   const Samples* stored) {
  // The first round shows the method, and whether there is a device.
  options.progress(options.id + ": round 1", 0);
  if (head().round_count() == 0) add_round();
  const Samples& base_device = sides_[0][1];
  const Samples& device = sides_.back()[1];
  JudgeOptions own = options;
  next_.fewest_iterations = options.requests;
  if (options.requests > 0 && (method_ != Method::paired || head().info.traits.is_timed_whole))
    own.known.gaps.push_back({Reason::Kind::requests_unpaired});
  if (stored != nullptr && device.round_count() > 0)
    own.known.gaps.push_back({Reason::Kind::no_device_baseline});
  std::vector<Outcome> outcomes = {
      sample_part(stored != nullptr ? *stored : sides_[0][0], head(), own, 0)};
  if (stored != nullptr || base_device.round_count() + device.round_count() == 0) return outcomes;
  own.id = device_id(own.id);
  outcomes.push_back(base_device.round_count() == device.round_count()
                         ? sample_part(base_device, device, own, seconds())
                         : Outcome{.id = own.id, .reason = {Reason::Kind::device_in_some_runs}});
  return outcomes;
}

}  // namespace bench
