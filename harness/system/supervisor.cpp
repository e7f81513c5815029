#include "harness/system/supervisor.hpp"

#include <poll.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <sched.h>
#include <climits>
#include <csignal>
#include <utility>

#include "harness/system/clock.hpp"
#include "harness/system/file_tracer.hpp"
#include "harness/system/proc_files.hpp"

namespace bench {
namespace {

bool kill_children() {
  bool has_any = false;
  NumberedEntries processes("/proc");
  while (const std::optional<pid_t> process = processes.next())
    has_any = (parent_of(*process) == ::getpid() && ::kill(*process, SIGKILL) == 0) || has_any;
  return has_any;
}

// Orphans become a subreaper's own children, so killing those again and again reaches all.
// `running` is the command, or 0 if it has been waited for.
void end_descendants(pid_t running) {
  if (running > 0) ::kill(running, SIGKILL);
  for (pid_t ended = 0; running > 0 && ended >= 0 && ended != running;)
    ended = ::waitpid(-1, nullptr, 0);
  for (pid_t ended = 0; (ended = ::waitpid(-1, nullptr, WNOHANG)) >= 0;) {
    if (ended > 0) continue;
    if (!kill_children()) return;
    ::waitpid(-1, nullptr, 0);
  }
}

void close_from(int first) {
  NumberedEntries descriptors("/proc/self/fd");
  while (const std::optional<int> descriptor = descriptors.next()) {
    if (*descriptor >= first && *descriptor != descriptors.descriptor()) ::close(*descriptor);
  }
}

}  // namespace

void supervise(pid_t command, const Supervision& supervision) {
  const auto& [lifeline, owner, scratch, file_log, times] = supervision;
  // Any other descriptor would keep a pipe or a socket of the owner's open.
  ::dup2(lifeline, 0);
  if (file_log >= 0) ::dup2(file_log, 1);
  close_from(file_log >= 0 ? 2 : 1);
  sigset_t blocked{};
  ::sigfillset(&blocked);
  ::sigprocmask(SIG_SETMASK, &blocked, nullptr);
  ::sigdelset(&blocked, SIGCHLD);
  std::signal(SIGCHLD, [](int /*signal*/) {});

  // Stops come in bursts, and waking a core that has gone idle costs more than the stop itself.
  constexpr int64_t kAwakeNs = 100'000;
  int64_t awake_until = 0;
  int status = SIGKILL;
  pollfd request{0, POLLIN, 0};
  pid_t ended = 0;
  while (ended != command) {
    int own = 0;
    ended = ::waitpid(-1, &own, WNOHANG);
    if (ended > 0 && WIFSTOPPED(own)) {
      resume_traced(std::exchange(ended, INT_MAX), own, 1);
      awake_until = now_ns() + kAwakeNs;
    }
    if (ended == 0 && now_ns() < awake_until && ::sched_yield() == 0) continue;
    if (ended == command) status = own;
    if (ended <= 0 && ::ppoll(&request, 1, nullptr, &blocked) > 0) break;
  }
  const int64_t end_ns = now_ns();
  end_descendants(ended == command ? 0 : command);
  ::getrusage(RUSAGE_CHILDREN, &times.usage);
  times.end_ns = end_ns;
  // The lifeline closes a moment before a dying owner gives up its children.
  for (int waits = 0; *scratch != 0 && request.revents != 0 && ::getppid() == owner && waits < 20;
       ++waits)
    ::usleep(1000);
  if (*scratch != 0 && ::getppid() != owner) ::execlp("rm", "rm", "-rf", "--", scratch, nullptr);
  if (WIFEXITED(status)) ::_exit(WEXITSTATUS(status));
  const rlimit no_core{};
  ::setrlimit(RLIMIT_CORE, &no_core);
  std::signal(WTERMSIG(status), SIG_DFL);
  ::sigemptyset(&blocked);
  ::sigprocmask(SIG_SETMASK, &blocked, nullptr);
  ::raise(WTERMSIG(status));
  ::_exit(1);
}

}  // namespace bench
