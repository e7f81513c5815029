#include "baselines/formats/json.hpp"
#include "harness/cli/cases.hpp"
#include "harness/gate/gate.hpp"
#include "harness/system/program.hpp"
#include "harness/system/provenance.hpp"
#include "reports/baseline_document.hpp"
#include "reports/wording.hpp"

namespace bench {
namespace {

std::vector<std::string> required_ids(const Invocation& call) {
  std::vector<std::string> ids = named_ids(call.args);
  if (ids.empty() && !call.args.has("shard"))
    fail("name the case, as in --net resnet or --name NAME.");
  return ids;
}

// The files of the named cases, or of all if none is named. With `own`, one per case: that for this
// kind of machine, or else the only one.
std::vector<Path> chosen_files(const Invocation& call, const Store& store, bool own) {
  const std::vector<std::string> ids = own ? required_ids(call) : named_ids(call.args);
  if (ids.empty() && !call.args.has("shard")) return store.files();
  std::vector<Path> chosen;
  for (const std::string& id : ids) {
    std::vector<Path> files = store.files_of(id);
    if (files.empty())
      fail("'{}' has no baseline in '{}'. `bench baseline list` shows those that do.", id,
           store.root().string());
    const Path here = store.path_of(id, machine_environment());
    if (own && files.size() > 1 && !std::filesystem::exists(here)) {
      fail("'{}' has baselines for several kinds of machine, and none for this one.", id);
    }
    if (own && files.size() > 1) files = {here};
    chosen.insert(chosen.end(), files.begin(), files.end());
  }
  return chosen;
}

// A damaged file is named, and does not hide the others.
Verdict print_baselines(const Invocation& call,
                        Document (*describe)(const std::vector<Baseline>&, const Store&)) {
  const Store store = store_from(call);
  const bool as_json = call.args.choice("format", kTableOrJson, false);
  std::vector<Baseline> baselines;
  Verdict verdict = Verdict::pass;
  for (const Path& file : chosen_files(call, store, false)) {
    try {
      if (auto baseline = Store::load(file)) baselines.push_back(std::move(*baseline));
    } catch (const Error& error) {
      call.console.error(error.what());
      verdict = Verdict::error;
    }
  }
  if (as_json) {
    Json all = Json::array();
    for (const Baseline& baseline : baselines) all.push_back(baseline_json(baseline));
    call.console.print(json_text(all));
  } else if (!baselines.empty()) {
    call.console.print(describe(baselines, store));
  } else if (verdict == Verdict::pass) {
    call.console.print(fmt::format("No baselines in '{}'. `bench baseline update` stores one.\n",
                                   printable(store.root().string())));
  }
  return verdict;
}

Verdict rollback(const Invocation& call) {
  const Store store = store_from(call);
  for (const Path& file : chosen_files(call, store, true)) {
    const Baseline restored =
        store.rollback(store.lock(), file,
                       {LogAction::rollback, utc_now(), current_commit(), reason_from(call.args)});
    call.console.print(printable(restored.side.info.id + ": " + restored.log.back().summary) +
                       "\n");
  }
  return Verdict::pass;
}

Verdict pin(const Invocation& call) {
  const Store store = store_from(call);
  chosen_files(call, store, false);  // Names a case without a baseline before any is pinned.
  for (const std::string& id : required_ids(call)) {
    const Baseline newest = baselines_for(store, id, machine_environment()).at(0);
    const Baseline pinned = store.pin(store.lock(), store.path_of(id, newest.side.info.environment),
                                      {LogAction::pin, utc_now(), current_commit(),
                                       reason_from(call.args), "Drift counts from here."});
    call.console.print(
        printable(pinned.side.info.id) +
        ": pinned. `bench gate --record` now measures drift against this build too.\n");
  }
  return Verdict::pass;
}

Verdict prune(const Invocation& call) {
  const Store store = store_from(call);
  const Store::Pruned pruned =
      std::filesystem::exists(store.root()) ? store.prune(store.lock()) : Store::Pruned{};
  call.console.print(fmt::format("Removed {} ({:.1f} MB).\n",
                                 counted(pruned.builds, "unused reference build"),
                                 static_cast<double>(pruned.bytes) / 1e6));
  return Verdict::pass;
}

}  // namespace

std::vector<Command> baseline_upkeep_commands() {
  const std::vector<Option> viewing = {
      {"format", "table|json", "With json, print the stored files (table)."}, store_option()};
  return {
      {"baseline list",
       "[CASE]",
       "List the stored baselines.",
       "--store baselines/store",
       [](const Invocation& call) { return print_baselines(call, baseline_list); },
       viewing,
       {case_group()},
       {"suite", "name", "net", "model"},
       rarer_case_flags()},
      {"baseline show",
       "[CASE]",
       "Show a baseline's times and environment.",
       "--net resnet",
       [](const Invocation& call) { return print_baselines(call, baseline_details); },
       viewing,
       {case_group()},
       {"suite", "name", "net", "model"},
       rarer_case_flags()},
      {"baseline log",
       "[CASE]",
       "Show when and why baselines changed.",
       "--net resnet",
       [](const Invocation& call) { return print_baselines(call, baseline_log); },
       viewing,
       {case_group()},
       {"suite", "name", "net", "model"},
       rarer_case_flags()},
      {"baseline rollback",
       "CASE",
       "Restore the baseline before this one.",
       "--net resnet",
       rollback,
       {{"reason", "TEXT", "Say why, for the log."}, store_option()},
       {case_group()},
       {"suite", "name", "net", "model"},
       rarer_case_flags()},
      {"baseline pin",
       "CASE",
       "Measure drift against today's baseline from now on. Name the case as you did for `bench "
       "baseline update`.",
       "--net resnet",
       pin,
       {{"reason", "TEXT", "Say why, for the log."}, store_option()},
       {case_group()},
       {"suite", "name", "net", "model"},
       rarer_case_flags()},
      {"baseline prune",
       "",
       "Remove unused reference builds. It keeps those that a baseline, a rollback or a pin needs.",
       "--store baselines/store",
       prune,
       {store_option()}},
  };
}

}  // namespace bench
