#include "harness/runtimes/programs/report.hpp"

#include <algorithm>
#include <cstring>
#include <tuple>

#include "base/error.hpp"
#include "baselines/formats/json.hpp"
#include "baselines/formats/result_file.hpp"
#include "baselines/model/metrics.hpp"
#include "baselines/model/outputs.hpp"
#include "harness/runtimes/models/costs.hpp"
#include "harness/traces/reader.hpp"

namespace bench {
namespace {

// Gives each span its self time, and marks the rows that hold others. Returns the time of the
// first lane's outermost spans.
int64_t nest_spans(std::vector<Span>& spans, std::vector<Row>& rows) {
  std::ranges::stable_sort(spans, {}, [](const Span& span) {
    return std::tuple(span.lane, span.start, -span.duration);
  });
  std::vector<Span*> open;
  int64_t outermost = 0;
  for (Span& span : spans) {
    while (!open.empty() &&
           (open.back()->lane != span.lane ||
            open.back()->start + open.back()->duration < span.start + span.duration))
      open.pop_back();
    if (open.empty()) {
      outermost += span.lane == 0 ? span.duration : 0;
    } else {
      open.back()->self = std::max<int64_t>(open.back()->self - span.duration, 0);
      rows[open.back()->row].holds_layers = true;
    }
    open.push_back(&span);
  }
  std::ranges::stable_sort(spans, {}, &Span::start);
  return outermost;
}

std::vector<RowTensor> tensors_from(const Json& json) {
  std::vector<RowTensor> tensors;
  for (const Json& tensor : json)
    tensors.push_back({tensor.at("shape"), tensor.value("layout", "")});
  return tensors;
}

Iteration iteration_from(const Json& json, Case& result) {
  constexpr int64_t kLatest = INT64_MAX / 4;
  constexpr uint32_t kMostLanes = 100'000;
  Iteration iteration{json.at("start_ns"), json.at("duration_ns")};
  if (iteration.start < 0 || iteration.start > kLatest || iteration.duration < 0 ||
      iteration.duration > kLatest)
    fail("a time is out of range");
  for (const Json& each : json.at("spans")) {
    // Another thread's work may reach beyond the step.
    const auto within = [&](int64_t time) {
      return std::clamp(time, iteration.start, iteration.start + iteration.duration);
    };
    const int64_t start = within(each.at(2));
    const int64_t duration = within(each.at(3)) - start;
    const Span span{each.at(0), each.at(1), start, duration, duration};
    if (each.at(3) < each.at(2)) fail("its times run backwards");
    if (span.row >= result.info.rows.size() || span.lane >= kMostLanes)
      fail("a span has no row or no thread");
    while (result.lanes.size() <= span.lane)
      result.lanes.push_back(fmt::format("thread {}", result.lanes.size()));
    iteration.spans.push_back(span);
  }
  return iteration;
}

Case case_of_spans(const Json& report) {
  Case result{.rounds = {{}}};
  std::vector<Row>& rows = result.info.rows;
  for (const Json& row : report.at("rows")) {
    rows.push_back({.name = row.at("name"),
                    .op = row.at("op"),
                    .operations = row.value("operations", std::vector<std::string>()),
                    .serves = row.value("serves", ""),
                    .inputs = tensors_from(row.value("inputs", Json::array())),
                    .outputs = tensors_from(row.value("outputs", Json::array())),
                    .denormals = {row.value("denormal_weights", int64_t{0})}});
    rows.back().attributes = row.value("attributes", Strings());
    if (!rows.back().serves.empty()) rows.back().phase = Phase::backward;
  }
  for (const Json& each : report.at("iterations"))
    result.rounds[0].iterations.push_back(iteration_from(each, result));
  const std::string rest = rows.empty() ? "step" : report.at("rest");
  rows.push_back({.name = rest,
                  .op = rest,
                  .category = rows.empty() ? kOperatorCategory : kRemainderCategory,
                  .holds_layers = true});
  for (Iteration& iteration : result.rounds[0].iterations) {
    const int64_t covered = nest_spans(iteration.spans, rows);
    iteration.spans.push_back({static_cast<uint32_t>(rows.size() - 1), 0, iteration.start,
                               iteration.duration,
                               std::max<int64_t>(iteration.duration - covered, 0)});
  }
  std::map<std::string, int> seen;
  for (Row& row : rows) {
    row.label = fmt::format("{}_{}", row.op, ++seen[row.op]);
    row.cost = models::cost_of(row);
  }
  return result;
}

// The trace's own warnings are advice on recording it, which the user did not do.
Case case_of_trace(const Json& report) {
  Case result =
      load_result(report.at("trace").get<std::string>(), {.row_scheme = RowScheme::unshaped})
          .cases.at(0);
  const Json timed = report.value("iterations", Json::array());
  for (size_t at = 0; at < std::min(timed.size(), result.rounds.at(0).iterations.size()); ++at)
    result.rounds[0].iterations[at].move_to(
        std::clamp<int64_t>(timed[at].at("start_ns"), 0, INT64_MAX / 4));
  result.info = {.rows = std::move(result.info.rows)};
  return result;
}

OutputSample output_from(const Json& output) {
  const std::string bytes = read_file(output.at("file").get<std::string>());
  return sample_output(output.at("shape"), bytes.size() / sizeof(float), [&](size_t at) {
    float value = 0;
    std::memcpy(&value, &bytes[at * sizeof value], sizeof value);
    return value;
  });
}

}  // namespace

ProgramReport read_program_report(const Json& report) {
  Case result = report.contains("trace") ? case_of_trace(report) : case_of_spans(report);
  CaseInfo& info = result.info;
  for (const Json& output : report.at("outputs")) info.outputs.push_back(output_from(output));
  if (report.contains("last_outputs")) {
    std::vector<OutputSample> last;
    for (const Json& output : report["last_outputs"]) last.push_back(output_from(output));
    info.outputs_drift = !outputs_repeat(info.outputs, last);
  }
  for (const Metric& metric : metrics()) {
    if (report.value(metric.name, int64_t{0}) > 0)
      info.metrics[metric.name] = report.at(metric.name);
  }
  info.config = properties_from(report.value("config", Json::object()));
  FieldReader reader{report};
  reader.optional("warnings", info.warnings);
  reader.optional("tokens", info.tokens);
  reader.optional("warmup_iterations", info.warmup_iterations);
  reader.optional("warmup_ns", info.warmup_ns);
  ProgramReport read{std::move(result)};
  read_loaded(report, read);
  reader.optional("child_peak_bytes", read.child_peak_bytes);
  if (report.contains("stacks")) read.samples = read_python_samples(report["stacks"]);
  return read;
}

void read_loaded(const Json& report, ProgramReport& read) {
  Environment& environment = read.result.info.environment;
  environment.libraries.merge(report.value("libraries", Strings()));
  environment.build_ids.merge(report.value("files", Strings()));
  environment.settings.merge(report.value("settings", Strings()));
  for (const auto& [key, paths] :
       {std::pair("sources", &read.sources), std::pair("data", &read.data)})
    std::ranges::move(report.value(key, std::vector<std::string>()), std::back_inserter(*paths));
  read.python = report.value("libraries", Json::object()).value("Python", "");
}

std::vector<PythonSample> read_python_samples(const Json& stacks) {
  std::vector<PythonSample> samples;
  for (const Json& each : stacks.at("samples")) {
    PythonSample& sample = samples.emplace_back(PythonSample{each.at(0), each.at(1)});
    sample.held = each.size() > 3 ? each[3].get<int64_t>() : sample.weight;
    for (const size_t place : each.at(2)) {
      const Json& frame = stacks.at("frames").at(place);
      sample.frames.push_back({frame.at(0), frame.at(1), frame.at(2), frame.at(3)});
    }
    if (sample.frames.empty() || sample.time < 0 || sample.weight < 0 || sample.held < 0)
      fail("a sample has no calls or no time");
  }
  return samples;
}

}  // namespace bench
