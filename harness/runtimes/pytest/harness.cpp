#include "harness/runtimes/pytest/harness.hpp"

#include <algorithm>
#include <csignal>
#include <regex>

#include "base/mask.hpp"
#include "baselines/formats/json.hpp"
#include "harness/system/channel.hpp"
#include "harness/system/clock.hpp"

namespace bench::pytest {
namespace {

// A command such as `PYTHONPATH=src pytest` would hide the plug-in.
void keep_plug_in_on_path(Launch& launch) {
  std::string& command = launch.command.back();
  if (command.find("pytest") == std::string::npos) return;
  launch.variables["BENCH_PYTEST_PATH"] = launch.scratch / "python";
  command = std::regex_replace(command, std::regex(R"((^|[\s;&(])PYTHONPATH=)"),
                               R"($&"$$BENCH_PYTEST_PATH":)");
}

BenchmarkRun& run_named(const std::string& name, BenchmarkLog& log) {
  const auto known = std::ranges::find(log.runs, name, &BenchmarkRun::name);
  if (known != log.runs.end()) return *known;
  return log.runs.emplace_back(BenchmarkRun{name, name.substr(0, name.find('['))});
}

class Pytest : public Harness {
 public:
  Pytest(const WorkerSpec& spec, double timeout, Launch& launch)
      : timeout_(timeout), stops_(spec.file_log < 0) {
    const BenchmarkOrder& order = spec.benchmarks;
    order_ = json_line({{"names", order.names},
                        {"seconds", order.seconds},
                        {"repetitions", order.repetitions},
                        {"most_seconds", order.most_seconds},
                        {"describes", order.describes},
                        {"brief", spec.extras.contains("brief")},
                        {"explains", spec.explains},
                        {"inspects", spec.extras.contains("inspect")}});
    std::string& plug_ins = launch.variables["PYTEST_PLUGINS"];
    plug_ins += plug_ins.empty() ? "bench_worker._pytest" : ",bench_worker._pytest";
    launch.variables["BENCH_PYTEST_SOCKET"] = listener_.name();
    // Or the two sides would share the folder of `tmp_path`.
    launch.variables.emplace("PYTEST_DEBUG_TEMPROOT", launch.scratch);
    keep_plug_in_on_path(launch);
  }

  void watch(pid_t supervisor) override { supervisor_ = supervisor; }
  int descriptor() const override { return listener_.descriptor(); }
  pid_t process() const override { return process_; }

  bool greet() override {
    std::optional<Listener::Peer> peer = listener_.accept();
    if (!peer || !peer->channel.receive(timeout_)) return false;
    channel_ = std::move(peer->channel);
    process_ = peer->process;
    reply_ = order_;
    return true;
  }

  bool prepare(BenchmarkLog& log) override {
    while (ready_.empty()) {
      const Json message = exchange();
      if (message.contains("loaded")) {
        read_loaded(message["loaded"], log.loaded);
        channel_.send(reply_);
        return false;
      }
      if (message.contains("ready")) {
        ready_ = message["ready"];
        signal(SIGSTOP);
      } else {
        note_fault(message, log);
      }
    }
    return true;
  }

  bool run_next(BenchmarkLog& log) override {
    const std::string name = std::exchange(ready_, {});
    const ProcessActivity before = activity_of(process_, supervisor_);
    const int64_t start = now_ns();
    const Json message = exchange();
    if (message.contains("fault")) {
      note_fault(message, log);
      return true;
    }
    BenchmarkRun& run = run_named(name, log);
    run.usage = usage_of_benchmark(before, activity_of(process_, supervisor_), now_ns() - start,
                                   message.at("idle_share"));
    signal(SIGSTOP);
    FieldReader reader{message};
    reader.required("wall_ns", run.wall_ns);
    reader.required("own_ns", run.own_ns);
    reader.required("needs_wall_clock", run.needs_wall_clock);
    if (message.contains("inside")) {
      ProgramReport& inside = log.insides[name] = read_program_report(message["inside"]);
      inside.result.calls_per_iteration = message["inside"].at("calls");
    }
    return true;
  }

 private:
  // An idle pool spins, and would take a core from the other side.
  void signal(int number) const {
    if (stops_) signal_group_of(process_, number);
  }

  Json exchange() {
    channel_.send(std::exchange(reply_, "{}"));
    signal(SIGCONT);
    const std::optional<std::string> line = channel_.receive(timeout_);
    if (line) return parse_json(*line, "the message of pytest");
    if (channel_.closed()) throw Ended();
    fail("the next one was not done within {:.0f} s. If it is that slow, raise --budget", timeout_);
  }

  static void note_fault(const Json& message, BenchmarkLog& log) {
    the_mask()->add(message.value("variables", Strings()), Mask::Owner::program);
    BenchmarkRun& run = run_named(message.at("name"), log);
    if (!run.fault.empty() && !run.is_skipped) return;
    run.fault = message.at("fault");
    run.is_skipped = message.at("is_skipped");
  }

  double timeout_;
  bool stops_;
  std::string order_;
  Listener listener_;
  Channel channel_{Descriptor()};
  pid_t supervisor_ = 0;
  pid_t process_ = 0;
  // To its last message, for which it waits.
  std::string reply_;
  // The benchmark that is set up and waits, if there is one.
  std::string ready_;
};

std::unique_ptr<Harness> invite(const WorkerSpec& spec, double timeout, Launch& launch) {
  return std::make_unique<Pytest>(spec, timeout, launch);
}

}  // namespace

HarnessKind harness() {
  return {.source = "pytest-benchmark", .invite = invite, .refusal = "bench_worker._pytest"};
}

}  // namespace bench::pytest
