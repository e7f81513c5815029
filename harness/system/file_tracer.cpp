#include "harness/system/file_tracer.hpp"

#include <fmt/format.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <bitset>
#include <climits>
#include <csignal>
#include <map>

#include "base/parsing.hpp"

namespace bench {
namespace {

// The first letter of an entry of the log. Its path follows, and a zero ends it.
constexpr char kRunMark = 'x';
constexpr char kReadMark = 'r';
constexpr char kWrittenMark = 'w';

constexpr int kSyscallStop = SIGTRAP | 0x80;

bool opens_a_file(uint64_t call) {
#ifdef SYS_open
  if (call == SYS_open || call == SYS_creat) return true;
#endif
  return call == SYS_openat || call == SYS_openat2;
}

// With a negative descriptor, the thread's program.
void log_file(pid_t thread, int64_t descriptor, int log) {
  std::array<char, 64> link{};
  if (descriptor < 0) {
    fmt::format_to(link.data(), "/proc/{}/exe", thread);
  } else {
    fmt::format_to(link.data(), "/proc/{}/fd/{}", thread, descriptor);
  }
  std::array<char, PATH_MAX + 2> entry{};
  const ssize_t size = ::readlink(link.data(), &entry[1], PATH_MAX);
  struct stat status{};
  if (size <= 0 || ::lstat(link.data(), &status) != 0) return;
  // The link to an open file has the permissions that it was opened with.
  const char mark = (status.st_mode & S_IWUSR) != 0 ? kWrittenMark : kReadMark;
  entry[0] = descriptor < 0 ? kRunMark : mark;
  if (::write(log, entry.data(), static_cast<size_t>(size) + 2) < 0) ::_exit(1);
}

void follow_call(pid_t thread, int log) {
  // By thread: whether the call that it is in opens a file. Linux has no larger ids.
  static std::bitset<size_t{1} << 22> is_opening;
  __ptrace_syscall_info call{};
  if (::ptrace(PTRACE_GET_SYSCALL_INFO, thread, sizeof call, &call) <= 0) return;
  const auto at = static_cast<size_t>(thread);
  if (call.op == PTRACE_SYSCALL_INFO_ENTRY) {
    is_opening[at] = opens_a_file(call.entry.nr);
  } else if (is_opening[at] && call.exit.rval >= 0) {
    log_file(thread, call.exit.rval, log);
  }
}

Path source_of(const Path& file) {
  if (file.parent_path().filename() != "__pycache__") return file;
  const std::string name = file.filename();
  return file.parent_path().parent_path() / (name.substr(0, name.find('.')) + ".py");
}

}  // namespace

void become_traced() { ::ptrace(PTRACE_TRACEME, 0, nullptr, nullptr); }

void resume_traced(pid_t thread, int status, int log) {
  constexpr intptr_t kOptions = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEEXEC | PTRACE_O_TRACEFORK |
                                PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | PTRACE_O_EXITKILL;
  const int signal = WSTOPSIG(status);
  const int event = status >> 16;
  if (signal == kSyscallStop) follow_call(thread, log);
  if (signal == SIGTRAP && event == 0) ::ptrace(PTRACE_SETOPTIONS, thread, nullptr, kOptions);
  if (signal == SIGTRAP && (event == 0 || event == PTRACE_EVENT_EXEC)) log_file(thread, -1, log);
  // Each new process begins with a SIGSTOP, and those between turns serve no purpose here.
  const bool is_ours = signal == kSyscallStop || signal == SIGTRAP || signal == SIGSTOP;
  ::ptrace(PTRACE_SYSCALL, thread, nullptr, intptr_t{is_ours ? 0 : signal});
}

UsedFiles read_file_log(const Path& log) {
  std::map<char, std::set<Path>> files;
  for (const std::string& entry : split(read_file(log), '\0')) {
    if (entry.size() > 1 && entry[1] == '/') files[entry[0]].insert(entry.substr(1));
  }
  UsedFiles used{.run = files[kRunMark]};
  files[kReadMark].merge(files[kRunMark]);
  for (const Path& file : files[kReadMark]) {
    std::error_code ignored;
    if (!files[kWrittenMark].contains(file) && !is_inside(file, "/proc") &&
        !is_inside(file, "/sys") && is_regular_file(source_of(file), ignored))
      used.read.insert(source_of(file));
  }
  return used;
}

}  // namespace bench
