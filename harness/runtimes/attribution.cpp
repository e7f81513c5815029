#include "harness/runtimes/attribution.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <tuple>

namespace bench {
namespace {

constexpr uint32_t kNoRow = UINT32_MAX;

// For each sample, in order of time: the innermost layer that was running, on any thread.
template <typename Sample>
std::vector<uint32_t> rows_of_samples(const Case& result, const std::vector<Sample>& samples) {
  std::vector<uint32_t> rows(samples.size(), kNoRow);
  const auto first_after = [&](int64_t time) {
    return rows.begin() +
           (std::ranges::lower_bound(samples, time, {}, &Sample::time) - samples.begin());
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

// Moves each to the middle of the time that it is known for, since a layer may end before Python is
// sampled. A worker is stopped between turns, and its first sample after that holds the pause.
void place_in_iterations(std::vector<PythonSample>& samples, const Case& result) {
  for (const Iteration* iteration : result.iterations()) {
    const auto first = std::ranges::lower_bound(samples, iteration->start, {}, &PythonSample::time);
    if (first == samples.end() || first->time - first->held >= iteration->start) continue;
    first->held = first->time - iteration->start;
    first->weight = std::min(first->weight, first->held);
  }
  for (PythonSample& sample : samples) sample.time -= sample.held / 2;
  std::ranges::stable_sort(samples, {}, &PythonSample::time);
}

bool is_interpreter(const CodeName& code) {
  return code.library == "the program" || code.library.starts_with("libpython") ||
         code.library.starts_with("libc.") || code.library.starts_with("libm.") ||
         code.library.starts_with("[");
}

std::string frame_text(const PythonFrame& frame) {
  return frame.line == 0 ? fmt::format("{} ({})", frame.function, frame.file)
                         : fmt::format("{} ({}:{})", frame.function, frame.file, frame.line);
}

// The user's own innermost function is where a change of theirs would be. Empty if that is the
// innermost of all, or there is none.
std::string own_caller(const PythonSample& sample) {
  const auto own = std::find_if(sample.frames.rbegin(), sample.frames.rend(),
                                [](const PythonFrame& frame) { return frame.is_own; });
  return own == sample.frames.rend() || own == sample.frames.rbegin() ? "" : frame_text(*own);
}

std::vector<std::string> stack_of(const PythonSample* sample) {
  std::vector<std::string> frames;
  for (size_t at = 0; sample != nullptr && at < sample->frames.size(); ++at)
    frames.push_back(frame_text(sample->frames[at]));
  return frames;
}

CodeName code_of(const PerfSample& sample, const std::map<uint64_t, CodeName>& names) {
  CodeName code = names.at(sample.address);
  if (sample.in_kernel) code.library = "the Linux kernel, for " + code.library;
  return code;
}

// What was sampled in one row, in nanoseconds.
class Tally {
 public:
  void add_event(const PerfSample& sample) {
    events_[sample.kind].first += static_cast<double>(sample.weight);
    ++events_[sample.kind].second;
  }

  // The sample's time is shared among the native code that ran while it is known to have been
  // there.
  void add_python(const PythonSample& sample, std::span<const PerfSample> clock,
                  const std::map<uint64_t, CodeName>& names) {
    const int64_t period = clock.empty() ? 0 : clock[0].weight;
    const auto from = [&](int64_t time) {
      return std::ranges::lower_bound(clock, time, {}, &PerfSample::time);
    };
    const std::span inside(from(sample.time - (sample.held / 2) - (period / 2)),
                           from(sample.time + (sample.held / 2)));
    auto rest = static_cast<double>(sample.weight);
    // While it waits there are no native samples.
    const double each = rest / std::max({static_cast<double>(inside.size()), 1.0,
                                         static_cast<double>(std::min(sample.held, sample.weight)) /
                                             static_cast<double>(std::max<int64_t>(period, 1))});
    for (const PerfSample& native : inside) {
      if (is_interpreter(names.at(native.address))) continue;
      add_native(code_of(native, names), &sample, each);
      rest -= each;
    }
    const PythonFrame& frame = sample.frames.back();
    functions_[{frame.function, frame.file, frame.line, own_caller(sample)}] += rest;
    stacks_[stack_of(&sample)] += rest;
    note_period(std::max(sample.weight - sample.held, period));
  }

  void add_native(const CodeName& code, const PythonSample* sample, double time) {
    std::string under;
    if (sample != nullptr) {
      const std::string own = own_caller(*sample);
      under = frame_text(sample->frames.back()) + (own.empty() ? "" : ", under " + own);
    }
    functions_[{code.function, code.library, 0, under}] += time;
    std::vector<std::string> stack = stack_of(sample);
    stack.push_back(code.function.empty() ? code.library : code.function);
    stacks_[stack] += time;
  }

  void note_period(int64_t period) { period_ = std::max(period_, period); }

  void write(Row& row, double iterations) {
    // Fewer samples of a counter could not tell a change of a few percent.
    constexpr size_t kFewestCounts = 30;
    for (const auto& [code, time] : functions_) {
      const auto& [name, library, line, under] = code;
      if (time >= 1)
        row.functions.push_back({name, library, to_ms(time / iterations), line, under});
    }
    std::ranges::stable_sort(row.functions, std::greater(), &FunctionTime::ms);
    for (const auto& [frames, time] : stacks_) {
      if (time > 0) row.stacks[frames] = to_ms(time / iterations);
    }
    row.sample_ms = to_ms(period_) / iterations;
    const auto count = [&](PerfSample::Kind kind, size_t fewest) {
      return events_[kind].second < fewest ? 0 : events_[kind].first / iterations;
    };
    using enum PerfSample::Kind;
    row.events = {count(page_faults, 0), count(context_switches, 0),
                  count(instructions, kFewestCounts), count(cycles, kFewestCounts)};
  }

 private:
  std::map<std::tuple<std::string, std::string, int64_t, std::string>, double> functions_;
  std::map<std::vector<std::string>, double> stacks_;
  std::map<PerfSample::Kind, std::pair<double, size_t>> events_;
  int64_t period_ = 0;
};

}  // namespace

void attribute_samples(std::vector<PerfSample> native, const std::map<uint64_t, CodeName>& names,
                       std::vector<PythonSample> python, Case& result) {
  std::ranges::stable_sort(native, {}, &PerfSample::time);
  std::ranges::stable_sort(python, {}, &PythonSample::time);
  place_in_iterations(python, result);
  std::map<uint32_t, Tally> tallies;
  std::vector<PerfSample> clock;
  const std::vector<uint32_t> rows = rows_of_samples(result, native);
  for (size_t at = 0; at < native.size(); ++at) {
    const PerfSample& sample = native[at];
    // The thread that helps to sample Python switches all the time.
    if (sample.kind == PerfSample::Kind::context_switches && !python.empty()) continue;
    Tally& tally = tallies[rows[at]];
    tally.add_event(sample);
    if (sample.kind != PerfSample::Kind::clock) continue;
    clock.push_back(sample);
    if (!python.empty()) continue;
    tally.add_native(code_of(sample, names), nullptr, static_cast<double>(sample.weight));
    tally.note_period(sample.weight);
  }
  const std::vector<uint32_t> python_rows = rows_of_samples(result, python);
  for (size_t at = 0; at < python.size(); ++at)
    tallies[python_rows[at]].add_python(python[at], clock, names);
  tallies.erase(kNoRow);
  for (auto& [row, tally] : tallies)
    tally.write(result.info.rows[row],
                static_cast<double>(std::ssize(result.iterations()) * result.calls_per_iteration));
}

}  // namespace bench
