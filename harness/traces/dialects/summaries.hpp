#pragma once

#include <array>

#include "base/error.hpp"
#include "baselines/formats/format.hpp"
#include "baselines/model/result.hpp"
#include "harness/traces/console_text.hpp"

namespace bench {

// Other tools' results, which hold times by benchmark or by layer and no events. Each reader may
// throw on a document that is not as its tool writes it, and may return a case without rounds.

Case read_gbench(const Json& document);
// One of a row's times. Negative for a run that failed or was skipped, which has them all the same.
double gbench_nanoseconds(const Json& row, const char* key);
Case read_pytest_benchmark(const Json& document);
Case read_hyperfine(const Json& document);

// Both from the array of their records.
Case read_llama_bench(const Json& records);
Case read_trtexec(const Json& records);

// The per-layer counters of OpenVINO's benchmark_app.
Case read_openvino_json(const Json& document);

// Its text says what a file holds that is more than one run.
class SeveralRuns : public Error {
 public:
  using Error::Error;
};

// What the tools print, and their CSV. Each returns none for a text that has nothing of its tool.
std::optional<Case> read_llama_bench_text(const Lines& lines);
std::optional<Case> read_openvino_text(const Lines& lines);
std::optional<Case> read_benchdnn_text(const Lines& lines);
std::optional<Case> read_gbench_text(const Lines& lines);
std::optional<Case> read_key_averages_text(const Lines& lines);

inline constexpr std::array kTextReaders = {read_llama_bench_text, read_openvino_text,
                                            read_benchdnn_text, read_gbench_text,
                                            read_key_averages_text};

}  // namespace bench
