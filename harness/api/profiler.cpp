#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <fstream>

#include "base/error.hpp"
#include "baselines/model/buffers.hpp"
#include "harness/api/event_log.hpp"
#include "harness/system/clock.hpp"
#include "reports/standalone/dumps.hpp"

namespace bench::profiler {
namespace {

std::atomic<bool> recording = false;

std::string without_controls(std::string_view name) {
  std::string text(name);
  std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' '; }, ' ');
  return text;
}

void save_at_exit() {
  const char* path = std::getenv("BENCH_TRACE");
  try {
    save_trace(path != nullptr && *path != 0 ? path : "profile.json");
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bench::profiler: %s\n", error.what());
  }
}

// Before the constructors of the program's own globals, which may have scopes.
[[gnu::constructor(101)]] void start_if_asked() {
  const char* setting = std::getenv("BENCH_PROFILER_AUTOSTART");
  if (setting == nullptr || std::string_view(setting) != "1") return;
  start();
  std::atexit(save_at_exit);
}

}  // namespace

void start() { recording = true; }
void pause() { recording = false; }
void resume() { start(); }

Scope::Scope(std::string_view name, std::string_view category) {
  if (!recording.load(std::memory_order_relaxed)) return;
  EventLog& log = EventLog::own();
  log_ = &log;
  topic_ = log.type_of(name, category);
  start_ = now_ns(log.clock);
}

Scope::~Scope() {
  if (auto* log = static_cast<EventLog*>(log_)) log->add_scope(topic_, start_, now_ns(log->clock));
}

void memory_event(MemoryAction action, std::string_view name, size_t bytes, int64_t order) {
  if (!recording.load(std::memory_order_relaxed)) return;
  EventLog& log = EventLog::own();
  log.add_memory(
      {action, log.type_of(name, "memory"), 0, now_ns(), static_cast<int64_t>(bytes), order});
}

std::string dumps(const DumpsOptions& options) {
  const auto* const key = std::ranges::find(kSortKeys, options.sort_by, &Named<SortKey>::name);
  if (key == kSortKeys.end())
    throw Error("unknown sort_by '" + options.sort_by +
                "'. Valid: total, avg, min, max, count, order.");
  if (options.format != "table" && options.format != "json")
    throw Error("unknown format '" + options.format + "'. Valid: table, json.");
  const Case scopes = EventLog::snapshot(options.reset).scopes;
  Dumps all;
  for (const Span& span : scopes.outside) {
    const Row& row = scopes.info.rows[span.row];
    all.add_time(row.category, row.name, static_cast<double>(span.duration));
  }
  for (const double bytes : scopes.counters[0].values)
    all.add_memory(kDeviceStorage, kMemoryCounter, bytes);
  all.arrange(key->value, options.ascending);
  return options.format == "json" ? all.json() : all.table(without_controls);
}

void save_trace(const std::string& path) {
  const std::string text = trace_text(EventLog::snapshot(false));
  std::ofstream file(path);
  if (!(file << text << std::flush))
    throw Error("cannot write '" + path + "': " + std::generic_category().message(errno) + ".");
}

}  // namespace bench::profiler
