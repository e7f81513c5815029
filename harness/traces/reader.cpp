#include "harness/traces/reader.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/mask.hpp"
#include "baselines/formats/comparison_file.hpp"
#include "baselines/formats/json.hpp"
#include "baselines/formats/result_file.hpp"
#include "baselines/model/aggregate.hpp"
#include "baselines/model/metrics.hpp"
#include "baselines/model/statistics.hpp"
#include "harness/traces/collector.hpp"
#include "harness/traces/dialects/onednn.hpp"
#include "harness/traces/dialects/own.hpp"
#include "harness/traces/dialects/summaries.hpp"
#include "harness/traces/document.hpp"
#include "harness/traces/iterations.hpp"
#include "harness/traces/numbering.hpp"
#include "harness/traces/symbol_names.hpp"
#include "reports/chrome_trace.hpp"
#include "reports/wording.hpp"

namespace bench {
namespace {

constexpr const char* kCutShort =
    "the file stops inside an event, which was dropped with all that should have followed.";

std::string id_from(const std::string& origin) {
  Path name = Path(origin).filename();
  if (is_one_of(name.extension().string(), {".gz", ".zst", ".xz", ".bz2", ".zip"}))
    name = name.stem();
  return name.stem();
}

[[noreturn]] void fail_without_operators(const Timeline& timeline, const std::string& origin) {
  std::vector<std::string> held = timeline.warnings;
  std::vector<std::string> counts;
  counts.reserve(timeline.event_counts.size());
  for (const auto& [kind, count] : timeline.event_counts)
    counts.push_back(fmt::format("{} {}", count, kind));
  for (size_t at = 0; at < std::min<size_t>(timeline.types.size(), 3); ++at) {
    held.push_back(fmt::format("It names '{}'.", timeline.types[at].name));
  }
  fail(
      "'{}' has no operator calls. Its events: {}. {}{}Record it with operator profiling on, while "
      "the network runs.",
      origin, counts.empty() ? "none" : fmt::format("{}", fmt::join(counts, ", ")),
      fmt::join(held, " "), held.empty() ? "" : " ");
}

// `read` may throw whatever the JSON library does.
std::optional<Result> summary_if_any(const std::function<std::optional<Case>()>& read,
                                     const std::string& origin) {
  std::optional<Case> summary;
  try {
    summary = read();
  } catch (const SeveralRuns& error) {
    fail("'{}' holds {}. Put each in a file of its own, and give both to `bench compare`.", origin,
         error.what());
  } catch (const std::exception& error) {
    Format::fail_damaged(origin, error);
  }
  if (!summary) return std::nullopt;
  if (summary->rounds.empty())
    fail("'{}' holds no time of a benchmark or a layer, only errors or skips.", origin);
  summary->info.id = id_from(origin);
  summary->info.row_scheme = RowScheme::detailed;
  return Result{{std::move(*summary)}};
}

Result summary_of(const std::function<Case()>& read, const std::string& origin) {
  return summary_if_any(read, origin).value_or(Result());
}

// An array of them, or one to a line.
Json read_json_records(ByteSource source, const std::string& origin) {
  Scanner scanner(std::move(source), origin);
  if (scanner.peek() == '[') return scanner.value();
  Json records = Json::array();
  while (scanner.peek() != Scanner::kEnd) records.push_back(scanner.value());
  return records;
}

// A profiler names them in members such as "cuda_runtime_version".
void note_versions(const Json& members, Strings& libraries) {
  constexpr std::string_view kEnding = "_version";
  for (const auto& [key, value] : properties_from(members)) {
    if (key.ends_with(kEnding))
      libraries[key.substr(0, key.size() - kEnding.size())] = property_text(value);
  }
}

Result result_of(Timeline timeline, bool is_open, const std::string& origin,
                 const TraceOptions& options) {
  Classifier classify;
  const Dialect& dialect = *std::ranges::find_if(kDialects, [&](const Dialect& candidate) {
    return static_cast<bool>(classify = candidate.recognise(timeline));
  });
  Activities all = classify_calls(timeline, dialect, classify, options.row_scheme);
  Result result;
  for (const bool on_device : {false, true}) {
    Activity activity = std::move(all.places[on_device ? 1 : 0]);
    const auto is_call = [](const TraceCall& call) { return call.role != RowRole::annotation; };
    if (std::ranges::none_of(activity.calls, is_call)) continue;
    Case each{.info = {.id = on_device ? device_id(id_from(origin)) : id_from(origin),
                       .source = std::string(dialect.name),
                       .environment = timeline.environment,
                       .warnings = std::exchange(timeline.warnings, {}),
                       .is_cut_short = timeline.is_cut_short || (is_open && dialect.ends_its_files),
                       .row_scheme = options.row_scheme,
                       .traits = {.kernels_are_providers = dialect.names_providers,
                                  .is_device = on_device}}};
    std::vector<Iteration> iterations(1);
    if (!options.totals_only) {
      iterations = assign_iterations(activity, all.marks, on_device, options.iterations, each.info);
    }
    if (iterations.size() > 1 && iterations[0].duration > 0)
      each.info.metrics[kFirstIterationMetric] = iterations[0].duration;
    number_layers(activity, std::move(iterations),
                  on_device && !dialect.device_runs_operators ? "kernel" : kOperatorCategory, each);
    result.cases.push_back(std::move(each));
  }
  if (result.cases.empty()) fail_without_operators(timeline, origin);
  for (Counter& counter : timeline.counters) {
    const bool on_device = counter.name.find("gpu/") != std::string::npos;
    (on_device ? result.cases.back() : result.cases.front()).counters.push_back(std::move(counter));
  }
  return result;
}

Saved read_json(ByteSource source, const std::string& origin, const TraceOptions& options) {
  Scanner scanner(std::move(source), origin);
  Collector collector(origin);
  std::optional<OwnTraceReader> own;
  bool first = true;
  const Envelope envelope = read_document(scanner, [&](const Event& event, const Json& members) {
    if (std::exchange(first, false) && kTraceFormat.matches(members.value("otherData", Json()))) {
      own.emplace(members["otherData"], origin);
    }
    own ? own->take(event) : collector.take(event);
  });
  const Json& document = envelope.members;
  if (kResultFormat.matches(document)) return read_result(document, origin);
  if (kComparisonFormat.matches(document)) return read_comparison(document, origin);
  if (document.contains("benchmarks"))
    return summary_of(
        [&] {
          return document.contains("machine_info") ? read_pytest_benchmark(document)
                                                   : read_gbench(document);
        },
        origin);
  if (document.contains("avg_performance") || document.contains("detailed_performance"))
    return summary_of([&] { return read_openvino_json(document); }, origin);
  if (first && document.contains(Json::json_pointer("/results/0/command")))
    return summary_of([&] { return read_hyperfine(document); }, origin);
  if (first && document.contains("format"))
    throw NotATrace(fmt::format("'{}' is a {} file, not a result or a trace.", origin,
                                json_line(document["format"])));
  if (first && !envelope.other_keys.empty() && !envelope.has_event_list)
    throw NotATrace(
        fmt::format("'{}' has no events, and so no operator calls. It is JSON with the keys: {}.",
                    origin, fmt::join(envelope.other_keys, ", ")));
  if (own && envelope.is_open) fail("'{}' is cut short. Copy or record it again.", origin);
  if (own) return own->finish();
  Timeline timeline = collector.finish();
  timeline.is_cut_short = envelope.cut_short;
  note_versions(document, timeline.environment.libraries);
  note_versions(document.value("otherData", Json::object()), timeline.environment.libraries);
  Result result = result_of(std::move(timeline), envelope.is_open, origin, options);
  if (envelope.cut_short) result.cases.at(0).info.warnings.emplace_back(kCutShort);
  return result;
}

Saved read_any_json(ByteSource source, const std::string& origin, const TraceOptions& options) {
  const std::string start = look_ahead(source, 4096);
  const auto has = [&](const char* words) { return start.find(words) != std::string::npos; };
  if (has("\"ph\"") || has("\"format\"") ||
      !(has("\"averageMs\"") || (has("\"n_prompt\"") && has("\"avg_ns\""))))
    return read_json(std::move(source), origin, options);
  const Json records = read_json_records(std::move(source), origin);
  return summary_of(
      [&] { return has("\"averageMs\"") ? read_trtexec(records) : read_llama_bench(records); },
      origin);
}

// None if the text holds nothing of any tool, or is a oneDNN log, which may be of any length.
std::optional<Saved> read_pasted(ByteSource& source, const std::string& origin,
                                 const TraceOptions& options) {
  constexpr size_t kMostBytes = size_t{16} << 20;
  const std::string text = look_ahead(source, kMostBytes);
  if (has_verbose_line(text) || text.size() >= kMostBytes) return std::nullopt;
  const Lines lines = console_lines(text);
  for (const auto read : kTextReaders) {
    if (std::optional<Result> result = summary_if_any([&] { return read(lines); }, origin))
      return std::move(*result);
  }
  const std::string json = json_among(lines);
  try {
    if (!json.empty()) return read_any_json(bytes_of(json), origin, options);
  } catch (const Error& error) {
    // Any log or README may have some JSON in it.
    throw NotATrace(
        fmt::format("only the JSON among the lines of '{}' was read. {}", origin, error.what()));
  }
  return std::nullopt;
}

Result read_text(const ByteSource& source, std::string_view start, const std::string& origin,
                 const TraceOptions& options) {
  // A run that wrote nothing, or was never fetched, must not pass for a stray file.
  const auto refuse = [&](const std::string& message) {
    if (has_trace_extension(origin)) throw Error(message);
    throw NotATrace(message);
  };
  if (start.find_first_not_of(" \r\n") == std::string_view::npos)
    refuse(fmt::format("'{}' is empty. Did the profiler write its file before the program ended?",
                       origin));
  if (start.starts_with("version https://git-lfs"))
    refuse(fmt::format("'{}' is a Git LFS pointer. Fetch the file with `git lfs pull`.", origin));
  Timeline timeline = read_verbose_log(source, origin, options.row_scheme);
  if (timeline.event_counts.empty() && timeline.types.empty() && timeline.warnings.empty()) {
    throw NotATrace(fmt::format(
        "'{}' is neither JSON, at byte 0, nor a oneDNN verbose log, nor what llama-bench, "
        "PyTorch, OpenVINO, benchdnn or Google Benchmark print, in up to 16 MiB. It begins: {}",
        origin, printable(masked_output(start).substr(0, 40))));
  }
  return result_of(std::move(timeline), false, origin, options);
}

Saved read_by_content(ByteSource source, const std::string& origin, const TraceOptions& options) {
  const std::string start = look_ahead(source, size_t{1} << 16);
  if (!has_verbose_line(start)) {
    if (begins_like_json(start)) return read_any_json(std::move(source), origin, options);
    if (std::optional<Saved> pasted = read_pasted(source, origin, options))
      return std::move(*pasted);
  }
  return read_text(source, start, origin, options);
}

void skip_iterations(Case& result, size_t count, bool may_stay_whole) {
  const size_t held = result.iterations().size();
  if (count >= held) {
    const std::string text = fmt::format("--skip {} leaves nothing of the {} in '{}'", count,
                                         counted(held, "iteration"), result.info.id);
    if (!may_stay_whole) fail("{}.", text);
    result.info.warnings.push_back(text + ", so it is not used there.");
    return;
  }
  // A saved result may carry this from when it was read whole.
  std::erase_if(result.info.warnings, [](const std::string& warning) {
    return warning.starts_with("the first iteration is cold");
  });
  const int64_t cut = result.iterations()[count]->start;
  for (Round& round : result.rounds) {
    const size_t dropped = std::min(count, round.iterations.size());
    round.iterations.erase(round.iterations.begin(),
                           round.iterations.begin() + static_cast<ptrdiff_t>(dropped));
    count -= dropped;
  }
  std::erase_if(result.outside, [&](const Span& span) { return span.start < cut; });
}

void point_out_cold_start(Case& result) {
  constexpr double kCold = 1.15;
  const std::vector<double> times = iteration_times(result);
  if (result.info.source == kMeasuredSource || times.size() < 2 ||
      result.info.traits.has_independent_rows)
    return;
  const double typical = median({times.begin() + 1, times.end()});
  if (typical <= 0 || times[0] < kCold * typical || times[0] < std::ranges::max(times)) return;
  const std::string warning = fmt::format(
      "the first iteration is cold: it took {:.1f}x the typical one. --skip 1 leaves it out.",
      times[0] / typical);
  if (std::ranges::count(result.info.warnings, warning) == 0)
    result.info.warnings.push_back(warning);
}

}  // namespace

bool has_trace_extension(const Path& path) {
  return is_one_of(path.extension().string(), {".json", ".jsonl", ".gz", ".zst", ".xz", ".bz2"});
}

Saved read_saved(ByteSource source, const std::string& origin, const TraceOptions& options) {
  Saved saved = read_by_content(decoded(std::move(source), origin), origin, options);
  if (auto* result = std::get_if<Result>(&saved)) {
    // A host and its device may show different periods.
    const bool suits_some = std::ranges::any_of(
        result->cases, [&](const Case& each) { return each.iterations().size() > options.skip; });
    for (Case& each : result->cases) {
      if (options.skip > 0) skip_iterations(each, options.skip, suits_some);
      if (!options.totals_only && options.skip == 0) point_out_cold_start(each);
    }
    if (!options.symbol.empty() && !result->cases.empty()) {
      // With a device, the network ran there.
      name_layers(read_symbol_file(options.symbol), result->cases.back().info);
    }
  }
  return saved;
}

Saved load_saved(const Path& path, const TraceOptions& options) {
  return read_saved(open_bytes(path), path == "-" ? "standard input" : path.string(), options);
}

Result load_result(const Path& path, const TraceOptions& options) {
  Saved saved = load_saved(path, options);
  if (auto* result = std::get_if<Result>(&saved)) return std::move(*result);
  throw NotATrace(fmt::format(
      "'{}' is a comparison, not a result or a trace. `bench report` shows it.", path.string()));
}

}  // namespace bench
