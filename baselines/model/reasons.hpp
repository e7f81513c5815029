#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace bench {

// The judge and the gate return these values, and reports/explanations.hpp puts them into words.

// Something that differs between the two sides, and so may explain a change.
struct Cause {
  enum class Kind : uint8_t {
    // Read back from a saved comparison, which holds only the words. They are in `name`.
    recorded,
    cpu,
    instruction_sets,
    cores,
    isa,
    threads,
    model_file,
    option,
    library,
    compiler,
    build_flags,
    setting,
    rebuilt_files,
    new_fallback,
    reference_kernel,
    kernel,
    denormal_weights,
    denormal_inputs,
    op,
    shapes,
    layouts,
    new_layer,
    new_reorder,
    reorder_before,
    fused,
    split,
    replaced,
    provider,
    // Of one layer, and of the whole model: the operations that the file has there.
    layer_operations,
    model_operations,
    with_conversions,
    worst_layers,
    worst_modules,
    time_grows,
    memory_grows,
    slow_requests,
    operators_inside,
    lost_fast_path,
    attribute,
    worst_of_phase,
    types,
    intermittent,
    page_faults,
    context_switches,
    // For these two, `base` is the change in instructions and `head` that in cycles.
    more_work,
    slower_work,
  };

  Kind kind = Kind::recorded;
  // The option, library, variable, files or layer, for the kinds that concern one.
  std::string name{};
  std::string base{};
  std::string head{};

  bool operator==(const Cause&) const = default;
};

// Why a case was skipped, failed or has no verdict, or why a part of it was not checked.
struct Reason {
  enum class Kind : uint8_t {
    none,
    // For these three, `name` is a whole message: a saved one, or that of an exception.
    recorded,
    error,
    unsupported,
    no_baseline,
    // It had none, and the same job has since stored one.
    first_baseline,
    no_reference_build,
    other_machine,
    other_profiler,
    case_on_one_side,
    layer_on_one_side,
    device_in_some_runs,
    missing_shard,
    benchmark_failed,
    unsure_period,
    one_run,
    too_few_runs,
    busy_machine,
    noisy,
    too_few_rounds,
    budget_spent,
    unrepeatable,
    empty_head,
    cut_short,
    little_matched,
    only_total,
    shapes_on_one_side,
    benchmark_gone,
    benchmark_added,
    typical_slower,
    unclear_rows,
    part_missing,
    older_rows,
    metric_unknown,
    newest_build_unusable,
    no_longer_runs,
    new_case,
    same_program,
    removed_case,
    outputs_vary,
    no_device_baseline,
    reference_slower,
    requests_unpaired,
    too_few_requests,
    one_side_whole,
    unfit_numbers,
    not_traced,
    other_inputs,
    unclear_rename,
    outputs_unchecked,
    negligible_rows,
    unproven_slowdown,
    // `name` lists the changed values that are not kept.
    values_changed,
    values_on_other_machine,
    values_too_noisy,
    values_cost_nothing,
    values_slowed_reference,
    gain_on_repeats,
    // `name` is the base's error.
    broken_base,
    lent_files,
    // What a rehearsal shows to be beyond the rounds. `name` is the file or the address.
    borrowed_file,
    outside_server,
    first_run_slower,
    first_run_only,
    threads_unchecked,
    // Why the rounds are paired as they are.
    sides_wait,
    sides_have_helpers,
    other_busy_cores,
    shared_file,
    shared_address,
    sides_collide,
    own_versions,
    one_thread,
    plain_rounds_decide,
    one_side_benchmarks,
    benchmarks_in_turns,
    benchmarks_on_one_thread,
    benchmarks_ran_alone,
  };

  Kind kind = Kind::none;
  // What it concerns, and a second name where the kind needs one.
  std::string name{};
  std::string other{};
  // As in "3 of 40".
  double amount = 0;
  double of = 0;
  std::vector<Cause> causes{};

  explicit operator bool() const { return kind != Kind::none; }
};

}  // namespace bench
