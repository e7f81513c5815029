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
  } while ((done < usual_rounds() || flaw) && sampler.seconds() < options.budget);
  Recording recording{sampler.head(), sampler.head_build(), {}, flaw};
  stamp(recording.side.info.environment);
  return recording;
}

Recording record_case(const WorkerSpec& worker, const JudgeOptions& options) {
  const auto workers = [&] { return workers_of(worker, options.timeout()); };
  const auto trace = [&] { return rehearse(workers(), true, {}, this_host()).accesses; };
  if (!worker.runtime->runs_in_folder) return record_rounds(Sampler({workers()}), options);
  Accesses first = trace();
  const Path top = top_of(property_text(worker.request, "dir"));
  std::erase_if(first.created,
                [&](const Path& path) { return is_inside(path, top) || !exists(path); });
  Recording recording = record_rounds(Sampler({workers()}), options);
  if (MadeFiles made; !first.created.empty() && made.set_aside(first, trace())) made.discard();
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
