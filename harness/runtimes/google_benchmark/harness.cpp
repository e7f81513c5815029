#include "harness/runtimes/google_benchmark/harness.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "harness/runtimes/google_benchmark/launch.hpp"
#include "harness/runtimes/google_benchmark/report_stream.hpp"
#include "harness/system/clock.hpp"
#include "harness/system/deadline.hpp"
#include "harness/system/interruption.hpp"

namespace bench::gbench {
namespace {

using Mark = ReportStream::Mark;

// The innermost of those that have the file open; 0 if there is none.
pid_t holder_of(const Path& file, pid_t supervisor) {
  pid_t holder = 0;
  for (const pid_t process : descendants_of(supervisor)) {
    std::error_code gone;
    for (std::filesystem::directory_iterator entry(fmt::format("/proc/{}/fd", process), gone), end;
         entry != end; entry.increment(gone)) {
      if (read_symlink(entry->path(), gone) == file) holder = process;
    }
  }
  return holder;
}

// One iteration that holds all its calls, for the samples that were taken meanwhile.
ProgramReport inside_of(const BenchmarkRun& run, int64_t start, int64_t duration, int64_t calls) {
  return {{.info = {.rows = {{.name = run.name, .label = run.name, .op = run.family}}},
           .rounds = {{{{start, duration, {{0, 0, start, duration, duration}}}}}},
           .calls_per_iteration = calls}};
}

class GoogleBenchmark : public Harness {
 public:
  GoogleBenchmark(const WorkerSpec& spec, double timeout, Launch& launch)
      : pipe_(canonical(launch.scratch) / "benchmarks.json"),
        timeout_(timeout),
        explains_(spec.explains),
        // A tracer would have to pass each stop on, and a traced run needs no partner.
        stops_(spec.runs_benchmarks && spec.file_log < 0) {
    if (::mkfifo(pipe_.c_str(), S_IRUSR | S_IWUSR) != 0)
      fail("cannot make the pipe '{}': {}. Set TMPDIR.", pipe_.string(), system_message(errno));
    reader_ = Descriptor(::open(pipe_.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    keeper_ = Descriptor(::open(pipe_.c_str(), O_WRONLY | O_CLOEXEC));
    // A full pipe keeps a quick program from getting ahead before its writes stop it.
    if (stops_)
      filling_.resize(static_cast<size_t>(std::max(::fcntl(keeper_.get(), F_GETPIPE_SZ), 0)));
    write_all(keeper_.get(), filling_);
    redirect_report(pipe_, launch);
    if (spec.runs_benchmarks) give_order(spec.benchmarks, launch);
  }

  void watch(pid_t supervisor) override {
    supervisor_ = supervisor;
    stop_at_each_write(supervisor);
    if (::read(reader_.get(), filling_.data(), filling_.size()) != std::ssize(filling_))
      fail("cannot read the pipe '{}': {}.", pipe_.string(), system_message(errno));
  }

  int descriptor() const override { return reader_.get(); }
  pid_t process() const override { return process_; }

  bool greet() override {
    read_written();
    if (!stream_.next()) {
      resume();
      return false;
    }
    find_program();
    return true;
  }

  bool run_next(BenchmarkLog& log) override {
    const ProcessActivity before = activity_of(process_, supervisor_);
    const int64_t sleeps = sleeps_of(process_);
    const int64_t start = now_ns();
    const ReportStream::Part part = await_part();
    const int64_t duration = now_ns() - start;
    if (part.mark == Mark::begin) find_program();
    if (part.mark == Mark::end) ++log.printing_programs;
    if (part.mark == Mark::end && !stream_.has_more()) {
      stop_at_each_write(supervisor_);
      resume();
      process_ = 0;
      return false;
    }
    if (part.mark != Mark::benchmark) return true;
    const ProcessActivity after = activity_of(process_, supervisor_);
    const Usage usage = usage_of_benchmark(before, after, duration, 0);
    // Each stop counts as a sleep. Those of a program that got ahead were not all counted.
    const bool may_have_slept =
        !before.is_stopped || resumes_ == 0 || sleeps_of(process_) - sleeps > resumes_;
    BenchmarkRun run = run_of(part.rows, may_have_slept,
                              static_cast<double>(usage.queued_ns) /
                                  static_cast<double>(std::max<int64_t>(usage.cpu_ns, 1)));
    run.usage = usage_of_benchmark(before, after, duration, idle_share_of(part.rows, run));
    run.name = numbered(run.name, ++counts_[run.name]);
    if (explains_) log.insides[run.name] = inside_of(run, start, duration, calls_in(part.rows));
    log.runs.push_back(std::move(run));
    return true;
  }

 private:
  void stop_at_each_write(pid_t member) const {
    const pid_t group = ::getpgid(member);
    if (!stops_ || group <= 1 || group == ::getpgrp()) return;
    ::fcntl(reader_.get(), F_SETOWN, -group);
    ::fcntl(reader_.get(), F_SETSIG, SIGSTOP);
    ::fcntl(reader_.get(), F_SETFL, O_NONBLOCK | O_ASYNC);
  }

  // A wrapper such as `timeout` gives it a process group of its own.
  void find_program() {
    process_ = holder_of(pipe_, supervisor_);
    if (process_ > 0) stop_at_each_write(process_);
  }

  void resume() const {
    if (!stops_) return;
    signal_group_of(process_, SIGCONT);
    signal_group_of(supervisor_, SIGCONT);
  }

  // The bytes come a moment before the stop, which must not arrive after the next resume.
  void read_written() {
    constexpr double kPatience = 0.2;
    for (const Stopwatch watch; stops_ && watch.seconds() < kPatience; ::usleep(20)) {
      if (activity_of(process_ > 0 ? process_ : supervisor_).is_stopped) break;
    }
    std::array<char, 1 << 14> bytes{};
    for (ssize_t count = 0; (count = ::read(reader_.get(), bytes.data(), bytes.size())) > 0;)
      stream_.add({bytes.data(), static_cast<size_t>(count)});
  }

  ReportStream::Part await_part() {
    constexpr int kLookMs = 50;
    resumes_ = 0;
    bool is_waiting = true;
    for (Deadline deadline(timeout_); !deadline.has_passed();) {
      if (std::optional<ReportStream::Part> part = stream_.next()) return std::move(*part);
      check_interruption();
      const bool is_there = process_ > 0 && !activity_of(process_).has_ended;
      pollfd request{reader_.get(), POLLIN, 0};
      if (is_waiting || (activity_of(process_).is_stopped && ::poll(&request, 1, 0) == 0)) {
        resume();
        ++resumes_;
      }
      is_waiting = ::poll(&request, 1, kLookMs) > 0;
      if (!is_waiting && !is_there) throw Ended();
      if (is_waiting) read_written();
    }
    fail("the next one was not done within {:.0f} s. If it is that slow, raise --budget", timeout_);
  }

  Path pipe_;
  double timeout_;
  bool explains_;
  bool stops_;
  Descriptor reader_;
  // Without a writer, the pipe would always be readable.
  Descriptor keeper_;
  std::string filling_;
  pid_t supervisor_ = 0;
  pid_t process_ = 0;
  ReportStream stream_;
  // How often the last part was waited for.
  int64_t resumes_ = 0;
  std::map<std::string, size_t> counts_;
};

std::unique_ptr<Harness> invite(const WorkerSpec& spec, double timeout, Launch& launch) {
  return std::make_unique<GoogleBenchmark>(spec, timeout, launch);
}

}  // namespace

HarnessKind harness() {
  return {.source = "gbench", .invite = invite, .is_ordered_at_launch = true};
}

}  // namespace bench::gbench
