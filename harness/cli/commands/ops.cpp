#include "harness/cli/cases.hpp"
#include "harness/engine/microbench.hpp"
#include "harness/engine/plan.hpp"
#include "harness/runtimes/engine/preparation.hpp"
#include "reports/wording.hpp"

namespace bench {
namespace {

std::vector<Microcase> microcases_from(const Invocation& call, const std::vector<Job>& jobs) {
  // A problem is the name of its layer, so only the other options tell its benchmarks apart.
  const auto prefix_of = [](CaseSpec spec) {
    if (spec.has("problem")) spec.set("name", "problem");
    return spec.id() + "/";
  };
  const bool are_alike = std::ranges::all_of(
      jobs, [&](const Job& job) { return prefix_of(job.spec) == prefix_of(jobs[0].spec); });
  std::vector<Microcase> cases;
  for (const Job& job : jobs) {
    if (job.refusal) continue;
    if (job.spec.has("problem")) call.args.forbid({"layer", "train"}, "--problem");
    cases.push_back(
        {are_alike ? "" : prefix_of(job.spec),
         [&registry = call.registry, spec = job.spec] { return prepare(spec, registry); },
         call.args.text("layer", job.spec.text("problem"))});
  }
  return cases;
}

void print_reproducers(const Microcase& microcase, Console& console) {
  const Prepared prepared = microcase.prepare();
  const std::vector<Row> rows = describe_plan(make_plan(prepared.graph, *prepared.backend)).rows;
  if (!microcase.layer.empty()) find_named(rows, microcase.layer, "layer");
  for (const Row& row : rows) {
    if (!microcase.layer.empty() && row.name != microcase.layer) continue;
    const std::string name = printable(microcase.prefix + row.name);
    if (!row.reproducer.empty()) {
      console.print(fmt::format("benchdnn {}  # {}\n", row.reproducer, name));
    } else if (row.cost.flops > 0 || !microcase.layer.empty()) {
      console.print(fmt::format("# {} runs on {}, for which there is no benchdnn command\n", name,
                                row.kernel));
    }
  }
}

Verdict ops(const Invocation& call) {
  call.args.forbid({"swap-weights"}, "single layers");
  const std::vector<Job> jobs = jobs_from(call, {});
  const Verdict refusals =
      for_each_job(jobs, call.console, [](const Job& /*job*/) { return Verdict::pass; });
  const std::vector<Microcase> cases = microcases_from(call, jobs);
  if (call.args.has("reproducers")) {
    for (const Microcase& microcase : cases) print_reproducers(microcase, call.console);
  } else if (!cases.empty()) {
    run_microbenchmarks(cases, call.args.passed_on());
  }
  return refusals;
}

}  // namespace

Command ops_command() {
  std::vector<std::string> unlisted = flags_beyond_the_engine();
  unlisted.insert(unlisted.end(), {"swap-weights", "lookahead"});
  return {
      "ops",
      "CASE [--benchmark_...]",
      "Time each distinct layer alone, with Google Benchmark. All its --benchmark_ flags apply.",
      "--net resnet18 --benchmark_filter=Convolution",
      ops,
      {{"layer", "NAME", "Time only this layer."},
       {"reproducers", "", "Print each oneDNN layer as a benchdnn command, and time nothing."},
       {"benchmark_...", "", "Pass on a flag, such as --benchmark_filter=REGEX.",
        Option::Count::passed_on}},
      {case_group()},
      {"net", "model", "problem", "batch-file", "layer"},
      unlisted};
}

}  // namespace bench
