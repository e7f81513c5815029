#pragma once

#include <sys/types.h>
#include <optional>

#include "base/files.hpp"

namespace bench {

// One end of a socket that carries lines of text.
class Channel {
 public:
  explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}

  // A line to a closed socket is dropped; the next receive() tells.
  void send(std::string line) const;

  // None if the other end has closed, or has said nothing for so long.
  std::optional<std::string> receive(double seconds);

  bool closed() const { return closed_; }

 private:
  Descriptor socket_;
  std::string unread_;
  bool closed_ = false;
};

// A socket that the user's processes find by its name, which reaches them through wrappers that
// close descriptors, as `conda run` does. It is in Linux's abstract namespace, so no path can be
// too long for it.
class Listener {
 public:
  struct Peer {
    Channel channel;
    pid_t process = 0;
  };

  Listener();

  const std::string& name() const { return name_; }
  // Readable once a process has connected.
  int descriptor() const { return socket_.get(); }

  // None if the process is another user's.
  std::optional<Peer> accept() const;

 private:
  std::string name_;
  Descriptor socket_;
};

}  // namespace bench
