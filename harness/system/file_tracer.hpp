#pragma once

#include <sys/types.h>

namespace bench {

// Notes each file that a tree of processes runs, opens, looks for or changes, and each address that
// it binds or connects to, whatever their language. A seccomp filter stops only those calls for
// ptrace, so the rest runs at its own speed. accesses.hpp reads the log.

// The first letter of an entry of the log. Its text follows, and a zero ends it.
enum class LogMark : char {
  run = 'x',
  // Also the source of a rename or of a link, whose content lives on under the new name.
  read = 'r',
  // Any other use of a name, whether or not something has it.
  looked_at = 'l',
  listed = 'd',
  // It may use files in ways that no tracer sees.
  unseen = 'u',
  // A file that was changed, removed or locked.
  written = 'w',
  appended = 'a',
  // Comes before the entry that writes a file or a folder which was not there.
  created = 'c',
  // It is made as mkstemp and mkdtemp make theirs, under a name that no other run has.
  unique = 'q',
  bound = 'b',
  // The socket's name in /proc, a space, and the address.
  connected = 'n',
  // It called ptrace itself, or ran a program that would have changed its user.
  resists_tracing = 't',
  // These two are the driver's. The set-up has ended; a file or a socket is still open at the end.
  ready = '-',
  held = 'h',
};

// In a child, before it starts its program. Where the system forbids tracing, the log stays empty.
void become_traced();

// In its parent, for each process that waitpid reports as stopped. It allocates nothing.
void resume_traced(pid_t thread, int status, int log);

}  // namespace bench
