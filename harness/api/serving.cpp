#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <span>

#include "baselines/formats/format.hpp"
#include "baselines/model/metrics.hpp"
#include "harness/api/event_log.hpp"
#include "harness/api/include/bench/profiler.hpp"
#include "harness/system/clock.hpp"
#include "harness/system/in_flight.hpp"

namespace bench::profiler {
namespace {

using Step = std::function<void(std::vector<float>* output)>;

int64_t program_start_ns = 0;

// Before the constructors of the program's own globals, which are part of its set-up.
[[gnu::constructor(101)]] void note_program_start() { program_start_ns = now_ns(); }

// The program's end of the socket that bench listens on.
class Driver {
 public:
  explicit Driver(const std::string& name)
      : socket_(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    sockaddr_un address{AF_UNIX, {}};
    const size_t size = offsetof(sockaddr_un, sun_path) + 1 +
                        name.copy(&address.sun_path[1], sizeof address.sun_path - 1);
    if (::connect(socket_, reinterpret_cast<const sockaddr*>(&address),
                  static_cast<socklen_t>(size)) != 0)
      throw std::system_error(errno, std::generic_category(), "cannot reach bench");
  }
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;
  ~Driver() { ::close(socket_); }

  // Returns the next order, which is null once bench has closed the socket.
  Json exchange(const Json& message) const {
    const std::string line = message.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
    for (size_t done = 0; done < line.size();) {
      const ssize_t count = ::send(socket_, &line[done], line.size() - done, MSG_NOSIGNAL);
      if (count < 0 && errno != EINTR) return {};
      done += static_cast<size_t>(std::max<ssize_t>(count, 0));
    }
    std::string order;
    for (std::array<char, 4096> buffer{}; !order.ends_with('\n');) {
      const ssize_t count = ::recv(socket_, buffer.data(), buffer.size(), 0);
      if (count == 0 || (count < 0 && errno != EINTR)) return {};
      order.append(buffer.data(), static_cast<size_t>(std::max<ssize_t>(count, 0)));
    }
    return Json::parse(order);
  }

 private:
  int socket_;
};

int64_t thread_cpu_ns() {
  timespec time{};
  ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return (time.tv_sec * 1'000'000'000) + time.tv_nsec;
}

class Server {
 public:
  explicit Server(const Step& step)
      : step_(step),
        report_{{"setup_ns", now_ns() - program_start_ns},
                {"rest", "(outside scopes)"},
                {"rows", Json::array()}} {
    pause();
  }

  // Returns the greeting.
  Json warm_up(const Json& request) {
    const int64_t iterations = request.value("warmup", 2);
    concurrency_ = request.value("case", Json::object()).value("concurrency", size_t{1});
    std::vector<float> output;
    const int64_t start = now_ns();
    const int64_t others_before = process_cpu_ns() - thread_cpu_ns();
    step_(&output);
    report_["first_iteration_ns"] = now_ns() - start;
    for (int64_t done = 1; done < iterations; ++done) step_(nullptr);
    const int64_t took = now_ns() - start;
    report_.update({{"warmup_iterations", std::max<int64_t>(iterations, 1)}, {"warmup_ns", took}});
    const bool has_helpers = process_cpu_ns() - thread_cpu_ns() - others_before > took / 20;
    const auto threads = std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
    save(output, "outputs");
    repeats_ = request.contains("repeat") && !output.empty();
    return {{"format", "bench-worker"},
            {"version", 2},
            {"pid", ::getpid()},
            {"threads", has_helpers ? std::max<ptrdiff_t>(threads, 2) : 1},
            {"capabilities",
             {{"own_time", !has_helpers && concurrency_ == 1 && clock_.works()},
              {"concurrency", concurrency_}}}};
  }

  Json take_turn(const Json& order) {
    const bool is_profiled = order.value("profile", true);
    OwnClock* const clock = EventLog::own().clock =
        order.value("own_time", false) ? &clock_ : nullptr;
    std::vector<int64_t> durations(order["run"].get<size_t>());
    const int64_t cpu_start = process_cpu_ns();
    const int64_t sleeps = thread_sleeps();
    const bool is_concurrent = !is_profiled && concurrency_ > 1;
    if (is_concurrent)
      intervals_.push_back(
          serve_in_flight(concurrency_, durations, [&](size_t /*request*/) { step_(nullptr); }));
    for (int64_t& duration : is_concurrent ? std::span<int64_t>() : durations) {
      if (is_profiled) start();
      const int64_t begin = restarted_ns(clock);
      step_(nullptr);
      duration = std::max<int64_t>(now_ns(clock) - begin, 1);
      pause();
      if (is_profiled)
        report_["iterations"].push_back(
            {{"start_ns", begin}, {"duration_ns", duration}, {"spans", take_spans()}});
    }
    if (!is_profiled) cpu_times_.push_back((process_cpu_ns() - cpu_start) / std::ssize(durations));
    EventLog::own().clock = nullptr;
    return {{"durations_ns", durations}, {"slept", thread_sleeps() > sleeps}};
  }

  const Json& finish() {
    for (const auto& [name, times] :
         {std::pair(kCpuTimeMetric, &cpu_times_), std::pair(kThroughputMetric, &intervals_)}) {
      std::ranges::sort(*times);
      if (!times->empty()) report_[name] = (*times)[times->size() / 2];
    }
    if (repeats_) {
      std::vector<float> output;
      step_(&output);
      save(output, "last_outputs");
    }
    rusage children{};
    ::getrusage(RUSAGE_CHILDREN, &children);
    report_["child_peak_bytes"] = 1024 * children.ru_maxrss;
    return report_;
  }

 private:
  // Beside the trace's path is a folder that bench removes.
  void save(const std::vector<float>& output, const std::string& key) {
    report_[key] = Json::array();
    const char* trace = std::getenv("BENCH_TRACE");
    if (output.empty() || trace == nullptr) return;
    const std::string path = trace + ("." + key);
    if (!std::ofstream(path)
             .write(reinterpret_cast<const char*>(output.data()),
                    static_cast<std::streamsize>(output.size() * sizeof(float)))
             .flush())
      throw std::system_error(errno, std::generic_category(), "cannot write " + path);
    report_[key].push_back({{"shape", std::to_string(output.size())}, {"file", path}});
  }

  // Scopes of one name are one row, whichever threads ran them.
  Json take_spans() {
    Case scopes = EventLog::snapshot(true).scopes;
    std::ranges::stable_sort(scopes.outside, {}, &Span::start);
    std::map<uint32_t, size_t> lanes = {{own_lane_, 0}};
    Json spans = Json::array();
    for (const Span& span : scopes.outside) {
      const Row& row = scopes.info.rows[span.row];
      if (row.category == "iteration") continue;
      const auto [place, is_new] = rows_.emplace(row.name, rows_.size());
      if (is_new)
        report_["rows"].push_back(
            {{"name", row.name},
             {"op", row.category == kOperatorCategory ? row.name : row.category}});
      spans.push_back({place->second, lanes.emplace(span.lane, lanes.size()).first->second,
                       span.start, span.start + span.duration});
    }
    return spans;
  }

  const Step& step_;
  Json report_;
  OwnClock clock_;
  uint32_t own_lane_ = EventLog::own().lane();
  std::map<std::string, size_t> rows_;
  size_t concurrency_ = 1;
  bool repeats_ = false;
  std::vector<int64_t> cpu_times_;
  std::vector<int64_t> intervals_;
};

void serve_driver(const Driver& driver, const Step& step) {
  Server server(step);
  Json order = driver.exchange({{"format", "bench-worker"}, {"version", 2}});
  if (order.is_null()) return;
  EventLog::snapshot(true);
  for (order = driver.exchange(server.warm_up(order)); order.contains("run");)
    order = driver.exchange(server.take_turn(order));
  if (order.contains("finish")) driver.exchange(server.finish());
}

}  // namespace

int detail::serve(const Step& step) {
  const char* name = std::getenv("BENCH_WORKER_SOCKET");
  if (name == nullptr) {
    const int64_t start = now_ns();
    step(nullptr);
    std::printf(
        "One step took %.3f ms. To measure and gate this program, run:\n  bench run --name NAME "
        "--cmd '%s'\n",
        to_ms(now_ns() - start), program_invocation_name);
    return 0;
  }
  const Driver driver(name);
  try {
    serve_driver(driver, step);
    return 0;
  } catch (const std::exception& error) {
    driver.exchange({{"error", std::string("its step threw an exception: ") + error.what()}});
    return 2;
  }
}

}  // namespace bench::profiler
