#include "harness/automation/init.hpp"

#include <fmt/ranges.h>

#include <cmath>

#include "harness/cli/cases.hpp"
#include "reports/wording.hpp"

namespace bench {
namespace {

std::string duration_text(double seconds) {
  return seconds < 90 ? counted(static_cast<size_t>(5 * std::ceil(seconds / 5)), "second")
                      : counted(static_cast<size_t>(std::lround(seconds / 60)), "minute");
}

std::string last_step(const InitOptions& options) {
  switch (options.workflows.system) {
    case CiSystem::none: break;
    case CiSystem::slurm:
      return "Commit these files, and run .bench/slurm-night each night, as from cron. Its first "
             "lines take your partition and account.";
    case CiSystem::github:
    case CiSystem::gitlab:
      return "Run `git add . && git commit && git push`. Once the files are on the default branch, "
             "the first nightly run records the baselines. From then on, each night and each pull "
             "request is judged.";
  }
  if (exists(Path(".bench/run")))
    return "Commit the suite. The next night records the new baselines.";
  const std::string suite =
      options.suite == kDefaultSuite ? "" : " " + shell_flag("suite", options.suite.string());
  return fmt::format(
      "Commit the suite, and run `bench nightly{0}` to record the baselines. Later runs are judged "
      "against them. `bench init{0} --ci github` (or gitlab, or slurm) adds the workflows.",
      suite);
}

Verdict init(const Invocation& call) {
  const Arguments& args = call.args;
  args.forbid({"batch-file", "shard"}, "init");
  if (!args.has("ci")) args.forbid({"shards", "bench-source", "exe"}, "init, unless --ci is given");
  const InitOptions options{
      args.operands(),
      case_texts(args),
      args.has("suite") ? proximate(Path(args.text("suite"))) : Path(kDefaultSuite),
      {args.choice("ci", kCiSystems, CiSystem::none), args.integer("shards", 1, 1, 200),
       args.text("bench-source"), args.text("exe")},
      args.has("force"),
      [&](const Trial& trial) {
        call.console.print(fmt::format("{} runs: an iteration takes {:.3f} ms.\n",
                                       printable(trial.spec.id()), trial.iteration_ms));
        for (const std::string& warning : trial.info.warnings)
          call.console.warn(trial.spec.id() + ": " + warning);
      }};
  InitResult result = init_project(options, call.registry);
  result.steps.push_back(last_step(options));
  call.console.print(
      Document{Heading{"Written"}, Bullets{{result.written.begin(), result.written.end()}},
               Paragraph{fmt::format(
                   "On a quiet machine like this one, the first nightly run will measure these "
                   "cases for about {}, and "
                   "later nights and pull requests for about {}. Noise makes them longer.",
                   duration_text(result.first_night_seconds), duration_text(result.night_seconds))},
               Heading{"What to do next"}, Bullets{result.steps}});
  return Verdict::pass;
}

}  // namespace

Command init_command() {
  return {
      "init",
      "[MODEL...] [CASE] [--ci SYSTEM]",
      "Set up a repository for nightly and pull-request gates. It tries each case once, and writes "
      "the suite bench.json and the workflow files. If the suite is there, it adds the cases or "
      "the workflows to it.",
      "models/*.onnx --backend onnxruntime --ci github",
      init,
      {{"ci", "github|gitlab|slurm", "Write workflows for this system."},
       {"shards", "N", "Spread a nightly run over so many jobs (1)."},
       {"bench-source", "URL[#PIN]",
        "Let runners install bench from this git repository or archive."},
       {"exe", "PATH", "Measure with your own bench program, if --build makes one."},
       {"force", "", "Replace files that exist."}},
      {case_group()},
      {"ci", "backend", "cmd", "name", "build"},
      {"batch-file", "shard"},
      0,
      SIZE_MAX};
}

}  // namespace bench
