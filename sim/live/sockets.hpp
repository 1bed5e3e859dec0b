#pragma once

#include <functional>
#include <memory>
#include <string>

#include "squall/sim/network/address.hpp"

namespace squall::sim {

inline constexpr std::uint32_t loopback = 0x7F000001;

/// Reads "HOST:PORT", or a bare port on loopback. IPv4 only. Throws `BadInput`.
Address parse_address(const std::string& text);

/// Real UDP sockets and a real clock, on one thread.
class Sockets {
 public:
  using Socket = std::uint64_t;
  using Receiver = std::function<void(Address from, Bytes datagram)>;

  Sockets();
  Sockets(const Sockets&) = delete;
  Sockets& operator=(const Sockets&) = delete;
  ~Sockets();

  /// Port 0 takes any free one. These throw `BadInput`, as when the port is in use.
  Socket listen(Address local, Receiver receiver);
  /// A socket that hears only `peer`, and learns if nothing listens there.
  Socket connect(Address peer, Receiver receiver);
  void close(Socket socket);
  [[nodiscard]] Address address_of(Socket socket) const;
  /// Never blocks. A datagram that the system refuses is counted.
  void send(Socket socket, Address to, Bytes datagram);

  /// The time since this was made.
  [[nodiscard]] Time now() const;
  /// Returns when a datagram has been handed to its receiver, at `until`, or within 100 ms.
  void wait(Time until);

  [[nodiscard]] std::uint64_t unreachable() const;
  [[nodiscard]] std::uint64_t failed_sends() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace squall::sim
