#include "harness/runtimes/sampled_worker.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "harness/runtimes/runtimes.hpp"
#include "harness/system/perf_events.hpp"
#include "harness/system/symbols.hpp"

namespace bench {
namespace {

constexpr uint32_t kNoRow = UINT32_MAX;

// For each sample, in order of time: the innermost layer that was running, on any thread.
std::vector<uint32_t> rows_of_samples(const Case& result, const std::vector<PerfSample>& samples) {
  std::vector<uint32_t> rows(samples.size(), kNoRow);
  const auto first_after = [&](int64_t time) {
    return rows.begin() +
           (std::ranges::lower_bound(samples, time, {}, &PerfSample::time) - samples.begin());
  };
  for (const Iteration* iteration : result.iterations()) {
    std::vector<Span> spans = iteration->spans;
    std::ranges::stable_sort(spans, std::greater(), &Span::duration);
    for (const Span& span : spans) {
      if (result.info.rows[span.row].role == RowRole::layer)
        std::fill(first_after(span.start), first_after(span.start + span.duration), span.row);
    }
  }
  return rows;
}

// What was sampled in one row.
struct Tally {
  std::map<CodeName, double> nanoseconds;
  std::map<PerfSample::Kind, std::pair<double, size_t>> events;

  void write(Row& row, double iterations) {
    // Fewer samples of a counter could not tell a change of a few percent.
    constexpr size_t kFewestCounts = 30;
    for (const auto& [code, time] : nanoseconds)
      row.functions.push_back({code.function, code.library, to_ms(time / iterations)});
    std::ranges::stable_sort(row.functions, std::greater(), &FunctionTime::ms);
    const auto count = [&](PerfSample::Kind kind, size_t fewest) {
      return events[kind].second < fewest ? 0 : events[kind].first / iterations;
    };
    using enum PerfSample::Kind;
    row.events = {count(page_faults, 0), count(context_switches, 0),
                  count(instructions, kFewestCounts), count(cycles, kFewestCounts)};
  }
};

class SampledWorker : public Worker {
 public:
  SampledWorker(std::unique_ptr<Worker> worker, int64_t period_ns)
      : worker_(std::move(worker)),
        symbols_(worker_->process()),
        sampler_(worker_->process(), period_ns) {}

  void bind_threads(int first_cpu, bool has_helpers) override {
    worker_->bind_threads(first_cpu, has_helpers);
  }

  std::vector<int64_t> take_turn(const Turn& turn) override {
    std::vector<int64_t> durations = worker_->take_turn(turn);
    std::ranges::move(sampler_.take(), std::back_inserter(samples_));
    return durations;
  }

  Result finish() override {
    // While the process is still there.
    std::unordered_map<uint64_t, CodeName> names;
    for (const PerfSample& sample : samples_) {
      if (sample.kind == PerfSample::Kind::clock && !names.contains(sample.address))
        names[sample.address] = symbols_.name_of(sample.address);
    }
    Result result = worker_->finish();
    Case& host = result.cases.at(0);
    std::ranges::stable_sort(samples_, {}, &PerfSample::time);
    const std::vector<uint32_t> rows = rows_of_samples(host, samples_);
    std::map<uint32_t, Tally> tallies;
    for (size_t at = 0; at < samples_.size(); ++at) {
      if (rows[at] == kNoRow) continue;
      const PerfSample& sample = samples_[at];
      Tally& tally = tallies[rows[at]];
      tally.events[sample.kind].first += static_cast<double>(sample.weight);
      ++tally.events[sample.kind].second;
      if (sample.kind != PerfSample::Kind::clock) continue;
      CodeName code = names.at(sample.address);
      if (sample.in_kernel) code.library = "the Linux kernel, for " + code.library;
      tally.nanoseconds[code] += static_cast<double>(sample.weight);
    }
    for (auto& [row, tally] : tallies)
      tally.write(host.info.rows[row], static_cast<double>(host.iterations().size()));
    return result;
  }

 private:
  std::unique_ptr<Worker> worker_;
  Symbols symbols_;
  PerfSampler sampler_;
  std::vector<PerfSample> samples_;
};

}  // namespace

StartWorker sampled_workers(WorkerSpec spec, double timeout, double iteration_ms) {
  // At most 10,000 samples a second, and few enough in one turn for the kernel's buffer.
  const int64_t period_ns = std::llround(std::max(1e5, iteration_ms * 1e6 / 4000));
  spec.variables["ONEDNN_JIT_PROFILE"] = "2";
  return [start = workers_of(spec, timeout), period_ns](bool afresh) {
    std::unique_ptr<Worker> worker = start(afresh);
    if (worker->process() == 0) fail("only a program that serves turns can be sampled.");
    return std::make_unique<SampledWorker>(std::move(worker), period_ns);
  };
}

}  // namespace bench
