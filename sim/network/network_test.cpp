#include "squall/sim/network/network.hpp"

#include <gmock/gmock.h>

#include <deque>

namespace squall::sim {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// Sends one packet each 10 ms, from each of two clients in turn, and lets a third in one queue
/// push out that queue's first. No such packet's fate can be known when it is sent.
class TakingTurns final : public Stage {
 public:
  void take(Packet& packet, Network& network) override {
    if (queues_[0].empty() && queues_[1].empty()) network.wake_at(network.now() + 10ms, *this);
    std::deque<Packet>& queue = queues_.at(packet.datagram->label.client);
    queue.push_back(packet);
    if (queue.size() < 3) return;
    network.drop(queue.front(), Drop::queue);
    queue.pop_front();
  }
  void wake(Network& network) override {
    turn_ = queues_.at(1 - turn_).empty() ? turn_ : 1 - turn_;
    Packet packet = queues_.at(turn_).front();
    queues_.at(turn_).pop_front();
    packet.at = network.now();
    network.pass(packet);
    if (!queues_[0].empty() || !queues_[1].empty()) network.wake_at(network.now() + 10ms, *this);
  }

 private:
  std::array<std::deque<Packet>, 2> queues_;
  std::size_t turn_ = 1;
};

/// Two clients, 20 ms from the server.
struct Carrying {
  enum Owner : std::uint8_t { landing, stage };
  explicit Carrying(const Network::Options& options = {}, Stage* shared = nullptr,
                    const Conditions& usual = {})
      : network({scheduler, landing}, {scheduler, stage}, options),
        paths{Path{usual}, Path{usual}} {
    if (shared != nullptr) network.share(down, *shared);
    lines = {network.connect(paths, 0), network.connect(paths, 1)};
  }
  void send(std::uint32_t client, const std::string& text) {
    network.send(*lines.at(client), {client, down, Resend::no, {{}, client_address(client, 0)}},
                 Buffer(text.begin(), text.end()));
    note_drops();
  }
  void note_drops() {
    network.take_settled([&](const Datagram& datagram) {
      if (datagram.fate.drop != Drop::no)
        drops.push_back(text_of(datagram.bytes) + " " + name_of(datagram.fate.drop));
    });
  }
  /// Each as its text and its time in milliseconds.
  std::vector<std::string> arrivals() {
    std::vector<std::string> all;
    while (scheduler.next_time() != never) {
      scheduler.advance(scheduler.next_time());
      const auto [owner, number] = scheduler.take_event();
      if (owner == landing)
        all.push_back(text_of(network.land(number).bytes) + " " +
                      std::to_string(scheduler.now() / 1ms));
      if (owner == stage) network.wake(number);
      note_drops();
    }
    EXPECT_EQ(network.in_flight(), 0);
    return all;
  }
  static std::string text_of(Bytes bytes) {
    return {bytes.begin(), bytes.begin() + std::min<std::ptrdiff_t>(std::ssize(bytes), 2)};
  }

  Scheduler scheduler{0ns};
  Network network;
  BothWays<Path> paths;
  std::array<std::unique_ptr<Line>, 2> lines;
  std::vector<std::string> drops;
};

TEST(Network, ASharedStageMayHoldDatagramsAndDecideLater) {
  TakingTurns fair;
  Carrying carrying({}, &fair);
  EXPECT_TRUE(carrying.network.couples_clients());
  for (const char* text : {"a1", "a2"}) carrying.send(0, text);
  EXPECT_THAT(carrying.drops, IsEmpty());
  carrying.send(0, "a3");
  carrying.send(1, "b1");
  EXPECT_THAT(carrying.arrivals(), ElementsAre("a2 30", "b1 40", "a3 50"));
  EXPECT_THAT(carrying.drops, ElementsAre("a1 queue"));
}

TEST(Network, TheEgressComesBeforeEachClientsLink) {
  EXPECT_FALSE(Carrying().network.couples_clients());
  // Two bytes and their headers take 10 ms.
  Carrying carrying({.egress = EgressOptions{24'000, 70}, .egress_record_ends = 1s});
  carrying.send(0, "a1");
  carrying.send(1, "b1");
  carrying.send(0, "a2");
  EXPECT_THAT(carrying.arrivals(), ElementsAre("a1 30", "b1 40"));
  EXPECT_THAT(carrying.drops, ElementsAre("a2 egress"));
}

TEST(Network, DamageToOneCopyLeavesTheOther) {
  Carrying carrying;
  carrying.paths[down].script = {{.action = ScriptedFault::Action::duplicate, .by = 5ms},
                                 {.action = ScriptedFault::Action::corrupt, .bit = 1}};
  carrying.lines[0] = carrying.network.connect(carrying.paths, 0);
  carrying.send(0, "a1");
  EXPECT_THAT(carrying.arrivals(), ElementsAre("c1 20", "a1 25"));
}

TEST(Network, OncePerfectItLosesOnlyWhatGoesToADeadAddress) {
  Carrying carrying({}, nullptr, {.loss = {.when_good = 1}, .delay = {7ms, 90ms}});
  carrying.send(0, "a1");
  carrying.network.turn_perfect();
  carrying.lines[1]->move();
  carrying.send(0, "a2");
  carrying.send(1, "b1");
  EXPECT_THAT(carrying.arrivals(), ElementsAre("a2 7"));
  EXPECT_THAT(carrying.drops, ElementsAre("a1 loss", "b1 address"));
}

TEST(Network, BoundsWhatItHolds) {
  Carrying carrying({.max_bytes = 1000});
  for (const char* text : {"a1", "a2"}) carrying.send(0, text + std::string(1000, ' '));
  EXPECT_THAT(carrying.arrivals(), ElementsAre("a1 20"));
  carrying.send(0, "a3");
  EXPECT_THAT(carrying.drops, ElementsAre("a2 queue"));
}

}  // namespace
}  // namespace squall::sim
