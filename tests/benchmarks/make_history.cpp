// Fills a store with a simulated history: make_history STORE RUNS CASES
//
// Of each ten cases, the first got faster halfway, the second has been failing for four nights, and
// the third had no verdict in the last two. Two kinds of machine take turns, and the last night is
// today.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "baselines/history/archive.hpp"
#include "harness/system/provenance.hpp"
#include "tests/support/recording.hpp"
#include "tests/support/samples.hpp"

namespace bench {
namespace {

void make_slower(Record& record) {
  record.verdict = Verdict::regression;
  RowRatio& layer = *std::ranges::max_element(record.rows, {}, [](const RowRatio& row) {
    return row.level == Level::layer ? std::round(10 * row.head_ms) : 0;
  });
  record.reason = layer.name + " x2.0";
  layer.cause = "kernel: jit -> gemm";
  for (const auto& [row, factor] : {std::pair(record.rows.data(), 1.12), std::pair(&layer, 2.0)}) {
    row->log_ratio += std::log(factor);
    row->head_ms *= factor;
  }
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  using namespace bench;
  if (argc != 4) return 2;
  const Store store(argv[1]);
  const size_t runs = std::stoul(argv[2]);
  const test::NoiseRecording noise(test::fixture("noise_under_load.csv.gz"));
  for (unsigned number = 0; number < std::stoul(argv[3]); ++number) {
    const unsigned story = number % 10;
    size_t night = 0;
    for (Record record :
         test::simulated_history(noise, runs, story == 0 ? runs / 2 : runs, 0.85, number)) {
      const bool is_run = record.kind == RecordKind::run;
      record.id = fmt::format("model{:02}", number);
      record.date.replace(
          0, 10,
          utc_now(-std::chrono::days(runs - std::min(night + (is_run ? 1 : 0), runs)))
              .substr(0, 10));
      record.machine = night % 2 == 0 ? "AMD EPYC 7763 x4" : "Intel Xeon 8370C x4";
      if (is_run && story == 1 && night + 4 >= runs) make_slower(record);
      if (is_run && story == 2 && night + 2 >= runs) record.verdict = Verdict::inconclusive;
      add_record(store, record);
      night += is_run ? 1 : 0;
    }
  }
}
