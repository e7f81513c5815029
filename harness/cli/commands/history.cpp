#include "harness/gate/history.hpp"
#include "base/parsing.hpp"
#include "baselines/history/archive.hpp"
#include "harness/cli/cases.hpp"
#include "harness/cli/outputs.hpp"
#include "harness/system/git.hpp"
#include "harness/system/provenance.hpp"
#include "reports/history_document.hpp"
#include "reports/wording.hpp"

namespace bench {
namespace {

std::vector<Trend> read_trends(const Invocation& call, const Store& store,
                               std::vector<std::string>& faults) {
  std::vector<Path> folders;
  for (const std::string& id : named_ids(call.args)) folders.push_back(store.history_of(id));
  if (folders.empty() && !call.args.has("shard")) folders = history_folders(store);
  std::vector<Trend> trends;
  for (const Path& folder : folders) {
    if (std::optional<Trend> trend = trend_in(store, folder, faults))
      trends.push_back(std::move(*trend));
  }
  return trends;
}

// For the records of earlier releases, which do not say.
std::string guessed_flags(const Invocation& call, const std::string& id) {
  const std::vector<std::string> parts = split(id, ',');
  if (call.args.has("suite") || parts.empty() ||
      std::ranges::count(names_of(call.registry.networks), parts[0]) == 0)
    return suite_flags(call.args.text("suite", kDefaultSuite), id);
  std::vector<std::string> words = {"--net", parts[0]};
  for (const std::string& option : std::span(parts).subspan(1)) words.push_back("--" + option);
  return shell_line(words);
}

History history_of(const Invocation& call, std::vector<Trend> trends) {
  History all{.remote = public_address(Git().ask({"config", "remote.origin.url"}).value_or(""))};
  if (all.remote.ends_with(".git")) all.remote.resize(all.remote.size() - 4);
  if (!all.remote.starts_with("https://") && !all.remote.starts_with("http://")) all.remote.clear();
  for (Trend& trend : trends) {
    std::vector<size_t> firsts;
    for (const MachineStanding* kind : trend.failing_kinds())
      firsts.push_back(kind->failing_since.value_or(0));
    for (const HistoryStep& step : trend.steps) firsts.push_back(step.after);
    for (const size_t first : firsts) {
      Record& run = trend.runs[first];
      if (run.flags.empty()) run.flags = guessed_flags(call, trend.id);
      if (is_hash(run.commit) && !all.parents.contains(run.commit))
        all.parents[run.commit] = Git().commit_of(run.commit + "^").value_or("");
    }
  }
  all.trends = std::move(trends);
  all.today = day_number(utc_now());
  return all;
}

// Names the cases without a history. Returns whether one of them is pinned, and so due a check.
bool note_absent(const Invocation& call, const Store& store, const std::vector<Trend>& trends) {
  std::vector<std::string> known;
  for (const Path& folder : history_folders(store)) known.push_back(folder.filename());
  if (known.empty()) {
    call.console.note(fmt::format("No history in '{}'. `bench gate --record` adds to it.",
                                  store.root().string()));
    return false;
  }
  bool is_due = false;
  for (const std::string& id : named_ids(call.args)) {
    if (std::ranges::count(trends, id, &Trend::id) > 0) continue;
    const std::optional<std::string> hint = nearest(id, known);
    call.console.note(fmt::format("'{}' has no history. `bench gate --record` adds to it.{}", id,
                                  hint ? fmt::format(" '{}' has one.", *hint) : ""));
    is_due = is_due || !store.pinned_build(id).empty();
  }
  return is_due;
}

// With --undecided, as many runs may fail to measure drift as may lack a verdict.
Verdict check_drift(const Invocation& call, const Trend& trend, int64_t today) {
  const Verdict verdict = drift_verdict(trend);
  if (verdict == Verdict::pass && trend.is_pinned && !trend.runs.empty() &&
      today - day_number(trend.runs.back().date) > kCurrentDays) {
    call.console.warn(fmt::format("{} is pinned, and has had no run since {}.", trend.id,
                                  day_of(trend.runs.back())));
    return Verdict::inconclusive;
  }
  if (verdict != Verdict::inconclusive) return verdict;
  call.console.warn(fmt::format("{} is pinned, but drift was not checked: {}", trend.id,
                                drift_gap_text(trend.gap)));
  const bool is_overdue =
      std::cmp_greater_equal(trend.unchecked_runs, call.args.integer("undecided", 0, 1, INT32_MAX));
  return is_overdue ? Verdict::inconclusive : Verdict::pass;
}

Verdict history(const Invocation& call) {
  const Arguments& args = call.args;
  require_writable_outputs(args);
  const bool as_json = args.choice("format", kTableOrJson, false);
  const auto most_undecided =
      static_cast<size_t>(args.integer("undecided", INT32_MAX, 1, INT32_MAX));
  const Store store = store_from(call);
  std::vector<std::string> faults;
  const History all = history_of(call, read_trends(call, store, faults));
  const std::vector<Trend>& trends = all.trends;
  write_outputs(call, {{"html", [&] { return write_history_html(all); }}});
  as_json ? call.console.print(write_history_json(all)) : call.console.print(history_document(all));
  for (const std::string& fault : faults) call.console.error(fault);
  Verdict verdict = faults.empty() ? Verdict::pass : Verdict::error;
  const bool lacks_one = note_absent(call, store, trends) || (trends.empty() && !args.has("shard"));
  if (lacks_one && args.has("check")) verdict = std::max(verdict, Verdict::inconclusive);
  for (const Trend& trend : trends) {
    if (args.has("check")) verdict = std::max(verdict, check_drift(call, trend, all.today));
    if (args.has("check") && !args.has("undecided") && !trend.failing_kinds().empty())
      verdict = std::max(verdict, Verdict::regression);
    if (trend.undecided_runs() < most_undecided) continue;
    call.console.error(fmt::format("{} has had no verdict for {} in a row.", trend.id,
                                   counted(trend.undecided_runs(), "run")));
    verdict = std::max(verdict, Verdict::inconclusive);
  }
  return verdict;
}

}  // namespace

Command history_command() {
  return {
      "history",
      "[CASE]",
      "Show what is failing, what changed when, and what drifted. It reads what `bench gate "
      "--record` stored.",
      "--html history.html --check",
      history,
      {{"html", "FILE", "Write a page that leads from all cases down to one run and its layers."},
       {"check", "",
        "Exit with 1 if a case is failing or has drifted, and with 3 if the drift of a pinned case "
        "is not known."},
       {"undecided", "N",
        "Exit with 3 if a case's last N runs all had no verdict. It is for use after a gate, so it "
        "limits --check to drift."},
       {"format", "table|json", "Print the report in this form (table)."},
       store_option()},
      {case_group()},
      {"suite", "html", "check"},
      rarer_case_flags()};
}

}  // namespace bench
