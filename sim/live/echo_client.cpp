#include <fmt/format.h>

#include "squall/sim/base/interrupt.hpp"
#include "squall/sim/engine/host/absent_end.hpp"
#include "squall/sim/live/live.hpp"

namespace squall::sim {
namespace {

/// The client's flows alone, on a link that adds nothing to the real one.
Scenario client_alone(Scenario scenario) {
  const Path open{.usual = {.mtu = SIZE_MAX, .delay = Delay::fixed(0ns)}};
  scenario.groups[0].link = {open, open};
  scenario.head_start = {0ns, 0ns};
  for (Flow& flow : scenario.flows) {
    flow.reply = 0;
    if (flow.direction == down) flow.listed = {Creation()};
  }
  return scenario;
}

Protocol client_end(const Protocol& whole, const Route& route) {
  Protocol protocol = whole;
  protocol.make = [make = whole.make,
                   route](const Placement& placement) -> std::unique_ptr<Transport> {
    if (placement.role == Role::server) return std::make_unique<AbsentEnd>();
    return make({Role::client, route, route.from.port, placement.tick, placement.seed});
  };
  BothWays<Promises> promises = protocol.promises();
  // A peer may cut or join what it sends back, as kcp-go does.
  promises[up].byte_stream = std::ranges::count(promises[up].by_reliability, Promise()) == 4;
  protocol.known_promises = promises;
  // The wire's readers trust what they are given, which a stranger has not earned.
  protocol.wire = {};
  protocol.rejected_share = 0;
  return protocol;
}

class EchoClient {
 public:
  EchoClient(const Scenario& scenario, const Protocol& protocol, std::uint64_t seed, Address server)
      : socket_(sockets_.connect(server, [this](Address /*from*/, Bytes bytes) { take(bytes); })),
        route_{sockets_.address_of(socket_), server},
        scenario_(client_alone(scenario)),
        protocol_(client_end(protocol, route_)),
        simulation_({scenario_, protocol_, seed},
                    {.carrier = [this](const Arrival& arrival) { return carry(arrival); },
                     .server_echoes = true}) {}

  reports::Tally run() {
    for (Time now{}; !is_over(now); now = sockets_.now()) {
      if (interrupted()) throw Interrupted();
      if (simulation_.next_time() <= now) simulation_.step(now);
      sockets_.wait(simulation_.next_time());
    }
    if (!answered_) {
      throw BadInput(fmt::format("no answer from {}{}", to_string(route_.to),
                                 sockets_.unreachable() > 0
                                     ? ": nothing listens there"
                                     : "; is it a server for this transport?"));
    }
    return simulation_.finish();
  }

 private:
  [[nodiscard]] bool is_over(Time now) const {
    constexpr Duration longest_silence = 5s;
    if (!answered_ && now - longest_silence > first_sent_) return true;
    if (std::min(now, simulation_.next_time()) < scenario_.duration) return false;
    return !simulation_.is_owed_messages() || now >= scenario_.drain_ends();
  }

  bool carry(const Arrival& arrival) {
    if (arrival.label.direction == down) return false;
    first_sent_ = std::min(first_sent_, arrival.sent);
    sockets_.send(socket_, route_.to, arrival.bytes);
    return true;
  }

  void take(Bytes bytes) {
    answered_ = true;
    simulation_.inject(sockets_.now(), {.direction = down, .route = route_.reversed()}, bytes);
  }

  Sockets sockets_;
  Sockets::Socket socket_;
  Route route_;
  Scenario scenario_;
  Protocol protocol_;
  Simulation simulation_;
  Time first_sent_ = never;
  bool answered_ = false;
};

}  // namespace

reports::Tally run_echo_client(const Scenario& scenario, const Protocol& protocol,
                               std::uint64_t seed, Address server) {
  return EchoClient(scenario, protocol, seed, server).run();
}

}  // namespace squall::sim
