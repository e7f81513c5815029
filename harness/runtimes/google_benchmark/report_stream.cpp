#include "harness/runtimes/google_benchmark/report_stream.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "baselines/model/statistics.hpp"
#include "harness/traces/dialects/summaries.hpp"

namespace bench::gbench {
namespace {

constexpr std::string_view kRowEnd = "    }";
constexpr double kLeastBusyShare = 0.05;

}  // namespace

void ReportStream::add(std::string_view bytes) {
  for (const char letter : bytes) {
    if (letter == '\n') {
      add_line(std::exchange(unfinished_, {}));
      continue;
    }
    unfinished_ += letter;
    // Its comma and newline come only with the next row.
    if (is_in_list_ && unfinished_ == kRowEnd) end_row();
  }
}

void ReportStream::add_line(const std::string& line) {
  if (line == R"(  "benchmarks": [)" || (is_in_list_ && line == "  ]")) {
    if (is_in_list_ && line != "  ]")
      fail("two of its programs run at once. Run them one after another");
    is_in_list_ = line != "  ]";
    parts_.push_back({is_in_list_ ? Mark::begin : Mark::end});
    rows_.clear();
    finished_ = {};
  } else if (is_in_list_ && line.starts_with("      \"")) {
    const Json member = Json::parse(
        "{" + line.substr(0, line.size() - (line.ends_with(',') ? 1 : 0)) + "}", nullptr, false);
    // A counter may have the name of a member, and comes after it.
    if (!member.is_object()) return;
    for (const auto& [key, value] : member.items()) row_.emplace(key, Json(value));
  }
}

void ReportStream::end_row() {
  Json row = std::exchange(row_, {});
  if (!row.contains("run_name")) fail("a benchmark has a name that is not UTF-8 text");
  const Json key = {row.value("family_index", 0), row.value("per_family_instance_index", 0)};
  // A benchmark may be set to report only statistics, which otherwise follow its repetitions.
  const bool is_statistic = row.value("run_type", "") == "aggregate";
  if (is_statistic && (key == finished_ || row.value("aggregate_name", "") != "median")) return;
  const bool is_last = row.value("repetition_index", 0) + 1 >= row.value("repetitions", 1);
  rows_.push_back(std::move(row));
  if (!is_last && !is_statistic) return;
  finished_ = key;
  parts_.push_back({Mark::benchmark, std::exchange(rows_, {})});
}

std::optional<ReportStream::Part> ReportStream::next() {
  if (parts_.empty()) return std::nullopt;
  Part part = std::move(parts_.front());
  parts_.pop_front();
  return part;
}

BenchmarkRun run_of(const std::vector<Json>& rows, bool has_slept, double queued_per_cpu) {
  BenchmarkRun run{.name = rows.at(0).at("run_name")};
  run.family = run.name.substr(0, run.name.find('/'));
  run.needs_wall_clock =
      rows[0].value("threads", 1) > 1 || run.name.find("/manual_time") != std::string::npos;
  for (const Json& row : rows) {
    const double wall = gbench_nanoseconds(row, "real_time");
    const double cpu = gbench_nanoseconds(row, "cpu_time");
    if (wall < 0 || cpu < 0) {
      run.is_skipped = row.value("skipped", false);
      run.fault = row.value("error_message", row.value("skip_message", ""));
      if (run.fault.empty()) run.fault = "it gave no reason";
      break;
    }
    run.wall_ns.push_back(wall);
    // One that hardly computes was queued between its loops, if at all.
    const double queued = cpu > kLeastBusyShare * wall ? cpu * queued_per_cpu : 0;
    run.own_ns.push_back(has_slept ? std::max(cpu, wall - queued) : cpu);
  }
  return run;
}

double idle_share_of(const std::vector<Json>& rows, const BenchmarkRun& run) {
  std::vector<double> shares;
  shares.reserve(run.own_ns.size());
  for (size_t at = 0; at < run.own_ns.size(); ++at)
    shares.push_back(1 - ((gbench_nanoseconds(rows[at], "cpu_time") + 1) / (run.own_ns[at] + 1)));
  return shares.empty() ? 0 : median(shares);
}

int64_t calls_in(const std::vector<Json>& rows) {
  int64_t calls = 0;
  for (const Json& row : rows) calls += row.value("iterations", int64_t{0});
  return std::max<int64_t>(calls, 1);
}

}  // namespace bench::gbench
