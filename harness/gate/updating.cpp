#include "harness/gate/updating.hpp"

#include "base/digest.hpp"
#include "baselines/judge/causes.hpp"
#include "baselines/judge/judge.hpp"
#include "harness/gate/checkout.hpp"
#include "harness/gate/gate.hpp"
#include "harness/gate/history.hpp"
#include "harness/runtimes/runtimes.hpp"
#include "harness/sampling/own_files.hpp"
#include "harness/sampling/recording.hpp"
#include "harness/system/interruption.hpp"
#include "harness/system/program.hpp"
#include "harness/system/provenance.hpp"
#include "reports/explanations.hpp"
#include "reports/headline.hpp"

namespace bench {
namespace {

constexpr const char* kFirst = "The first baseline.";

bool needs_reason(const Outcome& change) {
  const auto looks_slower = [](const Change& row) {
    return row.verdict == RowVerdict::unclear && row.ratio > 1 + row.limit;
  };
  const Diff& found = change.diff;
  return change.verdict == Verdict::regression || (found.total && looks_slower(*found.total)) ||
         std::ranges::any_of(found.layers, looks_slower);
}

// A gain in one row counts only if the total did not lose, or else small losses would be taken in
// with it.
bool has_gained(const Diff& found) {
  const auto is_faster = [](const Change& row) { return row.verdict == RowVerdict::faster; };
  return found.total && found.total->ratio < 1 &&
         (is_faster(*found.total) || std::ranges::any_of(found.ops, is_faster) ||
          std::ranges::any_of(found.layers, is_faster));
}

// Returns the change in a sentence, for the log.
std::string review(const Updater& updater, const Outcome& change) {
  updater.show_change(change);
  if ((updater.is_unattended ? change.verdict == Verdict::regression : needs_reason(change)) &&
      updater.reason.find_first_not_of(' ') == std::string::npos) {
    fail(
        "the new times are slower, or may be, so the baseline stays as it was. To accept them, say "
        "why with "
        "--reason TEXT.");
  }
  return headline(change);
}

// Returns the digest of the reference build, if there is one.
std::string store_recording(const Updater& updater, const Recording& recording,
                            const std::string& summary, const std::vector<Waiver>& waivers = {},
                            const Job* job = nullptr) {
  LogEntry entry{LogAction::update, utc_now(), current_commit(), updater.reason, summary};
  for (const Waiver& waiver : waivers) {
    entry.waivers.push_back(waiver_key(waiver));
    entry.reason += (entry.reason.empty() ? "" : " ") + waiver_key(waiver);
  }
  if (entry.reason.empty() && updater.is_unattended && summary != kFirst)
    entry.reason = "A gate found it faster, and that gain is kept.";
  std::ranges::for_each(recording.side.info.warnings, updater.warn);
  const Store::Lock lock = updater.store.lock();
  Baseline baseline{recording.side};
  if (recording.checkout) {
    baseline.checkout = recording.checkout;
    baseline.build = digest_of_text(recording.checkout->name() + entry.date);
  } else if (recording.build && !recording.build->program.empty()) {
    baseline.build = keep_build(updater.store, lock, *recording.build);
    if (job != nullptr && runtime_of(job->spec).runs_in_folder) {
      const WorkerSpec head = current_worker(job->spec);
      TodaysValues values(head, job->options.timeout(), recording.build);
      baseline.used_files = files_not_kept(
          reference_worker(values.build(open_build(updater.store, baseline.build)), head),
          job->spec.text("dir"), job->options.timeout());
    }
  }
  if (recording.flaw) {
    baseline.unfit = reason_text(recording.flaw);
    updater.warn(fmt::format(
        "{}: the times are too noisy to be compared with. {} Gates will take turns with the "
        "reference build, and give no pass without it.",
        recording.side.info.id, baseline.unfit));
  }
  updater.show_stored(recording.side, updater.store.save(lock, baseline, entry));
  return baseline.build;
}

}  // namespace

void Updater::from_files(const std::vector<Samples>& sides,
                         const std::vector<Samples>& as_stored) const {
  // No part is stored unless all are accepted.
  std::map<std::string, std::string> summaries;
  for (const Samples& side : as_stored) {
    if (auto old = Store::load(store.path_of(side.info.id, side.info.environment)))
      summaries[side.info.id] = review(*this, judge_files(std::move(old->side), side, {}));
  }
  for (const Samples& side : sides) {
    if (const Reason flaw = unfit_as_baseline(side)) {
      warn(fmt::format("{}: a gate may reach no verdict. {} Give {} runs.", side.info.id,
                       reason_text(flaw),
                       side.round_count() < 5 ? "five or more" : "more, or quieter,"));
    }
    store_recording(*this, {side}, summaries.try_emplace(side.info.id, kFirst).first->second);
  }
}

void Updater::by_measuring(const Job& job) const {
  const WorkerSpec worker = current_worker(job.spec);
  const std::string& id = job.options.id;
  const bool has_history = std::filesystem::exists(store.history_of(id));
  std::string summary = kFirst;
  Outcome change;
  if (!baselines_for(store, id, machine_environment()).empty()) {
    JudgeOptions options = job.options;
    if (has_history) options.fewest_rounds = kLinkRounds;
    change = gate_case(store, worker, std::nullopt, options);
    // Another kind of machine's numbers say nothing, but its reference build does.
    if (!change.evidence.reference_build.empty() ||
        std::filesystem::exists(store.path_of(id, machine_environment()))) {
      summary = review(*this, change);
    } else {
      summary =
          "The first on this kind of machine. It was not compared with the others, for lack of a "
          "usable reference build.";
      warn(id + ": " + summary);
    }
  }
  std::vector<Waiver> used = job.options.policy.waivers;
  std::erase_if(used, [&](const Waiver& waiver) {
    return std::ranges::count(change.diff.waivers, waiver.reason) == 0;
  });
  Recording recording = record_case(worker, job.options);
  if (recording.build && recording.build->needs_checkout)
    recording.checkout = checkout_for(job.spec, warn);
  const bool has_reference =
      recording.checkout || (recording.build && !recording.build->program.empty());
  if (!has_reference || (!is_unattended && recording.flaw.kind == Reason::Kind::too_few_rounds))
    recording = require_fit(std::move(recording));
  const std::string build = store_recording(*this, recording, summary, used, &job);
  if (has_history) record_link(store, change, build);
}

bool is_update_due(const Store& store, const Comparison& gate, const std::string& id) {
  const auto judged = std::ranges::find(gate.cases, id, &Outcome::id);
  if (judged == gate.cases.end() || !judged->diff.total) return store.files_of(id).empty();
  return judged->verdict == Verdict::pass &&
         (!judged->diff.waivers.empty() || has_gained(judged->diff) || store.files_of(id).empty());
}

void note_first_baselines(const Store& store, Comparison& gate) {
  for (Outcome& each : gate.cases) {
    if (each.reason.kind == Reason::Kind::no_baseline && !store.files_of(each.id).empty()) {
      each.reason = {Reason::Kind::first_baseline};
      each.accept.clear();
    }
  }
}

void refine_baseline(const Store& store, Outcome& gate,
                     const std::function<Samples(const Baseline&)>& time_alone) {
  constexpr double kLeastGain = 1.03;
  Samples fresh = gate.evidence.method == Method::paired ? gate.evidence.base : gate.evidence.head;
  const auto gain_over = [&](const Baseline& baseline) {
    const Samples& stored = baseline.side;
    const bool is_same =
        fresh.round_count() > 1 && describe_differences(stored.info, fresh.info).empty() &&
        std::ranges::equal(stored.info.rows, fresh.info.rows, {}, &Row::name, &Row::name);
    // The second-best round, since the best may be luck.
    return is_same ? best_time(total_parts(stored)) / best_time(total_parts(fresh), 1) : 0;
  };
  const Path path = store.path_of(gate.id, machine_environment());
  try {
    const std::optional<Baseline> recorded = Store::load(path);
    if (!recorded || gain_over(*recorded) < kLeastGain) return;
    // Paired times are only a hint. Work that goes by the clock has less own time the longer it
    // waits for a core, and one such iteration would stand as the best for good.
    if (gate.evidence.method == Method::paired) fresh = time_alone(*recorded);
    if (gain_over(*recorded) < kLeastGain) return;
    store.amend(store.lock(), path, [&](Baseline& baseline) {
      const double gain = gain_over(baseline);
      if (gain < kLeastGain) return false;
      baseline.side.append(fresh);
      if (!unfit_as_baseline(baseline.side)) baseline.unfit.clear();
      baseline.log.push_back(
          {LogAction::refine, utc_now(), current_commit(), "",
           fmt::format(
               "The same build ran {:.0f}% faster than recorded, so those rounds were added.",
               100 * (1 - (1 / gain)))});
      gate.warnings.push_back("the baseline was recorded while the machine was slow. " +
                              baseline.log.back().summary);
      return true;
    });
  } catch (const Interrupted&) {
    throw;
  } catch (const Error& error) {
    gate.warnings.push_back(
        fmt::format("the baseline's times could not be improved: {}", error.what()));
  }
}

}  // namespace bench
