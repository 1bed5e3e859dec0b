#include "squall/sim/base/interrupt.hpp"
#include "squall/sim/live/live.hpp"

namespace squall::sim {
namespace {

/// A host for each stranger. There is no application to speak of, and nothing to judge.
class EchoServer {
 public:
  EchoServer(const Scenario& scenario, const Protocol& protocol, Address local)
      : spec_(scenario, protocol, scenario.seed),
        socket_(
            sockets_.listen(local, [this](Address from, Bytes bytes) { receive(from, bytes); })),
        address_(sockets_.address_of(socket_)),
        tally_(scenario.blank_tally()) {
    tally_.counters = {{"echoed_messages", 0}, {"echoed_bytes", 0}, {"peers", 0}};
  }

  [[nodiscard]] Address address() const { return address_; }

  reports::Tally run() {
    while (sockets_.now() < spec_.drain_ends() && !interrupted()) {
      scheduler_.advance(sockets_.now());
      if (scheduler_.next_time() <= scheduler_.now()) {
        for (const std::uint32_t alarm : scheduler_.ringing_alarms()) {
          strangers_[alarm].host.tick(outbox_);
          echo(strangers_[alarm]);
        }
      }
      sockets_.wait(scheduler_.next_time());
    }
    for (const Stranger& stranger : strangers_) {
      for (const auto& [name, value] : stranger.host.counters())
        reports::add_count(tally_.counters, std::string(name), value);
    }
    return Meter::conclude(std::move(tally_), spec_.scenario, spec_.seed);
  }

 private:
  struct Stranger {
    Address key;
    Host host;
    Time last_echoed = Time::min();
  };

  void receive(Address from, Bytes bytes) {
    scheduler_.advance(sockets_.now());
    const Address key = spec_.protocol.shared_server ? Address() : from;
    const auto known = std::ranges::find(strangers_, key, &Stranger::key);
    Stranger& stranger = known == strangers_.end() ? admit(key, from, bytes) : *known;
    count(bytes.size());
    stranger.host.receive({from, address_}, bytes, outbox_);
    echo(stranger);
  }

  Stranger& admit(Address key, Address from, Bytes first) {
    ++tally_.counters["peers"];
    // Garbage completes no message, so it can only push out other garbage.
    const auto place = strangers_.size() < max_live_clients
                           ? strangers_.end()
                           : std::ranges::min_element(strangers_, {}, &Stranger::last_echoed);
    const Protocol& protocol = spec_.protocol;
    const Placement placement{Role::server,
                              {address_, from},
                              0,
                              spec_.tick_on(spec_.scenario.server.computer),
                              spec_.seed_of_end(from.port, down)};
    Stranger made{
        key, Host(protocol.accept ? protocol.accept(placement, first) : protocol.make(placement),
                  scheduler_,
                  {.alarm = static_cast<std::uint32_t>(place - strangers_.begin()),
                   .sends = down,
                   .has_alarms = protocol.has_alarms,
                   .tick = placement.tick})};
    return place == strangers_.end() ? strangers_.emplace_back(std::move(made))
                                     : *place = std::move(made);
  }

  void echo(Stranger& stranger) {
    while (!outbox_.empty()) {
      const Outbox done = std::exchange(outbox_, {});
      for (const Outbox::Datagram& datagram : done.datagrams()) {
        sockets_.send(socket_, datagram.route.to, done.bytes(datagram));
        count(datagram.size);
        tally_.wire.retransmits += datagram.resend == Resend::no ? 0 : 1;
      }
      for (const Outbox::Delivery& delivery : done.deliveries()) {
        stranger.last_echoed = scheduler_.now();
        stranger.host.send(
            {done.bytes(delivery), Reliability::reliable, delivery.channel, delivery.peer},
            outbox_);
        ++tally_.counters["echoed_messages"];
        tally_.counters["echoed_bytes"] += delivery.size;
      }
    }
  }

  void count(std::size_t size) {
    ++tally_.wire.datagrams;
    tally_.wire.bytes += size;
    tally_.wire.ip_bytes += size + spec_.protocol.envelope.headers;
  }

  RunSpec spec_;
  Sockets sockets_;
  Sockets::Socket socket_;
  Address address_;
  Scheduler scheduler_{0ns};
  std::vector<Stranger> strangers_;  ///< By alarm.
  Outbox outbox_;
  reports::Tally tally_;
};

}  // namespace

reports::Tally run_echo_server(const Scenario& scenario, const Protocol& protocol, Address local,
                               const std::function<void(Address)>& on_ready) {
  EchoServer server(scenario, protocol, local);
  on_ready(server.address());
  return server.run();
}

}  // namespace squall::sim
