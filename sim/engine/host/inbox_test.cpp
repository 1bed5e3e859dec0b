#include "squall/sim/engine/host/inbox.hpp"

#include "squall/sim/play_test.hpp"

namespace squall::sim {
namespace {

constexpr int overflowed = -1;

/// When datagrams of 100 bytes that come at these milliseconds are read.
std::vector<std::int64_t> read_times(const Computer& computer, const std::vector<int>& arrivals,
                                     Time sound_from = 1h) {
  Machine machine(computer, sound_from, Random(1));
  Inbox inbox(machine, 0ns);
  std::vector<std::int64_t> times(arrivals.size());
  std::ranges::transform(arrivals, times.begin(), [&](int ms) {
    return inbox.admit(ms * 1ms, 100).value_or(overflowed * 1ms) / 1ms;
  });
  return times;
}

TEST(Inbox, IsReadOnTicksSoManyAtATime) {
  EXPECT_THAT(read_times({.reads = Computer::reads_all}, {1, 2, 3, 10, 11}),
              ElementsAre(10, 10, 10, 10, 20));
  EXPECT_THAT(read_times({.reads = 2}, {1, 2, 3, 4, 5, 55}), ElementsAre(10, 10, 20, 20, 30, 60));
  EXPECT_THAT(read_times({.reads = 1}, {1, 2, 3, 4}, 25ms), ElementsAre(10, 20, 25, 25));
}

TEST(Inbox, OverflowsOnlyWithWhatWaits) {
  EXPECT_THAT(read_times({.reads = 1, .socket_buffer = 250}, {1, 2, 3, 11}),
              ElementsAre(10, 20, overflowed, 30));
  EXPECT_THAT(read_times({.stalls = {{5ms, 20ms}}, .socket_buffer = 100}, {1, 1, 6, 7, 26}),
              ElementsAre(1, 1, 25, overflowed, 26));
}

TEST(Inbox, AStallEndsWithOneTick) {
  EXPECT_THAT(read_times({.stalls = {{5ms, 40ms}}, .reads = 1}, {6, 7, 8}),
              ElementsAre(45, 50, 60));
}

const std::string bare_probes = R"("transports": [{"type": "udp"}], "runs": 4,
    "traffic": [{"from": "server", "rate": 100, "arrival": "poisson", "size": 50, "reliability": "unreliable"}], )";

TEST(Computers, LikelyMistakesAreNamed) {
  EXPECT_THAT(objection_to(R"("link": {"stalls": []})"),
              HasSubstr(R"(goes in "client" or "server")"));
  EXPECT_THAT(objection_to(R"("competing": [])"), HasSubstr(R"(goes in "link")"));
  EXPECT_THAT(objection_to(R"("client": {"tick": "60 FPS"})"), HasSubstr("16.667ms"));
  EXPECT_THAT(objection_to(R"("server": {"socket_buffer": "64kB"})"), HasSubstr("number of bytes"));
}

TEST(Computers, ReadingOnTicksAddsHalfATick) {
  const std::string keys = bare_probes + R"("client": {"tick": "40ms", "reads": "each_tick"})";
  EXPECT_NEAR(Played(keys)["latency_ms.mean"], 20 + 20, 0.6);
  EXPECT_NEAR(
      Played(keys, {R"(transports=[{"type": "tcp"}])", "traffic.rate=20"})["latency_ms.mean"],
      20 + 20, 1.5);
  EXPECT_EQ(Played(keys)["link.down.delay_ms.max"], 20);
}

TEST(Computers, AReaderThatCannotKeepUpLagsWithoutEndUnlessItsBufferOverflows) {
  const std::string keys = bare_probes + R"("client": {"tick": "20ms", "reads": 1})";
  EXPECT_NEAR(Played(keys)["latency_ms.max"], 20'000, 2000);
  const Played bounded(keys, {"client.socket_buffer=500"});
  EXPECT_NEAR(bounded["latency_ms.max"], 20 + 10 * 20, 1);
  EXPECT_NEAR(bounded["messages.delivered"] / bounded["messages.sent"], 0.5, 0.02);
  EXPECT_NEAR(bounded["counters.socket_overflows"], bounded["messages.lost"], 0);
}

TEST(Computers, AllClientsShareTheServersSocket) {
  const std::string keys =
      bare_probes + R"("clients": 20, "server": {"reads": 10, "socket_buffer": 5000})";
  const Played crowded(keys, {"traffic.from=client", "duration=5s", "runs=1"});
  EXPECT_NEAR(crowded["messages.delivered"] / crowded["messages.sent"], 0.5, 0.03);
}

TEST(Computers, AGroupsClientIsLaidOverTheScenarios) {
  const Played played(bare_probes + R"("client": {"reads": "each_tick"},
      "clients": [{"name": "fast", "count": 1}, {"name": "slow", "count": 1, "client": {"tick": "100ms"}}])");
  EXPECT_NEAR(played["groups.fast.latency_ms.max"], 30, 0.1);
  EXPECT_NEAR(played["groups.slow.latency_ms.max"], 120, 0.2);
}

TEST(Computers, EachEndOfMercurySendsOnItsOwnTick) {
  const Played played(
      R"("transports": [{"type": "mercury"}], "client": {"tick": "50ms"}, "server": {"tick": "5ms"},
      "traffic": [{"name": "up", "rate": 90, "arrival": "poisson", "size": 9},
                  {"name": "down", "from": "server", "rate": 90, "arrival": "poisson", "size": 9}])");
  EXPECT_NEAR(played["flows.up.latency_ms.max"], 70, 0.2);
  EXPECT_NEAR(played["flows.down.latency_ms.max"], 25, 0.2);
}

TEST(Computers, AClientThatLoadsALevelIsDroppedByEnetButItsKernelKeepsTcpGoing) {
  const std::string keys =
      R"("transports": [{"type": "enet"}], "client": {"stalls": {"at": "5s", "for": "7s"}},
      "traffic": [{"from": "server", "rate": 20, "size": 100}])";
  const Played enet(keys);
  EXPECT_EQ(enet["sessions.survival"], 0);
  EXPECT_THAT(enet.cell.tally.violations, IsEmpty());
  EXPECT_EQ(Played(keys, {"client.stalls.for=3s"})["sessions.survival"], 1);
  const Played tcp(keys, {R"(transports=[{"type": "tcp"}])"});
  EXPECT_EQ(tcp["wire.retransmits"], 0);
  EXPECT_NEAR(tcp["latency_ms.max"], 7000, 50);
}

}  // namespace
}  // namespace squall::sim
