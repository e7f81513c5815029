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

// Runs one side alone: on all cores, with the user's own thread settings, and never stopped. The
// user's own code is traced.
Footprint rehearse(const StartWorker& start, bool is_users_code, const RehearsalLength& length,
                   const Host& host);

// The base and then the head, for long enough to meet rare and late costs. Where the tracer
// distorts the times, they come from a further run without it.
Footprints rehearse_sides(const std::array<StartWorker, 2>& sides,
                          const std::array<bool, 2>& are_users_code, const JudgeOptions& options,
                          const Host& host, MadeFiles& made);

}  // namespace bench
