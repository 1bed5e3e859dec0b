// The same transports, links and monitors, on real sockets and a real clock.
#pragma once

#include "squall/sim/engine/simulation.hpp"
#include "squall/sim/live/sockets.hpp"

namespace squall::sim {

/// Each client and each address of the server takes a socket.
inline constexpr std::uint32_t max_live_clients = 256;

/// One run, with each datagram leaving its link through a loopback socket.
reports::Tally run_live(const Scenario& scenario, const Protocol& protocol, std::uint64_t seed,
                        const Hooks& hooks);

/// Sends the client's flows to someone else's server, which must send every message back.
/// Latency is then the round trip. Throws `BadInput` if nothing answers.
reports::Tally run_echo_client(const Scenario& scenario, const Protocol& protocol,
                               std::uint64_t seed, Address server);

/// Sends every message of someone else's clients back, until the drain is over or an interrupt.
/// `on_ready` is told the address once it listens.
reports::Tally run_echo_server(const Scenario& scenario, const Protocol& protocol, Address local,
                               const std::function<void(Address)>& on_ready);

}  // namespace squall::sim
