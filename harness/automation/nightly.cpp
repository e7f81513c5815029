#include "harness/automation/nightly.hpp"

#include <fmt/ranges.h>
#include <set>

#include "harness/automation/data_branch.hpp"
#include "harness/automation/shard_files.hpp"
#include "harness/gate/updating.hpp"
#include "harness/system/interruption.hpp"
#include "harness/system/provenance.hpp"
#include "harness/system/worktree.hpp"

#include "base/mask.hpp"
#include "base/parsing.hpp"
#include "harness/gate/jobs.hpp"
#include "reports/baseline_document.hpp"
#include "reports/wording.hpp"

namespace bench {
namespace {

// The part of a night that measures. Each step is run by the checkout's own bench, which may have
// networks and kernels that this one lacks.
class NightSteps {
 public:
  NightSteps(const Project& project, const Store& store,
             const std::vector<std::string>& shard_flags = {})
      : project_(project),
        flags_(joined({"--store", absolute(store.root())}, shard_flags)),
        cases_(joined(project.case_flags("."), flags_)) {
    if (!project.is_built) project.build_in(".");
    program_ = project.program_in(".", ".");
  }

  // Cases without a verdict are left to the caller. A regression is in `verdict` before anything
  // else can go wrong.
  void gate(const ReportFolder& reports, bool records, Verdict& verdict) const {
    restore_lost_builds();
    std::vector<std::string> flags = joined(joined(cases_, reports.flags()), project_.judge_flags);
    if (records) flags.emplace_back("--record");
    // Its report would call a first night a lack of baselines.
    const Capture unused;
    const Verdict ended = project_.run(joined({program_, "gate"}, flags), {}, unused.descriptor());
    verdict = ended == Verdict::inconclusive ? Verdict::pass : ended;
    if (!exists(reports.comparison()))
      fail("'{} gate' ended without a result, so there is no report. The log above says why.",
           program_.string());
    if (!records) return;

    const Verdict updated = project_.run(
        joined({program_, "baseline", "update", "--after", reports.comparison()}, cases_));
    if (updated != Verdict::pass && updated != Verdict::inconclusive)
      verdict = std::max(verdict, Verdict::error);
  }

 private:
  void restore_lost_builds() const {
    const Capture listed;
    project_.run(joined({program_, "baseline", "restore", "--list"}, cases_), {},
                 listed.descriptor());
    for (const std::string& commit : split(read_file(listed.path()), '\n')) {
      if (!is_hash(commit)) continue;
      project_.note(
          fmt::format("The reference build of {} is not in the cache; rebuilding it.", commit));
      try {
        restore(commit);
      } catch (const Interrupted&) {
        throw;
      } catch (const Error& error) {
        project_.note(fmt::format(
            "warning: could not rebuild {}, so the gate falls back to stored numbers: {}", commit,
            error.what()));
      }
    }
  }

  void restore(const std::string& commit) const {
    const Worktree checkout(Git(), "restore");
    checkout.renew(commit);
    const Path folder = checkout.top() / Git().prefix();
    project_.build_in(folder);
    if (project_.run(joined({project_.program_in(folder, "."), "baseline", "restore"},
                            joined(project_.case_flags(folder), flags_)),
                     folder) != Verdict::pass)
      fail("`bench baseline restore` failed there.");
  }

  const Project& project_;
  std::vector<std::string> flags_;
  std::vector<std::string> cases_;
  Path program_;
};

// Returns the comparison with the first baselines noted.
Comparison show_night(const NightOptions& options, const Store& store, Comparison comparison) {
  if (!options.is_read_only) note_first_baselines(store, comparison);
  options.show(comparison);
  for (const Outcome& each : comparison.cases) {
    if (each.verdict != Verdict::inconclusive || each.reason.kind == Reason::Kind::first_baseline)
      continue;
    const bool needs_writer = options.is_read_only && each.reason.kind == Reason::Kind::no_baseline;
    options.project.note(fmt::format(
        "warning: {} has no verdict.{}", each.id,
        needs_writer ? " A nightly run without --read-only records its baseline." : ""));
  }
  return comparison;
}

// Of a night that has been shown. A case that got its first baseline could do no better.
Verdict night_verdict(const NightOptions& options, Comparison night) {
  const size_t firsts = std::erase_if(night.cases, [](const Outcome& each) {
    return each.reason.kind == Reason::Kind::first_baseline;
  });
  return firsts > 0 && night.cases.empty() ? Verdict::pass : night.verdict(options.tolerated);
}

// The store of one night, and the steps that follow the measuring.
class NightStore {
 public:
  NightStore(const NightOptions& options, const ReportFolder& reports)
      : options_(options), reports_(reports) {
    if (!options.data_branch.empty())
      branch_.emplace(Git(), options.data_branch, options.store.root());
    options.store.lock();  // Cleans it, so that this job is the one to say so.
    before_ = reference_builds();
  }

  Verdict finish(const Comparison& comparison, const Path& program) const {
    const Store& store = options_.store;
    const Comparison night = show_night(options_, store, comparison);
    reports_.write(night);
    const auto stored = std::ranges::count_if(reference_builds(), [&](const auto& entry) {
      return !before_.contains(entry.first) || before_.at(entry.first) != entry.second;
    });
    if (stored > 0)
      reports_.add_to_summary(
          fmt::format("This job stored the baselines that were due ({}).", stored), false);

    if (store.cleaning()) reports_.add_to_summary(cleaning_text(store.cleaning()), false);
    note_unused_baselines(comparison);
    const Verdict history = check_history(comparison, program);
    const Store::Lock lock = store.lock();
    for (const std::string& file :
         branch_ ? branch_->push("Record " + current_commit()) : std::vector<std::string>())
      reports_.add_to_summary(
          fmt::format("Another job changed '{}' meanwhile, and its version was kept.", file),
          false);
    // Only now, since the branch needs the old builds for as long as the push has not succeeded.
    store.prune(lock);
    return std::max(history, night_verdict(options_, night));
  }

 private:
  // A case that was renamed starts anew, and whatever slowdown came with that goes unseen.
  void note_unused_baselines(const Comparison& comparison) const {
    const auto had_none = [](const Outcome& each) {
      return each.reason.kind == Reason::Kind::no_baseline;
    };
    if (std::ranges::none_of(comparison.cases, had_none)) return;
    std::set<Path> unused;
    for (const Path& file : options_.store.files()) unused.insert(file.parent_path().filename());
    for (const std::string& id : case_ids(read_suite(options_.project.suite), {}))
      unused.erase(options_.store.history_of(id).filename());
    if (unused.empty()) return;
    const std::string text = fmt::format(
        "Not checked: the suite has no case for the baselines of {}. If such a case was renamed, "
        "its new baseline was not compared with the old one. Give it its old \"name\" to keep "
        "that.",
        fmt::join(std::vector<std::string>(unused.begin(), unused.end()), "; "));
    options_.project.note(text);
    reports_.add_to_summary(text, false);
  }

  Verdict check_history(const Comparison& comparison, const Path& program) const {
    const Store& store = options_.store;
    const Capture printed;
    const Verdict verdict =
        options_.project.run(joined({program, "history", "--store", store.root(), "--check",
                                     "--undecided", "3", "--html", reports_.history()},
                                    options_.project.suite_flags()),
                             {}, printed.descriptor());
    if (verdict != Verdict::pass) {
      for (const std::string& line : split(read_file(printed.path()), '\n'))
        options_.project.note(line);
      reports_.add_to_summary(history_failure(verdict), true);
    }
    const auto has_no_pin = [&](const Outcome& each) {
      return each.diff.total && !exists(store.pin_of(each.id));
    };
    if (const auto count = std::ranges::count_if(comparison.cases, has_no_pin); count > 0)
      reports_.add_to_summary(fmt::format("Drift was not checked for {} without a pinned build. To "
                                          "pin one, run: bench baseline pin",
                                          counted(static_cast<size_t>(count), "case")),
                              false);
    return verdict;
  }

  static const char* history_failure(Verdict verdict) {
    if (verdict == Verdict::regression)
      return "A case has drifted from its pinned build by more than its limit; history.html shows "
             "where. Fix it, or accept it with `bench baseline pin`.";
    if (verdict == Verdict::inconclusive)
      return "A case has had no verdict, or no check of its drift, for three nights in a row. "
             "Raise its budget in the suite, or use a quieter runner.";
    return "The history could not be read. The job's log says why.";
  }

  // By the file of each baseline: what changes when it is replaced, and not when it is refined.
  Strings reference_builds() const {
    Strings builds;
    for (const Path& file : options_.store.files()) {
      try {
        const Baseline baseline = Store::load(file).value_or(Baseline());
        builds[file] = baseline.build + baseline.previous;
      } catch (const Error&) {
        builds[file] = "";  // The gate names a damaged file.
      }
    }
    return builds;
  }

  const NightOptions& options_;
  const ReportFolder& reports_;
  std::optional<DataBranch> branch_;
  Strings before_;
};

StoreCopy private_store(const NightOptions& options) {
  return StoreCopy(options.store, [&](const Path& folder) {
    if (options.data_branch.empty()) return;
    if (const Path synced = options.store.root() / kSyncedFile; exists(synced))
      copy_file(synced, folder / kSyncedFile);
    const DataBranch fetched(Git(), options.data_branch, folder);
  });
}

// The commands in its reports must not name the copy of the store, which is about to go. Only a
// night can fetch a store from its branch.
Verdict report_private_night(const NightOptions& options, const Store& copy,
                             const ReportFolder& reports) {
  Comparison night = reports.read();
  name_store(night, copy.root(), absolute(options.store.root()));
  for (Outcome& each : night.cases) {
    if (options.data_branch.empty()) continue;
    each.accept.clear();
    if (each.reproduce.empty()) continue;
    each.reproduce = the_mask()->pasteable(
        shell_line(joined({options.project.fallback, "nightly", "--read-only", "--no-build",
                           "--exe", options.project.exe, "--data-branch", options.data_branch},
                          options.project.case_flags("."))));
  }
  reports.write(night);
  return night_verdict(options, show_night(options, copy, night));
}

constexpr const char* kReadOnlyNote = "This run only judged. It recorded nothing in the store.";

}  // namespace

Verdict run_night(const NightOptions& options) {
  const ReportFolder reports(options.out);
  return reports.catching_errors(options.project.note, [&](Verdict& verdict) {
    if (options.is_read_only) {
      const StoreCopy copy = private_store(options);
      NightSteps(options.project, copy.store()).gate(reports, false, verdict);
      verdict = std::max(verdict, report_private_night(options, copy.store(), reports));
      reports.add_to_summary(kReadOnlyNote, false);
      return;
    }
    const NightStore store(options, reports);
    NightSteps(options.project, options.store).gate(reports, true, verdict);
    verdict = std::max(verdict, store.finish(reports.read(), options.project.program_in(".", ".")));
  });
}

Verdict run_night_shard(const NightOptions& options, const Shard& shard) {
  const Path folder = shard_folder(options.out, shard);
  remove_all(folder);
  const ReportFolder reports(folder);
  return reports.catching_errors(options.project.note, [&](Verdict& verdict) {
    const StoreCopy copy = private_store(options);
    NightSteps(options.project, copy.store(),
               {"--shard", fmt::format("{}/{}", shard.index, shard.count)})
        .gate(reports, !options.is_read_only, verdict);
    verdict = std::max(verdict, report_private_night(options, copy.store(), reports));
    save_shard(reports, copy, options.store, verdict);
  });
}

Verdict merge_night(const NightOptions& options) {
  const ReportFolder reports(options.out);
  return reports.catching_errors(options.project.note, [&](Verdict& verdict) {
    const SavedShards shards(options.out);
    verdict = shards.verdict();
    reports.write(shards.comparison());
    if (options.is_read_only) {
      verdict = std::max(
          verdict, night_verdict(options, show_night(options, options.store, shards.comparison())));
      reports.add_to_summary(kReadOnlyNote, false);
    } else {
      const NightStore store(options, reports);
      const std::vector<std::string> faults = shards.record_in(options.store, options.project.note);
      verdict = std::max(verdict, store.finish(shards.comparison(), options.project.fallback));
      if (!faults.empty()) fail("{}", fmt::join(faults, " "));
    }
    options.project.note("The reports are in " + reports.path().string() + ".");
    shards.discard();
  });
}

}  // namespace bench
