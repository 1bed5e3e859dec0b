#pragma once

#include <map>
#include <optional>
#include <set>

#include "squall/sim/base/socket_address.hpp"
#include "squall/sim/network/datagram.hpp"

namespace squall::sim {

/// Translates addresses, as a home router does. A client sees its server on loopback, as on one
/// desk, and the server sees each client at an address of its own.
class Router {
 public:
  struct Ends {
    SocketAddress from;
    SocketAddress to;
  };

  explicit Router(std::uint32_t clients) : clients_(clients) {}

  /// Whether the server could have had it from `arrive`.
  [[nodiscard]] bool is_of_client(const SocketAddress& address) const;
  /// The server has been told that a client is at this port on loopback, so it sees one there.
  void expect_on_loopback(std::uint16_t port) { expected_ports_.insert(port); }

  Label from_client(std::uint32_t client, const Ends& ends);
  /// To an address that `is_of_client`, or else to that of a socket of `client`'s.
  Label from_server(const Ends& ends, std::optional<std::uint32_t> client = {});
  /// As its receiver sees it. Nothing if it went to an address that is dead.
  [[nodiscard]] std::optional<Ends> arrive(const Label& label) const;
  /// Gives a client a new address and new ports.
  void move(std::uint32_t client) { ++clients_[client].moves; }

 private:
  struct Mapping {
    auto operator<=>(const Mapping&) const = default;
    SocketAddress own;
    SocketAddress server;  ///< As the client writes it, with no port.
    std::uint32_t moves = 0;
  };
  struct Client {
    std::uint32_t moves = 0;
    std::map<Mapping, std::uint16_t> ports;
    std::map<std::uint16_t, Mapping> mappings;
    std::uint16_t last_port = 0;
  };
  Address outside_address(std::uint32_t client, const SocketAddress& own, SocketAddress server);

  std::vector<Client> clients_;
  std::set<std::uint16_t> expected_ports_;
};

}  // namespace squall::sim
