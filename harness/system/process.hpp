#pragma once

#include <sys/types.h>

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "baselines/model/result.hpp"

namespace bench {

inline constexpr const char* kOutputFollows = " It said: ";

// What a program printed, for the end of a message. Several lines follow a copy of their last,
// which so ends the message's first line.
std::string quoted_output(const std::string& text);

struct Launch {
  // The first word is a path, or a name to look up in this process's PATH.
  std::vector<std::string> command{};
  Strings variables{};
  // Ours, by the number that the child gets them under. Standard streams default to /dev/null.
  std::map<int, int> descriptors{};
  // For a user's command: all that it starts in turn ends with it, or with us.
  bool is_supervised = false;
  // A folder that the supervisor removes if we are killed.
  Path scratch{};
  // Where it runs; empty for here.
  Path folder{};
  // It stays in our process group, so that it can ask for a password and gets Ctrl-C itself.
  bool shares_terminal = false;
  // If it is open, a supervised command is traced, and the files that it uses are noted there.
  int file_log = -1;
  // The CPUs that it may use; without any, all that this process began with.
  std::vector<size_t> cpus{};
};

struct CommandTimes;

struct Pipe {
  Pipe();

  Descriptor read;
  Descriptor write;
};

struct Exit {
  int code = 0;
  // 0 unless a signal ended the process.
  int signal = 0;
  // Of it and all below it that were waited for. The peak is that of the largest one.
  int64_t cpu_ns = 0;
  int64_t peak_bytes = 0;
  // Of a supervised command, whose times leave out those of its supervisor.
  int64_t start_ns = 0;
  int64_t end_ns = 0;

  bool succeeded() const { return code == 0 && signal == 0; }
  // "exited with code 3", "was killed by signal 11 (Segmentation fault)"
  std::string text() const;
};

// A child that does not outlive this object, nor this process even if it is killed.
class Process {
 public:
  // Throws if the program cannot be started.
  explicit Process(const Launch& launch);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t id() const { return id_; }

  // Sends a signal to the process group that the child leads, or else to the child.
  void signal(int number) const;

  // None if it is still running after so long.
  std::optional<Exit> wait(double seconds);

 private:
  pid_t id_ = -1;
  bool leads_group_;
  std::optional<Exit> exit_;
  // Open for as long as a supervised child is to live.
  Descriptor lifeline_;
  // In memory that the supervisor shares.
  std::shared_ptr<CommandTimes> times_;
};

// A nameless file that collects what a child prints.
class Capture {
 public:
  static constexpr size_t kBlockBytes = 1 << 20;

  Capture();

  int descriptor() const { return file_.get(); }
  Path path() const;

  // The last lines, masked and ready to end an error message; empty if nothing was printed.
  std::string tail() const;

  size_t size() const;
  // Shorter than a block only at the end.
  std::string block_at(size_t offset) const;

  // Once it is too long, gives back the memory of all but the last blocks. `before` is told the
  // offset of each that is about to go.
  bool is_too_long() const { return size() - trimmed_ > kMostBlocks * kBlockBytes; }
  void trim(const std::function<void(size_t offset)>& before = [](size_t /*offset*/) {});
  size_t trimmed() const { return trimmed_; }

 private:
  static constexpr size_t kMostBlocks = 16;

  Descriptor file_;
  size_t trimmed_ = 0;
};

// Does nothing for a number that kill() would take for bench's own group, or for every process.
void signal_group(pid_t group, int signal);

// Waits for a command that shares the terminal. After Ctrl-C it has a moment to save its work.
Exit run_to_end(Launch launch);

// What the command prints, once it has succeeded; none if it fails or is not there.
std::optional<std::string> output_of(const std::vector<std::string>& command,
                                     const Strings& variables, const Path& folder = {});

}  // namespace bench
