#pragma once

#include <deque>

#include "baselines/formats/json.hpp"
#include "harness/runtimes/worker.hpp"

namespace bench::gbench {

// Reads the JSON reports of one program after another while they are written. It goes by lines,
// since a report is no document before its end, and none at all if a counter is NaN.
class ReportStream {
 public:
  enum class Mark : uint8_t { begin, benchmark, end };

  struct Part {
    Mark mark = Mark::begin;
    // Of a benchmark: its repetitions, or else their median.
    std::vector<Json> rows{};
  };

  void add(std::string_view bytes);

  // None while more must come. Whatever lies outside a report is dropped.
  std::optional<Part> next();
  bool has_more() const { return !parts_.empty(); }

 private:
  void add_line(const std::string& line);
  void end_row();

  std::string unfinished_;
  bool is_in_list_ = false;
  Json row_;
  std::vector<Json> rows_;
  // The numbers of the last benchmark, more statistics of which may follow.
  Json finished_;
  std::deque<Part> parts_;
};

// Its own time is its CPU time. If it slept, the rest of its wall time is added, less the time for
// which it was ready without a core: `queued_per_cpu` of its CPU time.
BenchmarkRun run_of(const std::vector<Json>& rows, bool has_slept, double queued_per_cpu);

// The share of its own time in which it was off the CPU, and how often it was called.
double idle_share_of(const std::vector<Json>& rows, const BenchmarkRun& run);
int64_t calls_in(const std::vector<Json>& rows);

}  // namespace bench::gbench
