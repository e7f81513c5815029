#include <algorithm>

#include "baselines/formats/json.hpp"
#include "harness/cli/cases.hpp"
#include "harness/engine/verify.hpp"
#include "harness/runtimes/engine/onnx_test.hpp"
#include "harness/runtimes/engine/preparation.hpp"

namespace bench {
namespace {

Document verify_document(const std::string& id, const std::vector<LayerCheck>& checks) {
  Table wrong{{{"Layer", ColumnKind::text},
               {"Operator", ColumnKind::text},
               {"Kernel", ColumnKind::text},
               {"Error"},
               {"Allowed"}}};
  for (const LayerCheck& check : checks) {
    if (check.passed()) continue;
    wrong.rows.push_back({{check.name, check.op, check.kernel, fmt::format("{:.1e}", check.error),
                           fmt::format("{:.0e}", check.tolerance)},
                          Tone::bad});
  }
  if (wrong.rows.size() == 1 && !checks.back().passed() && checks.back().op.empty()) {
    return {Heading{id + ": WRONG outputs", Tone::bad}, wrong,
            Paragraph{"Each layer is right by itself, so rounding has added up: the network is too "
                      "sensitive for this mode."}};
  }
  if (!wrong.rows.empty()) {
    return {
        Heading{fmt::format("{}: WRONG in {} of {} layers", id, wrong.rows.size(), checks.size()),
                Tone::bad},
        wrong};
  }
  Document document = {Heading{
      fmt::format("{}: all {} layers match the reference kernels", id, checks.size()), Tone::good}};
  if (checks.empty()) return document;
  const LayerCheck& worst = *std::ranges::max_element(
      checks, {}, [](const LayerCheck& check) { return check.error / check.tolerance; });
  document.emplace_back(Paragraph{
      fmt::format("The worst, '{}', is off by {:.1e} of its largest value; {:.0e} is allowed.",
                  worst.name, worst.error, worst.tolerance)});
  return document;
}

Json verify_json(const std::string& id, const std::vector<LayerCheck>& checks) {
  Json json = {{"id", id},
               {"passed", std::ranges::all_of(checks, &LayerCheck::passed)},
               {"layers", Json::array()}};
  for (const LayerCheck& check : checks) {
    json["layers"].push_back({{"name", check.name},
                              {"op", check.op},
                              {"kernel", check.kernel},
                              {"error", check.error},
                              {"tolerance", check.tolerance}});
  }
  return json;
}

constexpr Format kVerificationFormat{"bench-verification", 1};

Verdict verify_onnx_folder(const Invocation& call) {
  call.args.forbid({"net", "model", "problem", "batch-file", "name", "shape", "batch", "train",
                    "suite", "shard"},
                   "--onnx-test");
  const bool as_json = call.args.choice("format", kTableOrJson, false);
  const std::string folder = call.args.text("onnx-test");
  const std::vector<CaseSpec> specs = expand_sweeps(case_texts(call.args));
  Json json = kVerificationFormat.header();
  Verdict verdict = Verdict::pass;
  for (const CaseSpec& spec : specs) {
    const std::string id = folder + spec.id();
    std::vector<std::string> mismatches;
    try {
      mismatches = run_onnx_test(folder, spec, call.registry);
    } catch (const Unsupported& error) {
      if (&spec == &specs.back() && !json.contains("cases")) throw;
      call.console.note(fmt::format("skipped {}: {}", id, error.what()));
      continue;
    }
    json["cases"].push_back(
        {{"id", id}, {"passed", mismatches.empty()}, {"mismatches", mismatches}});
    if (!mismatches.empty()) verdict = Verdict::regression;
    if (as_json) continue;
    const std::string match =
        spec.has("dtype") ? ", within " + spec.text("dtype") + "'s tolerance" : "";
    call.console.print(Document{mismatches.empty()
                                    ? Heading{id + ": all outputs match" + match, Tone::good}
                                    : Heading{id + ": WRONG", Tone::bad},
                                Bullets{mismatches}});
  }
  if (as_json) call.console.print(json_text(json));
  return verdict;
}

Verdict verify(const Invocation& call) {
  if (call.args.has("onnx-test")) return verify_onnx_folder(call);
  const bool as_json = call.args.choice("format", kTableOrJson, false);
  Json json = kVerificationFormat.header();
  const Verdict verdict = for_each_job(
      jobs_from(call, {.copies = 2}, Check::several_cases), call.console, [&](const Job& job) {
        job.options.progress(job.options.id, 0);
        const auto checks = verify_with_outputs(job.spec, call.registry);
        json["cases"].push_back(verify_json(job.options.id, checks));
        if (!as_json) call.console.print(verify_document(job.options.id, checks));
        return std::ranges::all_of(checks, &LayerCheck::passed) ? Verdict::pass
                                                                : Verdict::regression;
      });
  if (as_json) call.console.print(json_text(json));
  return verdict;
}

}  // namespace

Command verify_command() {
  return {"verify",
          "(CASE | --onnx-test DIR)",
          "Check every layer against plain reference kernels. Exit 1 means wrong numbers.",
          "--net resnet",
          verify,
          {{"onnx-test", "DIR", "Run a folder in ONNX's test layout. Exit 2 means unsupported."},
           {"format", "table|json", "Print the report in this form (table)."}},
          {case_group()},
          {"net", "model", "backend", "fuse", "dtype"},
          flags_beyond_the_engine()};
}

}  // namespace bench
