#include "harness/sampling/selftest.hpp"
#include "base/parsing.hpp"
#include "baselines/formats/json.hpp"
#include "baselines/model/statistics.hpp"
#include "harness/cli/cases.hpp"
#include "harness/cli/judging.hpp"
#include "harness/sampling/sampler.hpp"
#include "harness/traces/dialect.hpp"

namespace bench {
namespace {

template <typename Table>
auto choices(const Arguments& args, const std::string& flag, const Table& table) {
  std::vector<decltype(table[0].value)> values;
  for (const std::string& name : args.has(flag) ? split(args.text(flag), ',') : names_of(table)) {
    values.push_back(find_named(table, name, "--" + flag).value);
  }
  return values;
}

Json selftest_json(const SelftestResult& result) {
  Json json = {{"id", result.id}, {"run_seconds", result.run_seconds}, {"trials", Json::array()}};
  for (const TrialCounts& counts : result.counts) {
    json["trials"].push_back({{"method", method_name(counts.method)},
                              {"planted", name_of(kPlanted, counts.planted)},
                              {"slowdown", counts.slowdown},
                              {"trials", counts.trials},
                              {"passed", counts.passed},
                              {"flagged", counts.flagged},
                              {"caught", counts.caught},
                              {"no_verdict", counts.undecided()},
                              {"pass_seconds", counts.seconds},
                              {"detectable", median(counts.detectable)}});
  }
  return json;
}

Document selftest_document(const SelftestResult& result) {
  Table table{{{"Method", ColumnKind::text},
               {"Planted", ColumnKind::text},
               {"Trials"},
               {"Passed"},
               {"No verdict"},
               {"Flagged"},
               {"That layer alone"}}};
  Bullets diff;
  for (const TrialCounts& counts : result.counts) {
    const bool unchanged = counts.planted == Planted::nothing;
    table.rows.push_back({{method_name(counts.method),
                           unchanged ? "nothing"
                                     : fmt::format("{} +{:g}%", name_of(kPlanted, counts.planted),
                                                   100 * counts.slowdown),
                           std::to_string(counts.trials), std::to_string(counts.passed),
                           std::to_string(counts.undecided()), std::to_string(counts.flagged),
                           counts.planted == Planted::layer ? std::to_string(counts.caught) : ""}});
    if (!unchanged) continue;
    diff.items.push_back(fmt::format("{}: {} false alarms in {} trials.",
                                     method_name(counts.method), counts.flagged, counts.trials));
    if (counts.passed == 0) continue;
    diff.items.back() += fmt::format(
        " A pass took {:.1f} s, {:.1f}x `bench run`. The smallest slowdown of the total that it "
        "could detect was {:.1f}%.",
        median(counts.seconds), median(counts.seconds) / median(result.run_seconds),
        100 * median(counts.detectable));
  }
  return {Heading{result.id + ": self-test"}, table, diff};
}

Verdict selftest(const Invocation& call) {
  const Arguments& args = call.args;
  SelftestPlan plan{choices(args, "method", kLiveMethods), choices(args, "plant", kPlanted),
                    args.integer("trials", 5, 1, 100'000)};
  if (args.has("slowdown")) plan.slowdown = parse_percent("slowdown", args.text("slowdown"));
  const bool as_json = args.choice("format", kTableOrJson, false);
  Json json = Format{"bench-selftest", 1}.header();
  const Verdict verdict =
      for_each_job(jobs_from(call, {.copies = 2}), call.console, [&](const Job& job) {
        const SelftestResult result = run_selftest(job.spec, plan, job.options);
        json["cases"].push_back(selftest_json(result));
        if (!as_json) call.console.print(selftest_document(result));
        if (result.cut_short.empty()) return Verdict::pass;
        call.console.error(result.cut_short);
        return Verdict::inconclusive;
      });
  if (as_json) call.console.print(json_text(json));
  return verdict;
}

}  // namespace

Command selftest_command() {
  OptionGroup limits = judge_group();
  std::erase_if(limits.options, [](const Option& option) {
    return !is_one_of(option.name, {"strict", "threshold", "fail-on", "budget"});
  });
  return {"selftest",
          "CASE",
          "Measure how far the gate can be trusted on this machine. It judges unchanged and really "
          "delayed workers, blind. Each trial is a whole gate; Ctrl-C prints those that are done.",
          "--net resnet --method paired --trials 20",
          selftest,
          {{"trials", "N", "Run so many gates of each method and kind (5)."},
           {"method", "paired,stored", "Try these methods (both)."},
           {"plant", "KIND,...", "Plant these of unchanged, network and layer (all)."},
           {"slowdown", "PERCENT", "Plant this slowdown (a little more than the limit)."},

           {"format", "table|json", "Print the report in this form (table)."}},
          {case_group(), limits},
          {"net", "model", "cmd", "name", "trials", "method"},
          {}};
}

}  // namespace bench
