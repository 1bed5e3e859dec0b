#pragma once

#include <poll.h>
#include <sys/socket.h>

#include <array>

#include "squall/sim/os/linux/descriptor.hpp"

namespace squall::sim::tracing {

/// What a program takes for a UDP socket or a timer is one end of a local socket, and this is the
/// other. So the kernel's own `dup`, `fork` and `epoll` work on it.
class Doorbell {
 public:
  explicit Doorbell(Descriptor ours) : ours_(std::move(ours)) {}

  /// Only `epoll` hears it, so until this is called it costs nothing.
  void connect_to_epoll(bool is_readable) {
    is_heard_ = true;
    if (is_readable) ring();
  }
  void ring() const {
    if (is_heard_) send(ours_.get(), "", 1, MSG_DONTWAIT | MSG_NOSIGNAL);
  }
  void silence(const Descriptor& theirs) const {
    // More than a socket holds.
    std::array<char, 4096> rings;
    if (is_heard_) recv(theirs.get(), rings.data(), rings.size(), MSG_DONTWAIT);
  }
  /// Whether the program has closed every copy of its end.
  [[nodiscard]] bool is_abandoned() const {
    pollfd watched{ours_.get(), 0, 0};
    return poll(&watched, 1, 0) > 0;
  }

 private:
  Descriptor ours_;
  bool is_heard_ = false;
};

}  // namespace squall::sim::tracing
