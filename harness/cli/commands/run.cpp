#include <set>

#include "baselines/judge/suspects.hpp"
#include "harness/cli/cases.hpp"
#include "harness/cli/judging.hpp"
#include "harness/cli/viewing.hpp"
#include "harness/runtimes/runtimes.hpp"
#include "harness/sampling/functions.hpp"
#include "harness/sampling/measure.hpp"
#include "harness/sampling/ranking.hpp"
#include "harness/system/interruption.hpp"
#include "reports/explanations.hpp"

namespace bench {
namespace {

// A baseline that cannot be read is no reason to lose the measurement.
void set_against_baseline(const Invocation& call, const CaseSpec& spec, Case& measured,
                          View& view) {
  const Store store = store_from(call);
  const CaseInfo& info = measured.info;
  try {
    if (const auto baseline = Store::load(store.path_of(info.id, info.environment))) {
      Samples side;
      side.add(measured);
      Outcome& suspects = view.baselines[info.id] = find_suspects(baseline->side, side);
      suspects.reproduce = own_command("gate " + spec.flags() + call.args.repeat({"store"}));
    }
  } catch (const Error& error) {
    measured.info.warnings.emplace_back(error.what());
  }
}

void require_op_in_some_case(const std::vector<Job>& jobs, const Registry& registry,
                             const std::string& op) {
  std::set<std::string> names = {"Reorder", "WaitForWeights"};
  for (const Job& job : jobs) {
    if (job.refusal.kind == Reason::Kind::unsupported) continue;
    if (job.refusal || !runtime_of(job.spec).builds_graph) return;
    for (const Node& node : build_graph(job.spec, registry).nodes)
      names.insert(operator_name(node.op));
  }
  require_known_op(std::vector(names.begin(), names.end()), op);
}

Verdict run_cases(const Invocation& call) {
  constexpr int64_t kMostIterations = 10'000'000;
  RunLength length;
  length.iterations = call.args.integer("iterations", length.iterations, 1, kMostIterations);
  length.warmup = call.args.integer("warmup", length.warmup, 0, kMostIterations);
  ResultOutput output(call);
  const std::vector<Job> jobs =
      jobs_from(call, {.kept_iterations = length.iterations}, Check::several_cases);
  if (!output.view.op.empty()) require_op_in_some_case(jobs, call.registry, output.view.op);
  std::vector<CaseSpec> specs;
  specs.reserve(jobs.size());
  for (const Job& job : jobs) specs.push_back(job.spec);
  length.has_probes = !call.args.has("suite") && !call.args.has("batch-file") &&
                      !call.args.has("shard") && are_rivals(specs);
  specs.clear();
  Result result{.shard = shard_from(call.args)};
  const auto measure = [&](const Job& job) {
    Result measured = measure_case(job.spec, call.registry, length, job.options.progress);
    if (output.view.by == Grouping::function)
      sample_functions(current_worker(job.spec), measured.cases.at(0));
    for (Case& part : measured.cases)
      set_against_baseline(call, job.spec, result.cases.emplace_back(std::move(part)), output.view);
    specs.push_back(job.spec);
    return Verdict::pass;
  };
  // After Ctrl-C, the cases that were measured are shown without a ranking.
  std::optional<InterruptionScope> scope(std::in_place);
  Verdict verdict = for_each_job(jobs, call.console, measure, [&](const Outcome& each) {
    if (each.verdict != Verdict::pass)
      result.absent.push_back(
          {each.id, each.verdict == Verdict::skipped, reason_text(each.reason)});
  });
  // A run that has a part on a device has more cases than were asked for.
  if (length.has_probes && specs.size() > 1 && specs.size() == result.cases.size()) {
    try {
      check_interruption();
      rank_cases(specs, jobs[0].options.policy, jobs[0].options.progress, result);
    } catch (const Error& error) {
      call.console.error(fmt::format("the cases could not be ranked: {}", error.what()));
      verdict = Verdict::error;
    }
  }
  scope.reset();
  for (Case& each : result.cases) each.info.probes.clear();
  return result.cases.empty() && verdict == Verdict::error
             ? verdict
             : std::max(verdict, output.deliver(result));
}

}  // namespace

Command run_command() {
  return {"run",
          "[CASE] [VIEW]",
          "Measure a network and show where its time goes. Rows beyond the noise of a stored "
          "baseline are marked. Comma lists in CASE sweep, and several ways to run one network are "
          "ranked.",
          "--net resnet --iterations 15",
          run_cases,
          {{"iterations", "N", "Time so many iterations (15)."},
           {"warmup", "N", "Run so many untimed iterations first (3)."},
           {"output-tolerance", "X",
            "In a ranking, count outputs as the same up to this error, over their largest value."},
           {"log-storage", "", "Print the inference of storage types to standard error."},
           store_option()},
          {case_group(), view_group()},
          {"net", "model", "cmd", "backend", "threads", "iterations", "by", "top", "html"},
          {}};
}

}  // namespace bench
