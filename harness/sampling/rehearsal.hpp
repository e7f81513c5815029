#pragma once

#include "harness/cases/judge_options.hpp"
#include "harness/sampling/footprint.hpp"
#include "harness/sampling/host.hpp"
#include "harness/sampling/made_files.hpp"

namespace bench {

// They meet a cost that strikes every 50th call twice.
inline constexpr size_t kRehearsedCalls = 120;

struct RehearsalLength {
  size_t calls = 1;
  // They end it sooner, but never before `fewest_calls`.
  double seconds = 0;
  size_t fewest_calls = 0;
};

// Is shown what each traced run touched. If it returns true, the side runs again.
using AfterTrace = std::function<bool(const Accesses& run, bool has_failed)>;

// Runs one side alone: on all cores, with the user's own thread settings, and never stopped. The
// user's own code is traced.
Footprint rehearse(const StartWorker& start, bool is_users_code, const RehearsalLength& length,
                   const Host& host, const AfterTrace& after = {});

// The base and then the head, for long enough to meet rare and late costs.
Footprints rehearse_sides(const std::array<StartWorker, 2>& sides,
                          const std::array<bool, 2>& are_users_code, const JudgeOptions& options,
                          const Host& host, MadeFiles& made,
                          const std::array<AfterTrace, 2>& after = {});

// Where the tracer distorted the times, takes them from a further run of each side without it.
void correct_traced_times(const std::array<StartWorker, 2>& sides, const JudgeOptions& options,
                          const Host& host, Footprints& footprints);

}  // namespace bench
