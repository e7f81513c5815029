#include "harness/runtimes/attribution.hpp"

#include <fmt/format.h>

#include <algorithm>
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

// A worker is stopped between turns, and its first sample after that holds the pause.
void clip_to_iterations(std::vector<PythonSample>& samples, const Case& result) {
  for (const Iteration* iteration : result.iterations()) {
    const auto first = std::ranges::lower_bound(samples, iteration->start, {}, &PythonSample::time);
    if (first != samples.end())
      first->weight = std::min(first->weight, first->time - iteration->start);
  }
}

bool is_interpreter(const CodeName& code) {
  return code.library == "the program" || code.library.starts_with("libpython") ||
         code.library.starts_with("libc.") || code.library.starts_with("libm.") ||
         code.library.starts_with("[");
}

// The user's own innermost function, which is where a change of theirs would be.
const PythonFrame& caller_in(const PythonSample& sample) {
  const auto own = std::find_if(sample.frames.rbegin(), sample.frames.rend(),
                                [](const PythonFrame& frame) { return frame.is_own; });
  return own == sample.frames.rend() ? sample.frames.back() : *own;
}

std::vector<std::string> stack_of(const PythonSample* sample) {
  std::vector<std::string> frames;
  for (size_t at = 0; sample != nullptr && at < sample->frames.size(); ++at)
    frames.push_back(fmt::format("{} ({})", sample->frames[at].function, sample->frames[at].file));
  return frames;
}

// What was sampled in one row, in nanoseconds.
class Tally {
 public:
  void add_event(const PerfSample& sample) {
    events_[sample.kind].first += static_cast<double>(sample.weight);
    ++events_[sample.kind].second;
  }

  void add_python(const PythonSample& sample, double time) {
    const PythonFrame& caller = caller_in(sample);
    functions_[{caller.function, caller.file, caller.line, ""}] += time;
    stacks_[stack_of(&sample)] += time;
  }

  void add_native(const CodeName& code, const PythonSample* sample, double time) {
    std::string under;
    if (sample != nullptr) {
      const PythonFrame& caller = caller_in(*sample);
      under = fmt::format("{} ({}:{})", caller.function, caller.file, caller.line);
      add_python(*sample, -time);
    }
    functions_[{code.function, code.library, 0, under}] += time;
    std::vector<std::string> stack = stack_of(sample);
    stack.push_back(code.function.empty() ? code.library : code.function);
    stacks_[stack] += time;
  }

  void write(Row& row, double iterations) {
    // Fewer samples of a counter could not tell a change of a few percent.
    constexpr size_t kFewestCounts = 30;
    for (const auto& [code, time] : functions_) {
      const auto& [name, library, line, under] = code;
      if (time > 0) row.functions.push_back({name, library, to_ms(time / iterations), line, under});
    }
    std::ranges::stable_sort(row.functions, std::greater(), &FunctionTime::ms);
    for (const auto& [frames, time] : stacks_) {
      if (time > 0) row.stacks[frames] = to_ms(time / iterations);
    }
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
};

}  // namespace

void attribute_samples(std::vector<PerfSample> native, const std::map<uint64_t, CodeName>& names,
                       std::vector<PythonSample> python, Case& result) {
  std::ranges::stable_sort(native, {}, &PerfSample::time);
  std::ranges::stable_sort(python, {}, &PythonSample::time);
  clip_to_iterations(python, result);
  std::map<uint32_t, Tally> tallies;
  const std::vector<uint32_t> python_rows = rows_of_samples(result, python);
  for (size_t at = 0; at < python.size(); ++at)
    tallies[python_rows[at]].add_python(python[at], static_cast<double>(python[at].weight));
  const std::vector<uint32_t> rows = rows_of_samples(result, native);
  for (size_t at = 0; at < native.size(); ++at) {
    const PerfSample& sample = native[at];
    // The thread that samples Python switches all the time.
    if (sample.kind == PerfSample::Kind::context_switches && !python.empty()) continue;
    tallies[rows[at]].add_event(sample);
    if (sample.kind != PerfSample::Kind::clock) continue;
    CodeName code = names.at(sample.address);
    if (!python.empty() && is_interpreter(code)) continue;
    if (sample.in_kernel) code.library = "the Linux kernel, for " + code.library;
    const auto next = static_cast<size_t>(
        std::ranges::lower_bound(python, sample.time, {}, &PythonSample::time) - python.begin());
    // A layer may end before Python is next sampled.
    const size_t same =
        next > 0 && (next == python.size() || python_rows[next] != rows[at]) ? next - 1 : next;
    const bool has_caller = same < python.size() && python_rows[same] == rows[at];
    tallies[rows[at]].add_native(code, has_caller ? &python[same] : nullptr,
                                 static_cast<double>(sample.weight));
  }
  tallies.erase(kNoRow);
  for (auto& [row, tally] : tallies)
    tally.write(result.info.rows[row],
                static_cast<double>(std::ssize(result.iterations()) * result.calls_per_iteration));
}

}  // namespace bench
