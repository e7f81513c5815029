#pragma once

#include "base/error.hpp"

namespace bench {

class Interrupted : public Error {
 public:
  Interrupted() : Error("interrupted before it was finished.") {}
};

// While one lives, a first SIGINT, SIGTERM or SIGHUP only makes check_interruption() throw, so that
// finished work can be saved. A second one ends the process.
class InterruptionScope {
 public:
  InterruptionScope();
  InterruptionScope(const InterruptionScope&) = delete;
  InterruptionScope& operator=(const InterruptionScope&) = delete;
  ~InterruptionScope();
};

bool is_interrupted();
void check_interruption();

// How often the process has gone on after being stopped, as by Ctrl-Z and `fg`, within such scopes.
int resume_count();

}  // namespace bench
