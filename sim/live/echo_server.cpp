#include "squall/sim/live/lone_end.hpp"
#include "squall/sim/system/interrupt.hpp"

namespace squall::sim {
namespace {

class EchoServer {
 public:
  EchoServer(const Scenario& scenario, const Protocol& protocol, Address local)
      : protocol_(protocol), end_(scenario, protocol, scenario.seed) {
    end_.socket =
        end_.network.listen(local, [this](Address from, Bytes bytes) { receive(from, bytes); });
    address = end_.network.address_of(end_.socket);
  }

  reports::Tally run(Duration length) {
    while (end_.network.now() < length && !interrupted()) {
      if (end_.take_tick()) {
        for (auto& [from, peer] : peers_) {
          peer.transport->tick(end_.network.now(), end_.outbox);
          echo(peer);
        }
      }
      end_.network.wait(end_.next_tick);
    }
    for (const auto& [from, peer] : peers_) end_.add_counters(*peer.transport);
    end_.meter.tally().counters.insert(
        {{"echoed_messages", messages_}, {"echoed_bytes", bytes_}, {"peers", peers_seen_}});
    return end_.meter.finish();
  }

  Address address;

 private:
  struct Stranger {
    std::unique_ptr<Transport> transport;
    Time last_echoed = Time::min();
  };

  void receive(Address from, Bytes bytes) {
    const Address key = protocol_.shared_server ? Address() : from;
    if (!peers_.contains(key)) {
      // Garbage completes no message, so it can only push out other garbage.
      if (peers_.size() == max_live_clients)
        peers_.erase(std::ranges::min_element(
            peers_, {}, [](const auto& each) { return each.second.last_echoed; }));
      const Placement placement{Role::server, {address, from}, 0, end_.tick};
      peers_[key].transport =
          protocol_.accept ? protocol_.accept(placement, bytes) : protocol_.make(placement);
      ++peers_seen_;
    }
    end_.count(bytes.size());
    Stranger& peer = peers_[key];
    peer.transport->receive(end_.network.now(), {from, address}, bytes, end_.outbox);
    echo(peer);
  }

  void echo(Stranger& peer) {
    while (!end_.outbox.empty()) {
      end_.flush([&](const Outbox::Delivery& delivery, Bytes bytes) {
        peer.last_echoed = end_.network.now();
        peer.transport->send(peer.last_echoed,
                             {bytes, Reliability::reliable, delivery.channel, delivery.peer},
                             end_.outbox);
        ++messages_;
        bytes_ += bytes.size();
      });
    }
  }

  const Protocol& protocol_;
  LoneEnd end_;
  std::map<Address, Stranger> peers_;
  std::uint64_t peers_seen_ = 0;
  std::uint64_t messages_ = 0;
  std::uint64_t bytes_ = 0;
};

}  // namespace

reports::Tally run_echo_server(const Scenario& scenario, const Protocol& protocol, Address local,
                               const std::function<void(Address)>& on_ready) {
  EchoServer server(scenario, protocol, local);
  on_ready(server.address);
  return server.run(scenario.duration + scenario.drain);
}

}  // namespace squall::sim
