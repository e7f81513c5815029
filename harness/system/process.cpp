#include "harness/system/process.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <sched.h>
#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <csignal>
#include <cstring>
#include <memory>
#include <thread>

#include "base/mask.hpp"
#include "harness/system/affinity.hpp"
#include "harness/system/clock.hpp"
#include "harness/system/deadline.hpp"
#include "harness/system/file_tracer.hpp"
#include "harness/system/interruption.hpp"
#include "harness/system/machine.hpp"
#include "harness/system/supervisor.hpp"

namespace bench {
namespace {

// Above every number that a child is given a descriptor under.
constexpr int kFirstSpareDescriptor = 16;

Descriptor spare_copy(int descriptor) {
  return Descriptor(::fcntl(descriptor, F_DUPFD_CLOEXEC, kFirstSpareDescriptor));
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  return pointers;
}

int64_t cpu_ns_of(const rusage& usage) {
  const auto ns = [](const timeval& time) {
    return (time.tv_sec * 1'000'000'000) + (time.tv_usec * 1000);
  };
  return ns(usage.ru_utime) + ns(usage.ru_stime);
}

std::shared_ptr<CommandTimes> shared_times() {
  void* const page = ::mmap(nullptr, sizeof(CommandTimes), PROT_READ | PROT_WRITE,
                            MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED) fail("cannot share memory: {}.", system_message(errno));
  return {static_cast<CommandTimes*>(page), [](CommandTimes* own) { ::munmap(own, sizeof *own); }};
}

// What a child needs to become the command.
struct Program {
  const Launch& launch;
  char* const* arguments;
  char* const* variables;
  const std::map<int, Descriptor>& handed;
  // It is told why the command could not start.
  int failure;
};

int become(void* given) {
  const auto& [launch, arguments, variables, handed, failure] = *static_cast<Program*>(given);
  if (launch.is_supervised && launch.file_log >= 0) become_traced();
  if (launch.cpus.empty()) ::sched_setaffinity(0, sizeof(cpu_set_t), &starting_cpus());
  sigset_t none{};
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  for (const auto& [number, ours] : handed) ::dup2(ours.get(), number);
  if (launch.folder.empty() || ::chdir(launch.folder.c_str()) == 0)
    ::execvpe(arguments[0], arguments, variables);
  const int error = errno;
  ::_exit(::write(failure, &error, sizeof error) < 0 ? 1 : 127);
}

// An untraced command borrows the supervisor's memory until it has its own, since making and
// dropping a copy would count in its time.
[[noreturn]] void start_supervised(Program& program, const Supervision& supervision) {
  alignas(64) static std::array<char, 1 << 18> stack;
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  supervision.times.start_ns = now_ns();
  const int flags = SIGCHLD | (supervision.file_log < 0 ? CLONE_VM | CLONE_VFORK : 0);
  const pid_t command = ::clone(become, stack.data() + stack.size(), flags, &program);
  if (command < 0) ::_exit(1);
  supervise(command, supervision);
}

}  // namespace

std::string quoted_output(const std::string& text) {
  const size_t last = text.rfind('\n');
  return last == std::string::npos ? text : text.substr(last + 1) + '\n' + text;
}

void signal_group(pid_t group, int signal) {
  if (group > 1 && group != ::getpgrp()) ::kill(-group, signal);
}

Pipe::Pipe() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) fail("cannot open a pipe: {}.", system_message(errno));
  read = Descriptor(ends[0]);
  write = Descriptor(ends[1]);
}

std::string Exit::text() const {
  if (signal == 0) return fmt::format("exited with code {}", code);
  return fmt::format("was killed by signal {} ({})", signal, ::strsignal(signal));
}

Process::Process(const Launch& launch) : leads_group_(!launch.shares_terminal) {
  // All that allocates comes before the fork, since another thread may hold the allocator's lock.
  std::vector<std::string> words = launch.command;
  std::vector<std::string> assignments;
  for (const auto& [name, value] : launch.variables) {
    assignments.push_back(fmt::format("{}={}", name, value));
  }
  const std::vector<char*> arguments = pointers_to(words);
  const std::vector<char*> variables = pointers_to(assignments);
  const Descriptor nothing(::open("/dev/null", O_RDWR | O_CLOEXEC));
  std::map<int, Descriptor> handed;
  for (const int stream : {0, 1, 2}) handed[stream] = spare_copy(nothing.get());
  for (const auto& [number, ours] : launch.descriptors) handed[number] = spare_copy(ours);
  Pipe lifeline;
  Pipe failure;
  failure.write = spare_copy(failure.write.get());

  if (launch.is_supervised) times_ = shared_times();
  const pid_t parent = ::getpid();
  id_ = ::fork();
  if (id_ < 0) fail("cannot start '{}': {}.", words[0], system_message(errno));
  if (id_ == 0) {
    // A stopped child would never see its pipe close; this signal reaches it all the same.
    ::prctl(PR_SET_PDEATHSIG, launch.is_supervised ? SIGCONT : SIGKILL);
    if (::getppid() != parent) ::_exit(1);
    if (leads_group_) ::setpgid(0, 0);
    if (!launch.cpus.empty()) bind_to_cpus(0, launch.cpus);
    Program program{launch, arguments.data(), variables.data(), handed, failure.write.get()};
    if (!launch.is_supervised) become(&program);
    start_supervised(
        program, {lifeline.read.get(), parent, launch.scratch.c_str(), launch.file_log, *times_});
  }
  failure.write = Descriptor();
  if (launch.is_supervised) lifeline_ = std::move(lifeline.write);
  int error = 0;
  if (::read(failure.read.get(), &error, sizeof error) > 0) {
    ::waitpid(id_, nullptr, 0);
    fail("cannot start '{}': {}.", words[0], system_message(error));
  }
}

Process::~Process() {
  if (exit_) return;
  signal(lifeline_.get() < 0 ? SIGKILL : SIGCONT);
  lifeline_ = Descriptor();
  ::waitpid(id_, nullptr, 0);
}

void Process::signal(int number) const {
  if (exit_) return;
  leads_group_ ? signal_group(id_, number) : void(::kill(id_, number));
}

std::optional<Exit> Process::wait(double seconds) {
  const Stopwatch watch;
  Deadline deadline(seconds);
  while (!exit_) {
    int status = 0;
    rusage usage{};
    if (::wait4(id_, &status, WNOHANG, &usage) == id_) {
      exit_ = {WIFSIGNALED(status) ? 0 : WEXITSTATUS(status),
               WIFSIGNALED(status) ? WTERMSIG(status) : 0, cpu_ns_of(usage),
               usage.ru_maxrss * 1024};
      if (times_ && times_->end_ns > 0) {
        exit_->cpu_ns = cpu_ns_of(times_->usage);
        exit_->start_ns = times_->start_ns;
        exit_->end_ns = times_->end_ns;
      }
    } else if (deadline.has_passed()) {
      break;
    } else {
      check_interruption();
      // Rarer as time passes, so as not to disturb a child that is being measured.
      std::this_thread::sleep_for(
          std::chrono::duration<double>(std::clamp(watch.seconds() / 100, 0.0005, 0.05)));
    }
  }
  return exit_;
}

Capture::Capture() : file_(::memfd_create("bench-capture", MFD_CLOEXEC)) {
  if (file_.get() < 0) fail("cannot make a file in memory: {}.", system_message(errno));
}

Path Capture::path() const { return fmt::format("/proc/self/fd/{}", file_.get()); }

std::string Capture::tail() const {
  constexpr size_t kMostCharacters = 1500;
  // Far more is masked than is shown, since a value that was cut in two would not be found.
  constexpr off_t kMostMasked = 1 << 18;
  const off_t end = ::lseek(file_.get(), 0, SEEK_END);
  const off_t start = std::max<off_t>(0, end - kMostMasked);
  std::string text(static_cast<size_t>(std::max<off_t>(end - start, 0)), ' ');
  if (::pread(file_.get(), text.data(), text.size(), start) <= 0) return {};
  text = masked_output(text.erase(text.find_last_not_of(" \n") + 1));
  return kOutputFollows +
         quoted_output(text.substr(text.size() - std::min(text.size(), kMostCharacters)));
}

size_t Capture::size() const {
  struct stat status{};
  ::fstat(file_.get(), &status);
  return static_cast<size_t>(status.st_size);
}

std::string Capture::block_at(size_t offset) const {
  std::string block(kBlockBytes, ' ');
  block.resize(static_cast<size_t>(std::max<ssize_t>(
      ::pread(file_.get(), block.data(), block.size(), static_cast<off_t>(offset)), 0)));
  return block;
}

void Capture::trim(const std::function<void(size_t offset)>& before) {
  if (!is_too_long()) return;
  for (const size_t end = size() - (2 * kBlockBytes); trimmed_ < end; trimmed_ += kBlockBytes)
    before(trimmed_);
  ::fallocate(file_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
              static_cast<off_t>(trimmed_));
}

Exit run_to_end(Launch launch) {
  launch.shares_terminal = true;
  Process process(launch);
  try {
    return process.wait(INFINITY).value_or(Exit{1});
  } catch (const Interrupted&) {
    for (int waits = 0; waits < 50 && !process.wait(0); ++waits)
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    throw;
  }
}

std::optional<std::string> output_of(const std::vector<std::string>& command,
                                     const Strings& variables, const Path& folder) {
  constexpr double kMostSeconds = 60;
  const Capture output;
  std::unique_ptr<Process> process;
  try {
    process = std::make_unique<Process>(Launch{.command = command,
                                               .variables = variables,
                                               .descriptors = {{1, output.descriptor()}},
                                               .folder = folder});
  } catch (const Error&) {
    return std::nullopt;
  }
  const std::optional<Exit> exit = process->wait(kMostSeconds);
  if (!exit || !exit->succeeded()) return std::nullopt;
  std::string text = read_file(output.path());
  if (text.ends_with('\n')) text.pop_back();
  return text;
}

}  // namespace bench
