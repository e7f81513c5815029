#include "harness/system/file_tracer.hpp"

#include <arpa/inet.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <sys/utsname.h>
#include <algorithm>
#include <array>
#include <climits>
#include <csignal>
#include <cstring>
#include <string_view>
#include <utility>

namespace bench {
namespace {

enum class Effect : uint8_t {
  opens,
  opens_how,
  looks,
  lists,
  evades,
  makes,
  makes_folder,
  links,
  removes,
  renames,
  locks,
  binds,
  connects,
  traces
};

struct TracedCall {
  uint32_t number;
  Effect effect;
  // Whether each path follows the descriptor of its folder.
  bool has_folder = false;
  // The argument at which the path that it makes begins, where that is not the first.
  size_t target = 0;
};

// What the headers of glibc 2.28 lack. These numbers are the same on every architecture.
constexpr uint32_t kIoUringSetup = 425;
constexpr uint32_t kOpenat2 = 437;
constexpr uint32_t kFaccessat2 = 439;
constexpr int kGetSyscallInfo = 0x420e;

// The answer to that request at a stop by the filter.
struct SyscallInfo {
  std::array<uint64_t, 3> header;
  uint64_t number;
  std::array<uint64_t, 6> arguments;
};

// Linux has that request since 5.3.
bool can_read_calls() {
  utsname system{};
  return ::uname(&system) == 0 && ::strverscmp(system.release, "5.3") >= 0;
}

// Of fcntl, the filter stops only the requests that take a lock.
constexpr std::array kTracedCalls = {
#ifdef SYS_open
    TracedCall{SYS_open, Effect::opens},
    TracedCall{SYS_creat, Effect::makes},
    TracedCall{SYS_mkdir, Effect::makes_folder},
    TracedCall{SYS_link, Effect::links, false, 1},
    TracedCall{SYS_symlink, Effect::makes, false, 1},
    TracedCall{SYS_unlink, Effect::removes},
    TracedCall{SYS_rmdir, Effect::removes},
    TracedCall{SYS_rename, Effect::renames, false, 1},
    TracedCall{SYS_stat, Effect::looks},
    TracedCall{SYS_lstat, Effect::looks},
    TracedCall{SYS_access, Effect::looks},
    TracedCall{SYS_readlink, Effect::looks},
    TracedCall{SYS_getdents, Effect::lists},
#endif
    TracedCall{SYS_execve, Effect::looks},
    TracedCall{SYS_chdir, Effect::looks},
    TracedCall{SYS_newfstatat, Effect::looks, true},
    TracedCall{SYS_statx, Effect::looks, true},
    TracedCall{SYS_faccessat, Effect::looks, true},
    TracedCall{kFaccessat2, Effect::looks, true},
    TracedCall{SYS_readlinkat, Effect::looks, true},
    TracedCall{SYS_getdents64, Effect::lists},
    TracedCall{kIoUringSetup, Effect::evades},
    TracedCall{SYS_openat, Effect::opens, true},
    TracedCall{kOpenat2, Effect::opens_how, true},
    TracedCall{SYS_mkdirat, Effect::makes_folder, true},
    TracedCall{SYS_linkat, Effect::links, true, 2},
    TracedCall{SYS_symlinkat, Effect::makes, true, 1},
    TracedCall{SYS_unlinkat, Effect::removes, true},
    TracedCall{SYS_truncate, Effect::removes},
    TracedCall{SYS_renameat, Effect::renames, true, 2},
    TracedCall{SYS_renameat2, Effect::renames, true, 2},
    TracedCall{SYS_flock, Effect::locks},
    TracedCall{SYS_bind, Effect::binds},
    TracedCall{SYS_connect, Effect::connects},
    TracedCall{SYS_ptrace, Effect::traces},
    TracedCall{SYS_fcntl, Effect::locks}};

// Text in a buffer of its own, since the tracer may not allocate. What does not fit is dropped.
class ShortText {
 public:
  template <typename... Values>
  ShortText& add(fmt::format_string<Values...> pattern, Values&&... values) {
    const size_t room = letters_.size() - 1 - size_;
    size_ += std::min(
        room,
        fmt::format_to_n(&letters_[size_], room, pattern, std::forward<Values>(values)...).size);
    return *this;
  }

  ShortText& add_target_of(const ShortText& link) {
    size_ += static_cast<size_t>(std::max<ssize_t>(
        ::readlink(link.c_str(), &letters_[size_], letters_.size() - 1 - size_), 0));
    return *this;
  }

  const char* c_str() const { return letters_.data(); }

 private:
  std::array<char, PATH_MAX> letters_{};
  size_t size_ = 0;
};

// A call that a thread is about to make.
class StoppedCall {
 public:
  StoppedCall(pid_t thread, int log) : thread_(thread), log_(log) {}

  void note_program() const {
    const ShortText program = ShortText().add_target_of(ShortText().add("/proc/{}/exe", thread_));
    note(LogMark::run, program);
    if (struct stat status{};
        ::stat(program.c_str(), &status) == 0 && (status.st_mode & (S_ISUID | S_ISGID)) != 0)
      note(LogMark::resists_tracing, program);
  }

  void note_call() {
    if (::syscall(SYS_ptrace, kGetSyscallInfo, thread_, sizeof info_, &info_) <= 0)
      return errno == ESRCH ? void() : note(LogMark::unseen, {});
    const auto* call = std::ranges::find(kTracedCalls, info_.number, &TracedCall::number);
    if (call == kTracedCalls.end()) return;
    const uint64_t flags = argument(call->has_folder ? 2 : 1);
    switch (call->effect) {
      case Effect::opens: return note_open(path_at(0, call->has_folder), flags);
      case Effect::opens_how: return note_open(path_at(0, true), read<uint64_t>(flags));
      case Effect::looks: return note_look(*call);
      case Effect::lists: return note(LogMark::listed, target_of(argument(0)));
      case Effect::evades: return note(LogMark::unseen, {});
      case Effect::links: note(LogMark::read, path_at(0, call->has_folder)); [[fallthrough]];
      case Effect::makes: return note_open(path_at(call->target, call->has_folder), kMakes);
      case Effect::makes_folder:
        return note_open(path_at(0, call->has_folder), flags == S_IRWXU ? kMakesUnique : kMakes);
      case Effect::removes: return note_change(path_at(0, call->has_folder), false);
      case Effect::renames:
        note(LogMark::read, path_at(0, call->has_folder));
        note_change(path_at(0, call->has_folder), false);
        return note_change(path_at(call->target, call->has_folder), true);
      case Effect::locks: return note(LogMark::written, target_of(argument(0)));
      case Effect::binds: return note_address(LogMark::bound, {});
      case Effect::connects:
        return note_address(LogMark::connected, target_of(argument(0)).add(" "));
      case Effect::traces: return note(LogMark::resists_tracing, {});
    }
  }

 private:
  static constexpr uint64_t kMakes = O_WRONLY | O_CREAT;
  static constexpr uint64_t kMakesUnique = O_RDWR | O_CREAT | O_EXCL;

  uint64_t argument(size_t at) const { return info_.arguments[at]; }

  // As far as the memory is there; the rest is zeros.
  template <typename T>
  T read(uint64_t address, size_t size = sizeof(T)) const {
    T value{};
    const iovec ours{&value, std::min(size, sizeof value)};
    const iovec theirs{std::bit_cast<void*>(address), ours.iov_len};
    ::process_vm_readv(thread_, &ours, 1, &theirs, 1, 0);
    return value;
  }

  ShortText target_of(uint64_t descriptor) const {
    const auto number = static_cast<int>(descriptor);
    return ShortText().add_target_of(number == AT_FDCWD
                                         ? ShortText().add("/proc/{}/cwd", thread_)
                                         : ShortText().add("/proc/{}/fd/{}", thread_, number));
  }

  ShortText in_folder(uint64_t folder, const char* name) const {
    return (name[0] == '/' ? ShortText() : target_of(folder).add("/")).add("{}", name);
  }

  ShortText path_at(size_t at, bool has_folder) const {
    const auto name =
        read<std::array<char, PATH_MAX + 1>>(argument(at + (has_folder ? 1 : 0)), PATH_MAX);
    return in_folder(has_folder ? argument(at) : static_cast<uint64_t>(AT_FDCWD), name.data());
  }

  void note(LogMark mark, const ShortText& text) const {
    std::array<iovec, 2> parts = {
        {{&mark, 1}, {const_cast<char*>(text.c_str()), std::strlen(text.c_str()) + 1}}};
    if (::writev(log_, parts.data(), parts.size()) < 0) ::_exit(1);
  }

  // The C library's fstat is such a call, without a name.
  void note_look(const TracedCall& call) const {
    const bool has_name = read<char>(argument(call.has_folder ? 1 : 0)) != 0;
    note(LogMark::looked_at, has_name ? path_at(0, call.has_folder) : ShortText());
  }

  void note_change(const ShortText& path, bool makes) const {
    struct stat status{};
    const bool is_there = ::lstat(path.c_str(), &status) == 0;
    if (makes && !is_there) note(LogMark::created, path);
    if (makes || is_there) note(LogMark::written, path);
  }

  void note_open(const ShortText& path, uint64_t flags) const {
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0) {
      if ((flags & O_CREAT) == 0) return note(LogMark::looked_at, path);
      note(LogMark::created, path);
      if ((flags & kMakesUnique) == kMakesUnique) note(LogMark::unique, path);
    } else if (S_ISFIFO(status.st_mode)) {
      return note(LogMark::connected, ShortText().add("{0} {0}", path.c_str()));
    } else if (!S_ISREG(status.st_mode)) {
      return note(LogMark::looked_at, path);
    } else if ((flags & O_ACCMODE) != O_WRONLY && (flags & O_TRUNC) == 0) {
      note(LogMark::read, path);
      if ((flags & O_ACCMODE) == O_RDONLY) return;
    }
    const bool only_appends = (flags & O_ACCMODE) == O_WRONLY && (flags & O_APPEND) != 0;
    note(only_appends ? LogMark::appended : LogMark::written, path);
  }

  // As "HOST:PORT", a path, or "@NAME" in the abstract namespace.
  void note_address(LogMark mark, ShortText text) const {
    const uint64_t place = argument(1);
    std::array<char, INET6_ADDRSTRLEN> host{};
    if (const auto inet = read<sockaddr_in>(place); inet.sin_family == AF_INET) {
      text.add("{}:{}", ::inet_ntop(AF_INET, &inet.sin_addr, host.data(), host.size()),
               ntohs(inet.sin_port));
    } else if (inet.sin_family == AF_INET6) {
      const auto inet6 = read<sockaddr_in6>(place);
      text.add("[{}]:{}", ::inet_ntop(AF_INET6, &inet6.sin6_addr, host.data(), host.size()),
               ntohs(inet6.sin6_port));
    } else if (inet.sin_family == AF_UNIX) {
      const auto local = read<sockaddr_un>(place, std::min(argument(2), sizeof(sockaddr_un) - 1));
      if (local.sun_path[0] == 0) {
        text.add("@{}", &local.sun_path[1]);
      } else {
        text.add("{}", in_folder(static_cast<uint64_t>(AT_FDCWD), local.sun_path).c_str());
      }
    } else {
      return;
    }
    note(mark, text);
  }

  pid_t thread_;
  int log_;
  SyscallInfo info_{};
};

constexpr auto kFilter = [] {
  constexpr std::array<uint32_t, 4> kLocks = {F_SETLK, F_SETLKW, F_OFD_SETLK, F_OFD_SETLKW};
  std::array<sock_filter, kTracedCalls.size() + kLocks.size() + 4> filter{};
  size_t at = 0;
  const auto load = [&](size_t offset) {
    filter[at++] = {BPF_LD | BPF_W | BPF_ABS, 0, 0, static_cast<uint32_t>(offset)};
  };
  // The last two instructions let the call go and stop it.
  const auto to_stop = [&] { return static_cast<uint8_t>(filter.size() - 2 - at); };
  const auto jump_on = [&](uint32_t value, uint8_t if_equal, uint8_t if_not) {
    filter[at++] = {BPF_JMP | BPF_JEQ | BPF_K, if_equal, if_not, value};
  };
  load(offsetof(seccomp_data, nr));
  for (const TracedCall& call : kTracedCalls) {
    if (call.number != SYS_fcntl) jump_on(call.number, to_stop(), 0);
  }
  jump_on(SYS_fcntl, 0, static_cast<uint8_t>(to_stop() - 1));
  load(offsetof(seccomp_data, args) + sizeof(uint64_t));
  for (const uint32_t request : kLocks) jump_on(request, to_stop(), 0);
  filter[at++] = {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW};
  filter[at++] = {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_TRACE};
  return filter;
}();

}  // namespace

void become_traced() {
  auto filter = kFilter;
  const sock_fprog program{filter.size(), filter.data()};
  // Without a tracer the filter would fail the calls. Without the filter the log would be wrong.
  if (!can_read_calls() || ::prctl(PR_GET_SECCOMP) < 0 ||
      ::ptrace(PTRACE_TRACEME, 0, nullptr, nullptr) != 0)
    return;
  // So that the tracer asks for the filter's stops before the first.
  ::kill(::getpid(), SIGSTOP);
  ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  ::prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program);
}

void resume_traced(pid_t thread, int status, int log) {
  constexpr intptr_t kOptions = PTRACE_O_TRACESECCOMP | PTRACE_O_TRACEEXEC | PTRACE_O_TRACEFORK |
                                PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | PTRACE_O_EXITKILL;
  const int signal = WSTOPSIG(status);
  const int event = status >> 16;
  static bool has_begun = false;
  if (!std::exchange(has_begun, true)) ::ptrace(PTRACE_SETOPTIONS, thread, nullptr, kOptions);
  if (event == PTRACE_EVENT_EXEC) StoppedCall(thread, log).note_program();
  if (event == PTRACE_EVENT_SECCOMP) StoppedCall(thread, log).note_call();
  // Each new process begins with a SIGSTOP.
  const bool is_ours = event != 0 || signal == SIGSTOP;
  ::ptrace(PTRACE_CONT, thread, nullptr, intptr_t{is_ours ? 0 : signal});
}

}  // namespace bench
