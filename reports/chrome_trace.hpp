#pragma once

#include <string>

#include "baselines/formats/format.hpp"
#include "baselines/model/result.hpp"

namespace bench {

// The format of the trace's "otherData", which holds what events cannot.
inline constexpr Format kTraceFormat{
    .name = "bench-trace", .version = 1, .holds_outside_text = true};

// A trace for Perfetto or chrome://tracing, with one process per case. It reads back whole.
std::string write_chrome_trace(const Result& result);

}  // namespace bench
