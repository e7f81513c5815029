#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "baselines/formats/json.hpp"
#include "baselines/model/buffers.hpp"
#include "reports/html/chart.hpp"
#include "reports/html/parts.hpp"
#include "reports/wording.hpp"

namespace bench::html {
namespace {

constexpr size_t kMostSpans = 2000;
constexpr size_t kMostLanes = 12;
constexpr size_t kMemorySteps = 400;
constexpr double kLaneHeight = 50;
// Waits get a lane of their own, right below that of the layers.
constexpr uint32_t kWaitLane = 1;
// A shorter wait is only the time that it takes to see that the weights are there.
constexpr int64_t kShortestWaitNs = 5000;
constexpr double kBarTop = 18;
constexpr double kBarHeight = 24;
constexpr double kInnerHeight = 6;
constexpr double kMemoryHeight = 70;

bool is_drawn(const Row& row) {
  return row.role == RowRole::layer || row.kind == RowKind::load || row.kind == RowKind::unload;
}

// Bytes in use from each time on.
using Steps = std::vector<std::pair<int64_t, double>>;

Steps memory_steps(const Case& result, const Iteration& iteration) {
  Steps steps;
  for (const BufferEvent& event : buffer_events(result.info, iteration))
    steps.emplace_back(event.time, static_cast<double>(event.bytes_in_use));
  const auto counter = std::ranges::find(result.counters, kDeviceStorage, &Counter::category);
  if (!steps.empty() || counter == result.counters.end()) return steps;
  for (size_t at = 0; at < counter->times.size(); ++at)
    steps.emplace_back(counter->times[at], counter->values[at]);
  std::ranges::stable_sort(steps, {}, &Steps::value_type::first);
  return steps;
}

// For each of the iteration's spans, the operator that has most of its time, be that one inside it.
std::vector<std::string_view> main_operators(const Case& result, const Iteration& iteration) {
  const std::vector<Span>& spans = iteration.spans;
  std::vector<size_t> order(spans.size());
  std::iota(order.begin(), order.end(), size_t{0});
  std::ranges::stable_sort(order, {}, [&](size_t at) {
    return std::tuple(spans[at].lane, spans[at].start, -spans[at].duration);
  });
  std::vector<std::string_view> names(spans.size());
  std::map<std::string_view, int64_t> times;
  std::optional<size_t> layer;
  for (const size_t at : order) {
    const Span& span = spans[at];
    const Row& row = result.info.rows[span.row];
    names[at] = row.op;
    if (row.role == RowRole::layer) {
      layer = at;
      times = {{row.op, span.self}};
    } else if (row.role == RowRole::nested && layer && spans[*layer].lane == span.lane &&
               span.start < spans[*layer].start + spans[*layer].duration) {
      times[row.op] += span.self;
      if (times[row.op] > times[names[*layer]]) names[*layer] = row.op;
    }
  }
  return names;
}

// The operators that take most of the time each have a colour.
class Palette {
 public:
  explicit Palette(const Case& result) {
    constexpr size_t kColours = 7;
    std::vector<OpStats> ops = aggregate_ops(result);
    std::ranges::stable_sort(ops, std::greater(), &OpStats::typical);
    std::erase_if(ops, [](const OpStats& op) { return op.name == "WaitForWeights"; });
    for (size_t at = 0; at < std::min(ops.size(), kColours); ++at)
      entries_.emplace_back(ops[at].name, fmt::format("op{}", at));
    entries_.insert(entries_.end(), {{"other operators", kOther},
                                     {"waiting for weights", "wait"},
                                     {"loading weights", "load"},
                                     {"unloading weights", "unload"}});
  }

  static constexpr const char* kOther = "calm";

  std::string style_of(RowKind kind, std::string_view op) const {
    if (kind == RowKind::wait) return "wait";
    if (kind == RowKind::load || kind == RowKind::unload)
      return kind == RowKind::load ? "load" : "unload";
    const auto found = std::ranges::find(entries_, op, &Entry::first);
    return found == entries_.end() ? kOther : found->second;
  }

  // A wait is explained wherever weights are loaded, since its lane is drawn even when empty.
  std::string legend_of(const std::set<std::string>& drawn) const {
    std::vector<Entry> shown = entries_;
    std::erase_if(shown, [&](const Entry& entry) {
      return !drawn.contains(entry.second == "wait" ? "load" : entry.second);
    });
    return legend(shown);
  }

 private:
  using Entry = std::pair<std::string, std::string>;
  std::vector<Entry> entries_;
};

// A span as it is drawn.
struct Call : Span {
  std::string_view main_operator;
  std::string style;
};

class Picture {
 public:
  Picture(const Case& result, const Iteration& iteration,
          const std::map<std::string, size_t>& orders, const Palette& palette)
      : case_(result),
        iteration_(iteration),
        orders_(orders),
        time_{0, to_ms(result.info.ns(iteration.duration))} {
    const std::vector<std::string_view> main_ops = main_operators(result, iteration);
    for (size_t at = 0; at < main_ops.size(); ++at) {
      const Row& row = row_of(iteration.spans[at]);
      Call call{iteration.spans[at], main_ops[at], palette.style_of(row.kind, main_ops[at])};
      const bool waits = row.kind == RowKind::wait;
      call.lane = waits ? kWaitLane : 2 * call.lane;
      if (waits) tops_.emplace(kWaitLane, 0);
      if (is_drawn(row) && (!waits || call.duration >= kShortestWaitNs)) {
        spans_.push_back(call);
      } else if (row.role == RowRole::nested && call.style != Palette::kOther) {
        inner_.push_back(call);
      }
    }
    all_spans_ = spans_.size();
    keep_longest(spans_, kMostSpans);
    for (const Span& span : spans_) {
      if (tops_.size() < kMostLanes) tops_.emplace(span.lane, 0);
      if (span.lane == kWaitLane) waits_.push_back(span);
    }
    keep_longest(inner_, std::max(kMostSpans - spans_.size(), kMostSpans / 10));
    for (std::vector<Call>* calls : {&spans_, &inner_}) {
      std::erase_if(*calls, [&](const Span& span) { return !tops_.contains(span.lane); });
      std::ranges::stable_sort(*calls, {}, &Span::start);
    }
    for (auto& [lane, top] : tops_) top = std::exchange(height_, height_ + kLaneHeight);
  }

  // A script draws labels and ticks anew at each zoom. Those here are for a page without it.
  std::string draw() const {
    constexpr double kWidthOfAName = 0.03;
    const Steps memory = memory_steps(case_, iteration_);
    Chart chart(height_ + (memory.empty() ? 0 : kMemoryHeight + kBarTop));
    draw_links(chart);
    for (size_t at = 0; at < spans_.size(); ++at)
      draw_span(spans_[at], at % 2 == 0 ? "" : " odd", chart);
    for (const Call& call : inner_) draw_span(call, " inner", chart);
    for (const Span& span : spans_) {
      const double width = x(span.start + span.duration) - x(span.start);
      if (width >= kWidthOfAName)
        chart.clipped_text(x(span.start) + 0.002, width - 0.003, tops_.at(span.lane) + kBarTop + 16,
                           row_of(span).name);
    }
    for (const auto& [lane, top] : tops_) chart.text(0, top + 12, lane_name(lane), "lane");
    if (!memory.empty()) draw_memory(memory, chart);
    chart.horizontal_axis(time_, [](double ms) { return short_number(ms) + " ms"; });
    return chart.svg("The layers of one iteration along a time axis. Arrow keys step through them.",
                     "lanes");
  }

  std::string note() const {
    if (spans_.size() < all_spans_)
      return fmt::format("Only the {} longest of {} calls are drawn.", spans_.size(), all_spans_);
    return tops_.contains(kWaitLane) && waits_.empty() ? "No layer had to wait for its weights."
                                                       : "";
  }

  Table longest_waits() const {
    constexpr size_t kMostWaits = 5;
    Table table{{{"Waited longest for its weights", ColumnKind::text}, {"Waited ms"}, {"From ms"}}};
    for (const Span& wait : std::span(waits_).first(std::min(waits_.size(), kMostWaits))) {
      const Row& row = row_of(wait);
      table.rows.push_back({{row.serves.empty() ? "(the end of the iteration)" : row.serves,
                             fmt::format("{:.3f}", to_ms(wait.duration)),
                             fmt::format("{:.3f}", ms_at(wait.start))}});
    }
    return table;
  }

  const std::vector<Call>& spans() const { return spans_; }
  const std::vector<Call>& inner_calls() const { return inner_; }

 private:
  static void keep_longest(std::vector<Call>& calls, size_t most) {
    std::ranges::stable_sort(calls, std::greater(), &Span::duration);
    calls.resize(std::min(calls.size(), most));
  }

  const Row& row_of(const Span& span) const { return case_.info.rows[span.row]; }
  double ms_at(int64_t time) const { return to_ms(case_.info.ns(time - iteration_.start)); }
  double x(int64_t time) const { return time_(ms_at(time)); }

  std::string lane_name(uint32_t lane) const {
    if (lane == kWaitLane) return "waits for weights";
    const std::string& name = case_.lanes[lane / 2];
    if (name == "loader") return "loads and unloads of weights";
    return name == "main" ? "layers" : name;
  }

  // The script takes a bar's label from its tip, up to the last " (".
  void draw_span(const Call& call, const char* more_style, Chart& chart) const {
    const Row& row = row_of(call);
    const auto order = orders_.find(row.role == RowRole::layer ? row.name : row.serves);
    const std::string tip = fmt::format(
        "{} ({}{}), {}start {:.4f} ms, duration {}{}", row.name, row.op,
        call.main_operator == row.op ? "" : fmt::format(", mostly {}", call.main_operator),
        order == orders_.end() ? "" : fmt::format("order {}, ", order->second), ms_at(call.start),
        time_text(to_ms(case_.info.ns(call.duration))),
        row.cost.bytes > 0 ? ", " + size_text(static_cast<double>(row.cost.bytes)) : "");
    // An unload is a low bar, so that shape tells it from a load too.
    const double drop = row.kind == RowKind::unload ? kBarHeight * 0.7 : 0;
    const bool is_inner = row.role == RowRole::nested;
    chart.box(x(call.start), x(call.start + call.duration),
              tops_.at(call.lane) + kBarTop + (is_inner ? kBarHeight + 1 : drop),
              is_inner ? kInnerHeight : kBarHeight - drop, call.style + more_style, tip, call.row);
  }

  // Empty if none runs then. A plan's buffers come into use just before their layer.
  std::string layer_at(int64_t time) const {
    const auto found = std::ranges::find_if(spans_, [&](const Span& span) {
      return row_of(span).role == RowRole::layer && row_of(span).kind != RowKind::wait &&
             span.start + span.duration > time &&
             (span.start <= time || !case_.info.buffers.empty());
    });
    return found == spans_.end() ? "" : row_of(*found).name;
  }

  void draw_links(Chart& chart) const {
    std::map<std::string_view, const Span*> layers;
    for (const Span& span : spans_) layers[row_of(span).name] = &span;
    for (const Span& load : spans_) {
      if (row_of(load).kind != RowKind::load || !layers.contains(row_of(load).serves)) continue;
      const Span& user = *layers[row_of(load).serves];
      chart.line(x(load.start + load.duration), tops_.at(load.lane) + kBarTop, x(user.start),
                 tops_.at(user.lane) + kBarTop + kBarHeight, "link");
    }
  }

  // Each slice of the iteration shows the most that was in use during it.
  void draw_memory(const Steps& steps, Chart& chart) const {
    std::vector<double> slices(kMemorySteps);
    Steps::value_type peak = {iteration_.start, 0};
    const auto slice_at = [&](int64_t time) {
      return std::min(static_cast<size_t>(x(time) * kMemorySteps), kMemorySteps - 1);
    };
    const int64_t end = iteration_.start + iteration_.duration;
    for (size_t at = 0; at < steps.size(); ++at) {
      const int64_t until = at + 1 < steps.size() ? steps[at + 1].first : end;
      if (until <= std::max(steps[at].first, iteration_.start) || steps[at].first > end) continue;
      if (steps[at].second > peak.second) peak = steps[at];
      for (size_t slice = slice_at(steps[at].first); slice <= slice_at(until); ++slice)
        slices[slice] = std::max(slices[slice], steps[at].second);
    }
    const Scale bytes{0, std::ranges::max(slices)};
    const std::string layer = layer_at(peak.first);
    chart.text(0, height_ + 12,
               fmt::format("memory, at most {}{}", size_text(bytes.high),
                           layer.empty() ? "" : " in " + layer),
               "lane");
    for (size_t first = 0, last = 0; first < kMemorySteps; first = last) {
      while (last < kMemorySteps && slices[last] == slices[first]) ++last;
      const double height = kMemoryHeight * bytes(slices[first]);
      chart.box(static_cast<double>(first) / kMemorySteps, static_cast<double>(last) / kMemorySteps,
                height_ + kBarTop + kMemoryHeight - height, height, "memory",
                size_text(slices[first]) + " in use");
    }
  }

  const Case& case_;
  const Iteration& iteration_;
  const std::map<std::string, size_t>& orders_;
  Scale time_;
  // Their lanes are those of the picture.
  std::vector<Call> spans_;
  // Those inside the layers whose operators have a colour.
  std::vector<Call> inner_;
  // The longest first.
  std::vector<Span> waits_;
  size_t all_spans_ = 0;
  std::map<uint32_t, double> tops_;
  double height_ = 0;
};

// Its tensors, and the buffers that are its own or that hold activations while it runs. A load or a
// wait shows those of its layer.
std::string buffers_of(const CaseInfo& info, size_t at) {
  constexpr size_t kMostBuffers = 12;
  if (info.rows[at].kind != RowKind::compute && info.rows[at].kind != RowKind::reorder) {
    const auto served = std::ranges::find(info.rows, info.rows[at].serves, &Row::name);
    if (served != info.rows.end()) at = static_cast<size_t>(served - info.rows.begin());
  }
  const Row& row = info.rows[at];
  Bullets lines;
  if (const std::string shapes = shapes_text(row); !shapes.empty())
    lines.items.push_back(
        row.kernel.empty() ? shapes : fmt::format("{}, on the kernel {}", shapes, row.kernel));
  for (const BufferLife& buffer : info.buffers) {
    const bool is_live =
        buffer.kind != BufferKind::weight && buffer.first_row <= at && at <= buffer.last_row;
    if ((buffer.owner_row != at && !is_live) || lines.items.size() > kMostBuffers) continue;
    lines.items.push_back(
        fmt::format("{} {}: {}{}", name_of(kBufferKinds, buffer.kind),
                    buffer.kind == BufferKind::scratch ? "memory" : buffer.name,
                    size_text(static_cast<double>(buffer.bytes)),
                    is_live && buffer.first_row < buffer.last_row
                        ? fmt::format(", live from {} to {}", info.rows[buffer.first_row].name,
                                      info.rows[buffer.last_row].name)
                        : ""));
  }
  return lines.items.empty() ? "" : blocks({lines});
}

// The iteration whose layers are nearest to the times that the tables give them.
size_t most_typical(const Case& result) {
  std::vector<double> typical(result.info.rows.size());
  for (const LayerStats& layer : aggregate_layers(result))
    typical[static_cast<size_t>(layer.row - result.info.rows.data())] = layer.typical;
  std::vector<double> distances;
  for (const Iteration* iteration : result.iterations()) {
    std::vector<double> rest = typical;
    for (const Span& span : iteration->spans) {
      if (const Row& row = result.info.rows[span.row]; row.role == RowRole::layer)
        rest[span.row] -= result.info.ns(layer_time(row, span));
    }
    distances.push_back(std::inner_product(rest.begin(), rest.end(), rest.begin(), 0.0));
  }
  return static_cast<size_t>(std::ranges::min_element(distances) - distances.begin());
}

}  // namespace

std::string timeline(const Case& result, size_t chosen, size_t most_marks) {
  const std::vector<const Iteration*> iterations = result.iterations();
  if (chosen > iterations.size())
    fail("--iteration {} is past the {} of '{}'.", chosen, counted(iterations.size(), "iteration"),
         result.info.id);
  std::vector<size_t> by_time(iterations.size());
  std::iota(by_time.begin(), by_time.end(), size_t{0});
  std::ranges::stable_sort(by_time, {}, [&](size_t at) { return iterations[at]->duration; });
  const size_t first = chosen > 0 ? chosen - 1 : most_typical(result);
  if (iterations[first]->spans.empty()) return {};
  const size_t room = std::max<size_t>(
      1, most_marks / (std::min(iterations[first]->spans.size(), kMostSpans) + (kMemorySteps / 4)));
  std::set<size_t> included = {first};
  for (const size_t notable : {by_time.back(), by_time.front()}) {
    if (included.size() < room) included.insert(notable);
  }
  for (size_t i = 0; i < room && included.size() < room; ++i)
    included.insert(i * iterations.size() / room);

  const std::map<std::string, size_t> orders = execution_orders(result.info);
  const Palette palette(result);
  Json pictures = Json::array();
  std::set<uint32_t> drawn;
  std::set<std::string> styles;
  bool has_inner = false;
  for (const size_t at : included) {
    const Picture picture(result, *iterations[at], orders, palette);
    const double ms = to_ms(result.info.ns(iterations[at]->duration));
    pictures.push_back({{"number", at + 1},
                        {"time", fmt::format("{:.3f}", ms)},
                        {"exact_ms", ms},
                        {"is_first", at == first},
                        {"note", picture.note()},
                        {"waits_html", table(picture.longest_waits())},
                        {"chart_html", picture.draw()}});
    for (const Call& call : picture.spans()) {
      if (drawn.size() < most_marks / 4) drawn.insert(call.row);
      styles.insert(call.style);
    }
    for (const Call& call : picture.inner_calls()) styles.insert(call.style);
    has_inner = has_inner || !picture.inner_calls().empty();
  }
  Json rows = Json::array();
  for (const uint32_t row : drawn)
    rows.push_back({{"row", row}, {"body_html", buffers_of(result.info, row)}});
  const bool swaps = std::ranges::count(result.info.rows, RowKind::load, &Row::kind) > 0;
  return render("timeline.html", {{"pictures", pictures},
                                  {"swaps", swaps},
                                  {"rows", rows},
                                  {"has_inner", has_inner},
                                  {"legend_html", palette.legend_of(styles)},
                                  {"is_partial", included.size() < iterations.size()},
                                  {"included", included.size()},
                                  {"all", iterations.size()}});
}

}  // namespace bench::html
