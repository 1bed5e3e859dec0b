#include "squall/sim/engine/programs/router.hpp"

#include "squall/sim/network/address.hpp"

namespace squall::sim {
namespace {

/// The same number, in fd00::/96.
SocketAddress private_v6(Address address) {
  SocketAddress v6{.ip = {0xFD}, .port = address.port};
  store_be(&v6.ip[12], address.host);
  return v6;
}

SocketAddress with_port(SocketAddress address, std::uint16_t port) {
  address.port = port;
  return address;
}

}  // namespace

bool Router::is_of_client(const SocketAddress& address) const {
  const Address plain{address.last_word(), address.port};
  return (address.is_v4() || address == private_v6(plain)) && is_client_address(plain) &&
         client_at(plain) < clients_.size() &&
         clients_[client_at(plain)].mappings.contains(plain.port);
}

Address Router::outside_address(std::uint32_t client, const SocketAddress& own,
                                SocketAddress server) {
  constexpr std::uint16_t first_port = 1024;
  constexpr std::uint16_t port_count = 30'000;
  Client& state = clients_[client];
  const Mapping mapping{own, with_port(server, 0), state.moves};
  const auto [place, is_new] = state.ports.emplace(mapping, own.port);
  if (is_new && state.mappings.contains(own.port))
    place->second = static_cast<std::uint16_t>(first_port + state.last_port++ % port_count);
  if (is_new) state.mappings[place->second] = mapping;
  return {client_address(client, state.moves).host, place->second};
}

Label Router::from_client(std::uint32_t client, const Ends& ends) {
  return {client,
          up,
          Resend::no,
          {outside_address(client, ends.from, ends.to), server_address(0, ends.to.port)}};
}

Label Router::from_server(const Ends& ends, std::optional<std::uint32_t> client) {
  const Address to = client ? outside_address(*client, ends.to, ends.from)
                            : Address{ends.to.last_word(), ends.to.port};
  return {client_at(to), down, Resend::no, {server_address(0, ends.from.port), to}};
}

std::optional<Router::Ends> Router::arrive(const Label& label) const {
  const Client& state = clients_[label.client];
  const auto& [from, to] = label.route;
  const Mapping& mapping = state.mappings.at(label.direction == up ? from.port : to.port);
  if (label.direction == down) {
    if (mapping.moves != state.moves) return std::nullopt;
    return Ends{with_port(mapping.server, from.port), mapping.own};
  }
  SocketAddress sender =
      mapping.server.is_v4() ? SocketAddress::v4(from.host, from.port) : private_v6(from);
  if (mapping.moves == 0 && expected_ports_.contains(mapping.own.port) &&
      mapping.own.port != to.port)
    sender = mapping.own;
  return Ends{sender, with_port(mapping.server, to.port)};
}

}  // namespace squall::sim
