#pragma once

#include <deque>
#include <map>
#include <optional>

#include "squall/core/basics.hpp"
#include "squall/sim/base/socket_address.hpp"
#include "squall/sim/os/linux/tracing/doorbell.hpp"

namespace squall::sim::tracing {

class UdpSocket {
 public:
  struct Waiting {
    SocketAddress from;
    SocketAddress to;
    Time arrived;
    Buffer bytes;
  };

  /// A `limit` in bytes of datagrams takes the place of the buffer that the program asks for.
  UdpSocket(Descriptor ours, bool of_v6, std::optional<std::size_t> limit);

  /// 0 if it has none.
  [[nodiscard]] int option(int level, int name) const;
  [[nodiscard]] Duration receive_timeout() const;
  /// 0 if it does not take what is sent there; the more exactly it is bound, the higher.
  [[nodiscard]] int fit(const SocketAddress& to) const;
  [[nodiscard]] bool conflicts_with(const UdpSocket& other) const;
  [[nodiscard]] SocketAddress address_towards(const SocketAddress& to) const {
    return local.is_any() ? to.loopback(local.port) : local;
  }
  [[nodiscard]] bool is_readable() const { return !queue_.empty() || is_shut_down; }

  /// False if there is no room.
  bool admit(Waiting datagram);
  /// Null if there is none.
  [[nodiscard]] const Waiting* front() const { return queue_.empty() ? nullptr : &queue_.front(); }
  void pop(const Descriptor& theirs);

  Doorbell bell;
  bool is_v6;
  SocketAddress local;  ///< Its port is 0 until it is bound.
  std::optional<SocketAddress> peer;
  bool is_shut_down = false;
  std::map<std::pair<int, int>, Buffer> options;  ///< By level and name.

 private:
  [[nodiscard]] std::size_t cost_of(const Waiting& datagram) const;

  std::optional<std::size_t> limit_;
  std::deque<Waiting> queue_;
  std::size_t queued_ = 0;
};

/// A `sockaddr_in` or `sockaddr_in6`, and back. Nothing if it is neither.
Buffer to_sockaddr(const SocketAddress& address, bool as_v6);
std::optional<SocketAddress> from_sockaddr(Bytes bytes);
std::string spell_address(const SocketAddress& address);

}  // namespace squall::sim::tracing
