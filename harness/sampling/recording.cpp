#include "harness/sampling/recording.hpp"

#include "baselines/judge/judge.hpp"
#include "harness/runtimes/runtimes.hpp"
#include "harness/sampling/rehearsal.hpp"
#include "harness/system/provenance.hpp"
#include "reports/explanations.hpp"

namespace bench {

Recording record_rounds(Sampler sampler, const JudgeOptions& options) {
  constexpr double kFewestRounds = 4;
  // Several threads need all their cores quiet and well placed at once, which is rarer. A baseline
  // that missed such a moment would hide a slowdown.
  const auto usual_rounds = [&] { return is_threaded(sampler.head()) ? 48.0 : 16.0; };
  // A paired gate needs only the build, so its times are not worth a long wait for a quiet moment.
  const auto patience = [&] {
    const ReferenceBuild& build = sampler.head_build();
    return options.budget / (build.needs_checkout || !build.program.empty() ? 8 : 1);
  };
  double done = 0;
  Reason flaw;
  do {
    options.progress(fmt::format("{}: recording round {}", options.id, done + 1),
                     done / std::max(usual_rounds(), done + 1));
    sampler.add_round();
    done = static_cast<double>(sampler.head().round_count());
    flaw = done < kFewestRounds
               ? Reason{.kind = Reason::Kind::too_few_rounds, .amount = done, .of = kFewestRounds}
               : unfit_as_baseline(sampler.head());
  } while (done < usual_rounds() ? sampler.seconds() < options.budget
                                 : flaw && sampler.seconds() < patience());
  Recording recording{sampler.head(), sampler.head_build(), {}, flaw};
  stamp(recording.side.info.environment);
  return recording;
}

void leaving_no_cache(const WorkerSpec& worker, double timeout, const std::function<void()>& work) {
  // More than this is likely to be a download.
  constexpr uintmax_t kMostBytes = 100'000'000;
  if (!worker.runtime->runs_in_folder) return work();
  const auto trace = [&] {
    return rehearse(workers_of(worker, timeout), true, {}, this_host()).accesses;
  };
  Accesses first = trace();
  const Path top = top_of(property_text(worker.request, "dir"));
  std::erase_if(first.created,
                [&](const Path& path) { return is_inside(path, top) || !exists(path); });
  work();
  MadeFiles made;
  if (first.created.empty() || !made.set_aside(first, trace()) ||
      made.borrowed_bytes() > kMostBytes)
    return;
  try {
    trace();
    made.discard();
  } catch (const WorkerFailure&) {
    // It cannot make them again, so they are put back.
    return;
  }
}

Recording record_case(const WorkerSpec& worker, const JudgeOptions& options) {
  Recording recording;
  leaving_no_cache(worker, options.timeout(), [&] {
    recording = record_rounds(Sampler({workers_of(worker, options.timeout())}), options);
  });
  return recording;
}

Recording require_fit(Recording recording) {
  if (!recording.flaw) return recording;
  throw TooNoisy(fmt::format(
      "{}: too noisy to serve as a baseline after {} rounds. {} Nothing was stored. "
      "Stop other work on this machine, use fewer threads, or raise --budget.",
      recording.side.info.id, recording.side.round_count(), reason_text(recording.flaw)));
}

}  // namespace bench
