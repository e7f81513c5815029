#include "harness/gate/gate.hpp"
#include "harness/cli/cases.hpp"
#include "harness/cli/judging.hpp"
#include "harness/cli/viewing.hpp"
#include "harness/gate/history.hpp"
#include "harness/gate/older_rows.hpp"
#include "harness/gate/reference.hpp"
#include "harness/gate/renames.hpp"
#include "harness/gate/updating.hpp"
#include "harness/gate/waiver_advice.hpp"
#include "harness/runtimes/runtimes.hpp"
#include "harness/sampling/sampler.hpp"
#include "harness/system/interruption.hpp"
#include "harness/system/program.hpp"
#include "reports/wording.hpp"

namespace bench {
namespace {

void note_acceptance(Outcome& result, const std::string& flags) {
  if (result.reason.kind == Reason::Kind::no_baseline)
    result.accept = own_command("baseline update " + flags, result);
  if (result.verdict == Verdict::regression)
    result.accept = own_command(
        "baseline update " + flags + " " + shell_flag("reason", kPlaceholderReason), result);
}

// A history that cannot be written must not cost the verdict.
void record_if_asked(const Invocation& call, const Store& store,
                     const std::function<void()>& record) {
  if (!call.args.has("record")) return;
  try {
    store.lock();  // A record needs none, but the first write cleans the store.
    record();
  } catch (const Error& error) {
    call.console.note_failure(fmt::format("this run is not in the history: {}", error.what()));
  }
}

Comparison gate_files(const Invocation& call, const Store& store) {
  const Arguments& args = call.args;
  std::vector<std::string> live = case_flag_names();
  std::erase(live, "suite");
  args.forbid(live, "--from");
  args.forbid({"method"}, "--from");
  const JudgeOptions options = judge_options_from(call, "");
  const TraceOptions reading = trace_options_from(args);
  const std::vector<Samples> sides = named_sides_from(
      call, options_of_older_baseline(store, args.text("name"), reading).value_or(reading));
  Comparison comparison = judge_saved_runs(
      call, [&](const PolicyOf& policy_of) { return gate_sides(store, sides, policy_of); });
  const std::string flags = "--from " + shell_line(args.all("from")) +
                            args.repeat({"name", "store"}) +
                            args.repeat(names_of(trace_group().options));
  for (Outcome& result : comparison.cases) {
    if (comparison.cases.size() == 1)
      note_reproduction(result, "gate " + flags + args.repeat({"suite"}), options);
    note_acceptance(result, flags);
    record_if_asked(call, store, [&] { record_run(store, result); });
  }
  return comparison;
}

Comparison gate_live(const Invocation& call, const Store& store) {
  const Arguments& args = call.args;
  args.forbid(names_of(trace_group().options), "a live gate, which measures until it is sure");
  std::optional<Method> method;
  if (args.has("method")) method = args.choice("method", kLiveMethods, Method::paired);
  std::vector<Job> jobs = jobs_from(call, {.copies = method == Method::stored ? 1 : 2});
  refuse_skips_with_baselines(store, jobs);
  if (args.has("suite")) follow_renames(store, args.text("suite"), jobs);
  const auto judge_job = [&](const Job& job) {
    const WorkerSpec head = current_worker(job.spec);
    Outcome result = gate_case(store, head, method, job.options);
    const std::string rest = args.repeat({"store", "method"});
    if (!args.has("suite")) {
      note_reproduction(result, "gate " + job.spec.flags() + rest, job.options);
    } else if (result.verdict == Verdict::regression) {
      result.reproduce =
          own_command("gate" + flags_of_case(args, result.id) + judge_flags(args) + rest, result);
    }
    refine_baseline(store, result, [&](const Baseline& baseline) {
      return time_reference_alone(store, baseline, head, job.options);
    });
    note_acceptance(
        result, (args.has("suite") ? flags_of_case(args, result.id).substr(1) : job.spec.flags()) +
                    args.repeat({"store"}));
    // A night's store is the CI's to write.
    if (args.has("suite") && args.has("record") && result.verdict == Verdict::regression)
      result.waiver = suggested_waiver(result);
    record_if_asked(call, store, [&] {
      record_run(store, result,
                 args.has("suite") ? suite_flags(args.text("suite"), result.id) : job.spec.flags());
      record_drift(store, result, head, job.options);
    });
    return std::vector{result};
  };
  return run_jobs(jobs, judge_job, [&](const Outcome& result) {
    if (result.verdict == Verdict::error && !is_interrupted())
      record_if_asked(call, store, [&] { record_run(store, result); });
  });
}

Verdict gate(const Invocation& call) {
  const ComparisonOutput output(call);
  const Store store = store_from(call);
  return output.deliver(call.args.has("from") ? gate_files(call, store) : gate_live(call, store));
}

}  // namespace

Command gate_command() {
  return {
      "gate",
      "[CASE | --from FILE... --name NAME [TRACE]] [JUDGE]",
      "Measure now and judge against the stored baseline. Exit 0 is a pass, 1 a regression, 3 "
      "no verdict.",
      "--net resnet --markdown report.md",
      gate,
      {{"method", "paired|stored",
        "Take turns with the reference build, or use the stored numbers. The default is paired "
        "wherever that build can run."},
       {"from", "FILE...", "Judge these traces or results, one for each run, without measuring.",
        Option::Count::list},
       {"record", "", "Add this run to the history."},
       store_option()},
      {case_group(), judge_group(), trace_group()},
      {"net", "model", "cmd", "name", "suite", "backend", "threshold", "strict", "budget", "html",
       "markdown"},
      {}};
}

}  // namespace bench
