#include "reports/explanations.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/mask.hpp"
#include "base/placeholders.hpp"

namespace bench {
namespace {

const char* pattern_of(const Cause& cause) {
  using enum Cause::Kind;
  switch (cause.kind) {
    case recorded: break;
    case cpu: return "CPU: {change}";
    case instruction_sets: return "instruction sets: {change}";
    case cores: return "usable cores: {change}";
    case isa: return "ISA: {change} (the instruction set in use)";
    case threads: return "threads: {change}";
    case model_file: return "the model file changed, SHA-256: {change}";
    case layer_operations: return "the model changed here: {change}";
    case model_operations:
      if (cause.base.empty()) return "the model gained: {head}";
      return cause.head.empty() ? "the model lost: {base}"
                                : "the model has {head} in place of {base}";
    case option:
      return cause.name == "weights_sha256" ? "the weights changed, SHA-256: {change}"
                                            : "{name}: {change}";
    case library: return "{name}: {change}";
    case compiler: return "compiler: {change}";
    case build_flags: return "build flags: {change}";
    case setting: return "setting {name}: {change}";
    case rebuilt_files: return "changed files: {name}";
    case new_fallback:
      return cause.name.empty() ? "new fallback to dense storage"
                                : "new fallback to dense storage: {name}";
    case reference_kernel:
      return "fell to a reference kernel: {change} (the library's slow fallback)";
    case kernel: return "kernel: {change}";
    case denormal_weights:
      return "denormal weights: {change} (numbers so near zero that the CPU slows down)";
    case denormal_inputs:
      return "denormal inputs: {change} (numbers so near zero that the CPU slows down)";
    case op: return "operator: {change}";
    case shapes: return "shapes: {change}";
    case layouts: return "memory layout of its {name}: {base} → {head}";
    case new_layer: return "new layer";
    case new_reorder:
      if (!cause.name.empty()) return "new conversion of layout or type: {name}";
      return cause.base.empty() || cause.head.empty()
                 ? "new reorder (a copy into another memory layout)"
                 : "new reorder: {base} → {head} (a copy into another memory layout)";
    case provider: return "fell to another provider: {change}";
    case with_conversions:
      return "timed with the conversions that serve it: {base} in the base, {head} in the head";
    case worst_layers: return "no layer fails by itself; those that added most are {name}";
    case worst_modules: return "in one further run, the modules that added most are {name}";
    case time_grows:
      return "the head's time grows with the calls: from {base} to {head} ms over {name} of them";
    case memory_grows:
      return "the head's memory grows with the calls: from {base} to {head} MB over {name} of them";
    case slow_requests: return "the slowest requests take {head} ms more than the base's in {name}";
    case operators_inside:
      return cause.name.empty() ? "the operators inside it changed: {change}"
                                : "the operators inside {name} changed: {change}";
    case lost_fast_path:
      return "{name} lost its fast path ({base}), so the modules inside it now run one by one";
    case attribute: return "{name}: {change}";
    case worst_of_phase: return "the layers that added most to the time {base} are {name}";
    case types: return "type of its {name}: {change}";
    case intermittent:
      return "only some iterations are slower, so this row compares means, not typical times";
    case page_faults: return "page faults in an iteration: {change}";
    case context_switches: return "context switches in an iteration, as when it waits: {change}";
    case more_work: return "it does more work: instructions {base}, cycles {head}";
    case slower_work:
      return "the same work runs more slowly, as when it waits for memory: instructions {base}, "
             "cycles {head}";
    case reorder_before: return "new reorder before it: {name}";
    case fused: return "fusion gained: {change}";
    case split: return "fusion lost: {change}";
    case replaced: return "{head} new in place of {base} of the base's layers";
  }
  return "{name}";
}

const char* pattern_of(const Reason& reason) {
  using enum Reason::Kind;
  switch (reason.kind) {
    case none:
    case recorded:
    case error:
    case unsupported: break;
    case no_baseline:
      if (reason.name.empty()) return "There is no baseline of this case.";
      return reason.other.empty()
                 ? "There is no baseline of this case in '{name}'."
                 : "There is no baseline of this case in '{name}'. '{other}' has one.";
    case first_baseline:
      return "This case had no baseline, so one was recorded. Later runs are compared with it.";
    case no_reference_build:
      return "There is no usable reference build: {name} Without --method, the gate falls back to "
             "the stored numbers.";
    case other_machine:
      return reason.other.empty()
                 ? "The times come from different kinds of machine ({causes}). Record both on one "
                   "kind."
                 : "The times come from different kinds of machine ({causes}). Record both on one "
                   "kind, or compare the machines with `bench compare --across-machines`.";
    case other_profiler:
      return "The base's source is {name} and the head's is {other}, and profilers do not count "
             "time alike. Record both with one.";
    case case_on_one_side: return "The {name} has no such case, so there is nothing to compare.";
    case layer_on_one_side: return "Only one side has the layer '{name}'.";
    case device_in_some_runs:
      return "Only some of the runs used a device, so there is nothing to compare.";
    case missing_shard:
      return "This shard's file is missing, so nothing is known of its cases. Run its job again.";
    case benchmark_failed:
      return "'{name}' failed or was skipped in the head. Fix it and run again.";
    case unsure_period:
      return "An iteration has {amount} layers in the base and {of} in the head, and the period is "
             "unsure, so one of them may be several iterations. Mark the iterations in the trace, "
             "or "
             "give their number to `bench compare --iterations`.";
    case one_run:
      return "One run of the base proves little: on a shared machine the same code can differ by "
             "2x between runs. The rows are ranked all the same. For a verdict, give five or more "
             "runs a side, or let `bench ab` run both in turns.";
    case too_few_runs:
      return "{amount} of {of} rows are too noisy to judge from these runs: {name}. Add runs, or "
             "let "
             "`bench ab` run both in turns.";
    case busy_machine:
      return "{amount} of {of} rows could not be judged, because the machine ran at another speed "
             "than when the baseline was recorded: {name}. Try again later, or use the paired "
             "method.";
    case noisy:
      return "{amount} of {of} rows are still too noisy to judge: {name}. Raise --budget, or use a "
             "quieter machine.";
    case budget_spent:
      return reason.other.empty() ? "The time ran out after {amount} of the {of} rounds that a "
                                    "verdict needs. Raise --budget."
                                  : "The time ran out after {amount} of the {of} rounds that a "
                                    "verdict needs. Raise --budget to {other}.";
    case removed_case:
      return "This case and its files were removed, so there is nothing to compare.";
    case same_program:
      return "Both sides would run this built-in network with the same program, so there is "
             "nothing to compare.";
    case too_few_rounds: return "A baseline needs at least {of} rounds, and this has {amount}.";
    case unrepeatable: return "Even the two best rounds of '{name}' differ by {amount:.0f}%.";
    case empty_head:
      return "The head has no layers that took any time. Check that it ran the network, and that "
             "its profiler was on.";
    case cut_short:
      return "A recording of the {name} is cut short, so what it lacks could not be compared. "
             "Record or copy it again.";
    case little_matched:
      return "The head has layers for only {amount:.0f}% of the base's time, so it may not have "
             "run the same network. If that is intended, judge the total alone with --fail-on "
             "total.";
    case only_total:
      return "The two sides run different networks or runtimes, so only the total can fail. The "
             "layers are compared where they match.";
    case shapes_on_one_side:
      return "Only one side ran these shapes: {amount} in all, first '{name}'. Send both sides the "
             "same requests.";
    case benchmark_gone:
      return "The head has no time for {amount} of the base's benchmarks, first '{name}'. Run "
             "them. If they are gone on purpose, waive the lack of a verdict, or record a new "
             "base.";
    case benchmark_added:
      return "The benchmark '{name}' is new, so there is nothing to compare it with.";
    case typical_slower:
      return "'{name}' is as fast as before at its best, but usually takes {amount:.1f} times as "
             "long. Check that all the head's runs are of the same code and from a quiet machine, "
             "or let `bench ab` run both in turns.";
    case unclear_rows:
      return "{amount} of the other rows could not be judged for noise: {name}. That does not "
             "put the failure in doubt.";
    case part_missing:
      return "There is a baseline of this part, and some or all of these runs lack it. Record the "
             "host and the device as before, or remove '{name}'.";
    case older_rows:
      return "The base was saved before bench looked inside wrappers and told shapes apart, so "
             "only its coarser rows were compared. Record it again from traces.";
    case metric_unknown:
      return "The {name} has a limit, and was not measured on both sides. The base may be too old "
             "for it, or the case may not have one.";
    case newest_build_unusable:
      return "The newest baseline, of {other}, is from another kind of machine, and its reference "
             "build could not be used: {name} An older one served. Run `bench baseline restore`, "
             "or record a new baseline here.";
    case no_longer_runs: return "This case has a baseline, and now cannot run: {name}";
    case outputs_vary:
      return "The outputs were not compared, since they differ from run to run of the same code. "
             "Seed what is random.";
    case no_device_baseline:
      return "The device's part of the trace has no stored numbers. Gate it with `bench gate "
             "--from`, or with `bench ab`.";
    case reference_slower:
      return "The reference takes {amount:.1f} times as long as when it was recorded, so something "
             "may have changed that reaches both sides.";
    case values_changed:
      return "The baseline does not have today's {name}. Both sides ran with that, so the pair "
             "does not show what it costs.";
    case values_on_other_machine:
      return "The baseline does not have today's {name}. Both sides ran with that, and what it "
             "costs shows only on the kind of machine that recorded the baseline.";
    case values_too_noisy:
      return "The baseline does not have today's {name}. Both sides ran with that, and the "
             "times were too noisy to tell whether it costs a little.";
    case values_cost_nothing:
      return "the baseline does not have today's {name}. Both sides ran with that, and the "
             "reference "
             "still takes its recorded time.";
    case values_slowed_reference:
      return "it is slower than recorded, or does other work, with today's {name}. Values that may "
             "be secrets are not kept, so it cannot run with the baseline's.";
    case unproven_slowdown:
      return "Some rows look slower than their limits allow, and the rounds could not prove it: "
             "{name}. That is never taken for a pass. Raise --budget, or use a quieter machine.";
    case negligible_rows:
      return "Some rows stayed unclear, and are too small to matter even together: {name}.";
    case outputs_unchecked:
      return "Outputs that differ are to fail this case, and they could not be compared, since "
             "they vary from run to run or the sides got other inputs. Seed what is random, or "
             "give --on-different-outputs warn.";
    case unclear_rename:
      return "This case may have been renamed, and it cannot be told whether it is one with "
             "{name}, so nothing was compared. Keep the old \"name\" in the suite, or rename one "
             "case at a time.";
    case other_inputs:
      return "The sides did not do the same work: the base was fed {name} and the head {other}. If "
             "that is intended, give the case its new \"shape\" in the suite, or record a new "
             "baseline.";
    case not_traced:
      return "Which files each side's processes use was not checked, since they could not be "
             "traced, so the sides never ran at once. That needs Linux 5.3, a container needs the "
             "right to call ptrace, and a program must be able to run under a debugger.";
    case unfit_numbers:
      return "The baseline's times were recorded on a noisy machine, and cannot clear a case "
             "without its reference build. {name} Record a new baseline.";
    case one_side_whole:
      return "The {name} neither serves turns nor writes a trace, so it was timed whole, and the "
             "other side has layers. Their times cannot be compared. Fix that, or record a new "
             "baseline.";
    case too_few_requests:
      return "The {name} needs {of} requests, and each side served {amount}. Raise --budget.";
    case requests_unpaired:
      return "--requests needs a program that serves turns, and a reference build to pair it with.";
    case gain_on_repeats:
      return "The gain exists only on repeated inputs, as far as was seen: a process's first call "
             "takes {amount:.3g} ms, against {of:.3g} ms in the base. If the head remembers its "
             "answers, give the step many different requests.";
    case broken_base: return "Nothing was compared. The head runs, and the base is broken: {name}";
    case lent_files:
      return "Git ignores {name}, so both sides used your checkout's, and a change there is not "
             "seen.";
    case borrowed_file:
      return "The {other} ran on '{name}', which the other side wrote, so it may not have done "
             "its own work. Let each side keep that file in its own folder.";
    case outside_server:
      return "Part of the work is done by the server at {name}, which neither side started, so a "
             "change in that server is not measured. Let the command start its own.";
    case first_run_slower:
      return "The first run does work that later runs skip. It took {amount:.3g} s in the head and "
             "{of:.3g} s in the base, and one run proves nothing. Let the command begin by "
             "removing what it made, or move that work into the build command.";
    case first_run_only:
      return "The first run does work that later runs skip, and was timed only once: {amount:.3g} "
             "s in the head and {of:.3g} s in the base.";
    case sides_wait: return "They share no core, because they wait for something.";
    case sides_have_helpers:
      return "They have all cores, because they work with several threads or processes.";
    case other_busy_cores:
      return "They have all cores, because the base keeps {of:.1f} busy and the head {amount:.1f}.";
    case shared_file: return "Both use '{name}', and at least one writes it.";
    case shared_address: return "Both use the address {name}.";
    case sides_collide: return "They ran well alone, and failed both times that they ran together.";
    case own_versions:
      return "The sides do not make the same '{name}', so each ran with its own. What both made "
             "was removed afterwards.";
    case threads_unchecked:
      return "With all their threads, the sides were timed too roughly to rule out a slowdown of "
             "{amount:.0f}%. The verdict rests on rounds with one thread.";
    case one_thread:
      return "The rounds used one thread, since both sides keep about {amount:.1f} cores busy when "
             "they run alone.";
    case plain_rounds_decide:
      return "Sharper rounds disagreed with plain runs of each side, so plain runs decide.";
    case one_side_benchmarks:
      return "The {name} runs a suite of benchmarks, and the other side runs none of that harness, "
             "so nothing was compared.";
    case benchmarks_in_turns:
      return "Benchmarks that wait, use threads or keep their own time ran in turns: {amount} in "
             "all, first '{name}'.";
    case benchmarks_on_one_thread:
      return "Benchmarks that use a library's pool of threads had one thread: {amount} in all, "
             "first '{name}'.";
    case benchmarks_ran_alone:
      return "Plain runs decide where sharper rounds disagreed with them: for {amount} in all, "
             "first '{name}'.";
    case new_case: return "This case is new. It runs, but the base has nothing to compare it with.";
  }
  return "{name}";
}

}  // namespace

std::string cause_text(const Cause& cause) {
  const auto shown = [](const std::string& value) {
    return value.empty() ? "unset" : value_to_show(value);
  };
  return fmt::format(fmt::runtime(pattern_of(cause)), fmt::arg("name", cause.name),
                     fmt::arg("base", cause.base), fmt::arg("head", cause.head),
                     fmt::arg("change", shown(cause.base) + " -> " + shown(cause.head)));
}

std::vector<std::string> cause_texts(const std::vector<Cause>& causes) {
  std::vector<std::string> texts(causes.size());
  std::ranges::transform(causes, texts.begin(), cause_text);
  return texts;
}

std::vector<std::string> own_cause_texts(const Change& change, const Outcome& outcome) {
  std::vector<std::string> texts;
  for (const Cause& cause : change.causes) {
    if (std::ranges::count(outcome.diff.differences, cause) == 0)
      texts.push_back(cause_text(cause));
  }
  if (!change.base_name.empty() && change.verdict != RowVerdict::removed)
    texts.push_back("was " + change.base_name);
  return texts;
}

std::string reason_text(const Reason& reason) {
  return fmt::format(
      fmt::runtime(pattern_of(reason)), fmt::arg("name", masked_message(reason.name)),
      fmt::arg("other", reason.other), fmt::arg("amount", reason.amount), fmt::arg("of", reason.of),
      fmt::arg("causes", fmt::format("{}", fmt::join(cause_texts(reason.causes), "; "))));
}

std::vector<std::string> not_checked_texts(const Outcome& outcome) {
  std::vector<std::string> texts;
  if (outcome.reason) texts.push_back(reason_text(outcome.reason));
  for (const Reason& reason : outcome.not_checked) texts.push_back(reason_text(reason));
  return texts;
}

std::vector<std::string> warning_texts(const Outcome& outcome) {
  std::vector<std::string> texts(outcome.warnings.size());
  std::ranges::transform(outcome.warnings, texts.begin(), masked_message);
  const OutputsCheck& outputs = outcome.diff.outputs;
  // A saved comparison has it among its warnings already.
  if (outputs.verdict == OutputsVerdict::different && !outputs.fails &&
      std::ranges::count(texts, outputs_text(outputs)) == 0)
    texts.push_back(outputs_text(outputs));
  return texts;
}

std::string outputs_text(const OutputsCheck& outputs) {
  if (outputs.verdict == OutputsVerdict::not_finite)
    return "The code under test computes NaN or infinity where the base does not.";
  if (outputs.verdict != OutputsVerdict::different) return {};
  if (outputs.change == OutputsChange::vanished)
    return "The outputs differ: the base's step returns a result, and the head's returns none.";
  if (outputs.change == OutputsChange::unrepeated)
    return "The outputs differ: the base always gives one answer to the same request, and the head "
           "does not.";
  if (outputs.difference == 0) return "The outputs differ in number, kind or shape.";
  const char* const opening =
      outputs.fails ? "The outputs differ"
                    : "The outputs differ, as they may after an edit or by your settings";
  if (outputs.change == OutputsChange::text)
    return fmt::format("{}: the head gives another text.", opening);
  return fmt::format(
      "{}: the largest error is {} the base's largest value{}.", opening,
      outputs.difference < 0.99
          ? fmt::format("{:.2g}% of", 100 * outputs.difference)
          : fmt::format("{:g} times", std::round(10 * outputs.difference) / 10),
      outputs.fails ? fmt::format(", and {:g}% is allowed", 100 * outputs.tolerance) : "");
}

std::string substitute_text(const std::vector<std::string>& differences) {
  if (differences.empty()) return "Its libraries and compiler are those of the original.";
  return fmt::format(
      "Its libraries now differ from the original's, and a slowdown from that is hidden: {}.",
      fmt::join(differences, "; "));
}

}  // namespace bench
