#include "harness/gate/reference.hpp"

#include "harness/gate/checkout.hpp"
#include "harness/runtimes/runtimes.hpp"
#include "harness/sampling/own_files.hpp"
#include "harness/sampling/recording.hpp"
#include "harness/sampling/sampler.hpp"

namespace bench {

Reference open_reference(const Store& store, const Baseline& baseline, const WorkerSpec& head,
                         const JudgeOptions& options) {
  if (baseline.build.empty())
    fail("the baseline was made from traces, or outside a git repository.");
  Reference reference;
  TodaysValues values(head, options.timeout());
  if (baseline.checkout) {
    options.progress(options.id + ": setting up the baseline's commit", 0);
    reference.worker = checkout_worker(baseline, *baseline.checkout, head, values);
  } else {
    require_unchanged(baseline.used_files, property_text(head.request, "dir"));
    reference.substitute = substitute_for(store, baseline.build);
    const std::string digest = reference.substitute ? reference.substitute->digest : baseline.build;
    reference.hold = hold_build(store, digest);
    reference.worker = reference_worker(values.build(open_build(store, digest)), head);
    if (reference.substitute && reference.substitute->is_original) reference.substitute.reset();
  }
  reference.changed_values = values.changed();
  if (reference.worker.runtime->runs_in_folder) {
    CaseInfo recorded = baseline.side.info;
    // A program that was built again has its own warning, and only its data must be as it was.
    if (reference.substitute)
      std::erase_if(recorded.environment.build_ids, [](const auto& entry) {
        return entry.first == "program" || entry.first.find(".so") != std::string::npos;
      });
    reference.worker.recorded = std::make_shared<CaseInfo>(std::move(recorded));
  }
  return reference;
}

Samples time_reference_alone(const Store& store, const Baseline& baseline, const WorkerSpec& head,
                             const JudgeOptions& options) {
  constexpr int kRounds = 4;
  const Reference reference = open_reference(store, baseline, head, options);
  Sampler sampler({workers_of(reference.worker, options.timeout())});
  leaving_no_cache(reference.worker, options.timeout(), [&] {
    for (int round = 0; round < kRounds; ++round) {
      options.progress(options.id + ": checking the baseline's times", 1.0 * round / kRounds);
      sampler.add_round();
    }
  });
  return sampler.head();
}

}  // namespace bench
