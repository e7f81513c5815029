#include "harness/system/relay.hpp"

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <memory>
#include <mutex>
#include <thread>

#include "base/mask.hpp"

namespace bench {
namespace {

// Copies a pipe to one of our streams until the pipe ends. That may be long after the command has,
// since a server that it left running inherits the pipe.
class Relay {
 public:
  Relay(Descriptor source, int destination)
      : source_(std::move(source)), destination_(destination) {}

  void run() {
    for (pollfd request{source_.get(), POLLIN, 0};
         ::poll(&request, 1, -1) >= 0 || errno == EINTR;) {
      const std::lock_guard lock(mutex_);
      if (waiting_bytes() > 0) {
        pass_on();
      } else if ((request.revents & POLLHUP) != 0) {
        return;
      }
    }
  }

  // Passes on all that was printed so far, with a last line that has no end.
  void flush() {
    const std::lock_guard lock(mutex_);
    pass_on();
    write(pending_.size());
  }

 private:
  size_t waiting_bytes() const {
    int count = 0;
    return ::ioctl(source_.get(), FIONREAD, &count) == 0 ? static_cast<size_t>(count) : 0;
  }

  // A value may lie across two reads, so only whole lines are masked.
  void pass_on() {
    std::string bytes(waiting_bytes(), '\0');
    if (bytes.empty() || ::read(source_.get(), bytes.data(), bytes.size()) <= 0) return;
    pending_ += bytes;
    if (const size_t end = bytes.find_last_of("\r\n"); end != std::string::npos)
      write(pending_.size() - bytes.size() + end + 1);
  }

  void write(size_t size) {
    write_all(destination_, masked_output(std::string_view(pending_).substr(0, size)));
    pending_.erase(0, size);
  }

  Descriptor source_;
  int destination_;
  std::mutex mutex_;
  std::string pending_;
};

// The end that a child writes to.
class RelayedStream {
 public:
  explicit RelayedStream(int destination) {
    Pipe pipe;
    end_ = std::move(pipe.write);
    relay_ = std::make_shared<Relay>(std::move(pipe.read), destination);
    // The thread inherits the blocked signals, and so leaves them to the thread that defers them.
    const DeferredSignals deferred;
    std::thread([relay = relay_] { relay->run(); }).detach();
  }
  RelayedStream(const RelayedStream&) = delete;
  RelayedStream& operator=(const RelayedStream&) = delete;
  ~RelayedStream() { relay_->flush(); }

  int descriptor() const { return end_.get(); }

 private:
  Descriptor end_;
  std::shared_ptr<Relay> relay_;
};

bool is_one_file(int first, int second) {
  struct stat a = {};
  struct stat b = {};
  return ::fstat(first, &a) == 0 && ::fstat(second, &b) == 0 && a.st_dev == b.st_dev &&
         a.st_ino == b.st_ino;
}

}  // namespace

Exit run_in_view(const std::vector<std::string>& command, const Strings& variables,
                 const Path& folder) {
  const RelayedStream errors(STDERR_FILENO);
  const RelayedStream output(STDOUT_FILENO);
  // Only one pipe keeps the order of the lines in one log.
  const RelayedStream& second = is_one_file(STDOUT_FILENO, STDERR_FILENO) ? output : errors;
  return run_to_end({.command = command,
                     .variables = variables,
                     .descriptors = {{1, output.descriptor()}, {2, second.descriptor()}},
                     .folder = folder});
}

}  // namespace bench
