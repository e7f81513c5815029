#include "harness/system/interruption.hpp"

#include <atomic>
#include <csignal>

namespace bench {
namespace {

volatile std::sig_atomic_t interrupted = 0;
std::atomic<int> resumes = 0;
int open_scopes = 0;

void handle_with(void (*handler)(int)) {
  std::signal(SIGINT, handler);
  std::signal(SIGTERM, handler);
  // Under nohup it stays ignored.
  if (std::signal(SIGHUP, handler) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);
}

void note_interruption(int /*signal*/) {
  interrupted = 1;
  handle_with(SIG_DFL);
}

}  // namespace

InterruptionScope::InterruptionScope() {
  if (open_scopes++ > 0) return;
  handle_with(note_interruption);
  std::signal(SIGCONT, [](int /*signal*/) { ++resumes; });
}

int resume_count() { return resumes; }

InterruptionScope::~InterruptionScope() {
  if (--open_scopes > 0) return;
  handle_with(SIG_DFL);
  interrupted = 0;
}

bool is_interrupted() { return interrupted != 0; }

void check_interruption() {
  if (is_interrupted()) throw Interrupted();
}

}  // namespace bench
