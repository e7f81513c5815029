#include "harness/system/channel.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <sys/un.h>
#include <unistd.h>
#include <array>
#include <random>

#include "base/error.hpp"
#include "harness/system/deadline.hpp"
#include "harness/system/interruption.hpp"

namespace bench {

void Channel::send(std::string line) const {
  line += '\n';
  for (size_t done = 0; done < line.size();) {
    const ssize_t count = ::send(socket_.get(), &line[done], line.size() - done, MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return;
    if (count > 0) done += static_cast<size_t>(count);
  }
}

std::optional<std::string> Channel::receive(double seconds) {
  constexpr int kPollMilliseconds = 1000;
  Deadline deadline(seconds);
  size_t end = unread_.find('\n');
  while (end == std::string::npos) {
    check_interruption();
    pollfd request{socket_.get(), POLLIN, 0};
    if (::poll(&request, 1, kPollMilliseconds) <= 0) {
      if (deadline.has_passed()) return std::nullopt;
      continue;
    }
    std::array<char, 1 << 14> buffer{};
    const ssize_t count = ::recv(socket_.get(), buffer.data(), buffer.size(), 0);
    closed_ = count <= 0;
    if (closed_) return std::nullopt;
    const size_t searched = unread_.size();
    unread_.append(buffer.data(), static_cast<size_t>(count));
    end = unread_.find('\n', searched);
  }
  std::string line = unread_.substr(0, end);
  unread_.erase(0, end + 1);
  return line;
}

Listener::Listener() : socket_(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  std::random_device random;
  name_ = fmt::format("bench-{:08x}{:08x}", random(), random());
  sockaddr_un address{AF_UNIX, {}};
  name_.copy(&address.sun_path[1], name_.size());
  const auto size = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + 1 + name_.size());
  if (::bind(socket_.get(), reinterpret_cast<const sockaddr*>(&address), size) != 0 ||
      ::listen(socket_.get(), 8) != 0)
    fail("cannot open a socket: {}.", system_message(errno));
}

std::optional<Listener::Peer> Listener::accept() const {
  Descriptor socket(::accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC));
  ucred peer{};
  socklen_t size = sizeof peer;
  if (::getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 ||
      peer.uid != ::geteuid())
    return std::nullopt;
  return Peer{Channel(std::move(socket)), peer.pid};
}

}  // namespace bench
