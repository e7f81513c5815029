#include "harness/sampling/sampler.hpp"

#include <sched.h>
#include <sys/sysinfo.h>

#include "baselines/judge/evidence.hpp"
#include "baselines/judge/judge.hpp"
#include "baselines/judge/machine_speed.hpp"
#include "harness/runtimes/runtimes.hpp"
#include "harness/sampling/rounds.hpp"
#include "harness/system/clock.hpp"
#include "harness/system/controls.hpp"
#include "harness/system/core_latency.hpp"
#include "harness/system/provenance.hpp"

namespace bench {

bool is_threaded(const Samples& side) {
  return property_number(side.info.environment.facts, "threads") > 1;
}

Host this_host() {
  // The loops' memory is taken when they first run, which paired rounds never need.
  const auto time_controls = [controls = std::shared_ptr<Controls>()](Samples& side) mutable {
    if (!controls) controls = std::make_shared<Controls>();
    controls->measure_into(side);
    if (const auto time = is_threaded(side) ? measure_core_latency() : std::nullopt)
      side.controls[kCoreLatencyControl].push_back(*time);
  };
  return {[watch = Stopwatch()] { return watch.seconds() - seconds_lost_to_pauses(); },
          time_controls, std::random_device()()};
}

Sampler::Sampler(std::vector<StartWorker> workers, Host host)
    : workers_(std::move(workers)),
      host_(std::move(host)),
      start_(host_.clock()),
      random_(host_.seed),
      method_(workers_.size() == 1 ? Method::stored : Method::paired),
      sides_(workers_.size()) {}

void Sampler::add_round(bool is_long) {
  // A best time needs only one quiet core, so rounds try each. A pair shares one, since cores have
  // neighbours of their own.
  const int cpu = method_ == Method::stored
                      ? static_cast<int>(head().round_count()) % ::get_nprocs()
                      : ::sched_getcpu();
  const std::vector<WorkerRound> rounds = take_round(
      workers_,
      {.first_cpu = cpu, .is_long = is_long, .afresh = std::exchange(starts_afresh_, false)},
      random_);
  for (size_t at = 0; at < rounds.size(); ++at) {
    const std::vector<Case>& parts = rounds[at].result.cases;
    sides_[at][0].add(parts.at(0));
    is_forked_ = is_forked_ || rounds[at].capabilities.is_forked;
    if (parts.size() > 1 && parts[1].info.traits.is_device) sides_[at][1].add(parts[1]);
    if (method_ == Method::paired && !rounds[at].capabilities.takes_turns)
      method_ = Method::commands;
    if (method_ != Method::paired) host_.time_controls(sides_[at][0]);
  }
  head_build_ = rounds.back().build;
}

Outcome Sampler::sample_part(const Samples& base, const Samples& head,
                             const JudgeOptions& options) {
  const double start = seconds();
  InterimOutcome interim{.outcome = {}, .wants_more = true};
  bool spent = false;
  size_t fewest_rounds = options.fewest_rounds;
  size_t fresh_from = 0;
  for (size_t next_look = 1;
       (interim.wants_more || head.round_count() < fewest_rounds) && !spent;) {
    options.progress(fmt::format("{}: round {}", options.id, head.round_count() + 1),
                     (seconds() - start) / options.budget);
    // The usual limits need little more than the first round, in a few other processes.
    add_round(head.round_count() == 0 || head.round_count() >= kFewestPairedRounds ||
              fewest_rounds > 0 || options.policy.is_strict);
    spent = seconds() - start >= options.budget;
    if (head.round_count() < next_look && !spent) continue;
    interim = judge(base, head, method_, options.policy, fresh_from);
    if (method_ == Method::paired && fresh_from == 0 &&
        interim.outcome.verdict == Verdict::regression &&
        (is_forked_ || !interim.outcome.diff.outputs.fails)) {
      // Forks share their parent's luck, so other parents must confirm a suspect.
      starts_afresh_ = true;
      fresh_from = head.round_count();
      for (size_t round = 0; round < (is_forked_ ? kFewestPairedRounds : kConfirmingRounds);
           ++round)
        add_round();
      interim = judge(base, head, method_, options.policy, fresh_from);
    }
    // A look reads every sample, so a tiny network's many rounds get fewer of them.
    next_look = head.round_count() + 1 + (head.round_count() / 64);
  }
  Outcome result = std::move(interim.outcome);
  result.id = options.id;
  result.evidence.seconds = seconds() - start;
  result.evidence.base = base;
  result.evidence.head = head;
  stamp(result.evidence.head.info.environment);
  return result;
}

std::vector<Outcome> Sampler::sample_until_decided(const JudgeOptions& options,
                                                   const Samples* stored) {
  std::vector<Outcome> outcomes;
  outcomes.push_back(sample_part(stored != nullptr ? *stored : sides_[0][0], head(), options));
  const Samples& base = sides_[0][1];
  const Samples& device = sides_.back()[1];
  if (base.round_count() + device.round_count() == 0) return outcomes;
  if (stored != nullptr) {
    outcomes[0].withhold_pass({Reason::Kind::no_device_baseline});
    return outcomes;
  }
  JudgeOptions own = options;
  own.id = device_id(own.id);
  outcomes.push_back(base.round_count() == device.round_count()
                         ? sample_part(base, device, own)
                         : Outcome{.id = own.id, .reason = {Reason::Kind::device_in_some_runs}});
  return outcomes;
}

Outcome sample_paired(const WorkerSpec& base, const WorkerSpec& head, const JudgeOptions& options) {
  return Sampler({workers_of(base, options.timeout()), workers_of(head, options.timeout())})
      .sample_until_decided(options)
      .at(0);
}

Outcome sample_against(const Samples& base, const WorkerSpec& head, const JudgeOptions& options) {
  return Sampler({workers_of(head, options.timeout())}).sample_until_decided(options, &base).at(0);
}

}  // namespace bench
