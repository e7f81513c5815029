#include "baselines/formats/comparison_file.hpp"
#include "baselines/formats/json.hpp"
#include "harness/cli/cases.hpp"

#include "harness/cli/viewing.hpp"
#include "harness/gate/gate.hpp"
#include "harness/gate/older_rows.hpp"
#include "harness/gate/updating.hpp"
#include "harness/sampling/recording.hpp"
#include "reports/summary.hpp"
#include "reports/wording.hpp"

namespace bench {
namespace {

Updater updater_for(const Invocation& call, const Store& store) {
  Console& console = call.console;
  return {
      store,
      reason_from(call.args),
      [&](const Outcome& change) { console.print(summary_document({{change}})); },
      [&](const std::string& warning) { console.warn(warning); },
      [&](const Samples& side, const Path& file) {
        console.print(fmt::format("{}: stored a baseline of {:.3f} ms at best, from {}, in\n  {}\n",
                                  printable(side.info.id), to_ms(best_time({&side.total})),
                                  counted(side.round_count(), "round"), printable(file.string())));
      },
      call.args.has("after")};
}

Verdict update(const Invocation& call) {
  const Arguments& args = call.args;
  const Store store = store_from(call);
  const Updater updater = updater_for(call, store);
  if (args.has("from")) {
    args.forbid(case_flag_names(), "--from");
    args.forbid({"after", "budget"}, "--from");
    const TraceOptions options = trace_options_from(args);
    const std::vector<Samples> sides = named_sides_from(call, options);
    const auto older = options_of_older_baseline(store, args.text("name"), options);
    const bool can_read_again = std::ranges::count(args.all("from"), "-") == 0;
    updater.from_files(sides, older && can_read_again ? named_sides_from(call, *older) : sides);
    return Verdict::pass;
  }
  args.forbid(names_of(trace_group().options), "a measured baseline");
  std::vector<Job> jobs = jobs_from(call, {.copies = 2});

  if (args.has("after")) {
    const Path file = args.text("after");
    const Comparison gate = read_comparison(parse_json(read_file(file), file), file);
    std::erase_if(jobs,
                  [&](const Job& job) { return !is_update_due(store, gate, job.options.id); });
  }
  store.lock();  // Refuses an unwritable store before anything is measured.
  refuse_skips_with_baselines(store, jobs);
  return for_each_job(jobs, call.console, [&](const Job& job) {
    try {
      updater.by_measuring(job);
      return Verdict::pass;
    } catch (const TooNoisy& error) {
      call.console.error(error.what());
      return Verdict::inconclusive;
    }
  });
}

}  // namespace

Command baseline_update_command() {
  return {
      "baseline update",
      "[CASE | --from FILE... --name NAME [TRACE]]",
      "Store a baseline and a reference build. It shows what changes from the last one.",
      "--net resnet",
      update,
      {{"reason", "TEXT", "Say why, for the log. A slowdown is accepted only with a reason."},
       {"budget", "SECONDS", "Spend this long at most on comparing, and again on recording (120)."},
       {"from", "FILE...", "Store these traces or results, one for each run, without measuring.",
        Option::Count::list},
       {"after", "FILE", "Update only the baselines that are due after this saved gate."},

       store_option()},
      {case_group(), trace_group()},
      {"net", "model", "cmd", "name", "suite", "backend", "reason"},
      {"after"}};
}

}  // namespace bench
