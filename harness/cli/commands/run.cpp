#include <set>

#include "baselines/judge/suspects.hpp"
#include "harness/cli/cases.hpp"
#include "harness/cli/judging.hpp"
#include "harness/cli/viewing.hpp"
#include "harness/runtimes/runtimes.hpp"
#include "harness/sampling/functions.hpp"
#include "harness/sampling/measure.hpp"

namespace bench {
namespace {

// A baseline that cannot be read is no reason to lose the measurement.
void set_against_baseline(const Invocation& call, const CaseSpec& spec, Case& measured,
                          View& view) {
  const Store store = store_from(call.args);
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
  Result result{.shard = shard_from(call.args)};
  const Verdict verdict = for_each_job(jobs, call.console, [&](const Job& job) {
    Result measured = measure_case(job.spec, call.registry, length, job.options.progress);
    if (output.view.by == Grouping::function)
      sample_functions(current_worker(job.spec), measured.cases.at(0));
    for (Case& part : measured.cases)
      set_against_baseline(call, job.spec, result.cases.emplace_back(std::move(part)), output.view);
    return Verdict::pass;
  });
  for (const Job& job : jobs) {
    const auto is_its = [&](const Case& each) { return each.info.id == job.options.id; };
    if (job.refusal.kind != Reason::Kind::unsupported && !result.cases.empty() &&
        std::ranges::none_of(result.cases, is_its)) {
      result.cases[0].info.warnings.push_back(
          fmt::format("the case '{}' did not finish, and is missing here.", job.options.id));
    }
  }
  return result.cases.empty() && verdict == Verdict::error
             ? verdict
             : std::max(verdict, output.deliver(result));
}

}  // namespace

Command run_command() {
  return {"run",
          "CASE [VIEW]",
          "Measure a network and show where its time goes. Rows beyond the noise of a stored "
          "baseline are marked. Comma lists in CASE sweep.",
          "--net resnet --iterations 15",
          run_cases,
          {{"iterations", "N", "Time so many iterations (15)."},
           {"warmup", "N", "Run so many untimed iterations first (3)."},
           {"log-storage", "", "Print the inference of storage types to standard error."},
           store_option()},
          {case_group(), view_group()},
          {"net", "model", "cmd", "backend", "threads", "iterations", "by", "top", "html"},
          {}};
}

}  // namespace bench
