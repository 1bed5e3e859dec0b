#include <fmt/format.h>

#include "squall/sim/engine/trace/ladder.hpp"
#include "squall/sim/play_test.hpp"

namespace squall::sim {
namespace {

using testing::Contains;
using testing::Not;

constexpr const char* small_socket = R"("duration": "3s", "runs": 1, "link": {"delay": "1ms"},
    "client": {"reads": "each_tick", "socket_buffer": 8000},
    "traffic": [{"from": "server", "rate": 4, "size": 20000}])";

TEST(ResendAudit, WhatASocketDroppedIsNeededAgain) {
  for (const char* type : {"kcp", "mercury", "enet", "quic"}) {
    const Played played(fmt::format(R"({}, "transports": [{{"type": "{}"}}])", small_socket, type),
                        {"client.socket_buffer=3000"});
    const reports::Wire& wire = played.cell.tally.wire;
    EXPECT_GT(wire.retransmits, 5) << type;
    EXPECT_LT(wire.spurious_retransmits, wire.retransmits / 4) << type;
  }
  const Played turbo(small_socket);
  EXPECT_GT(turbo["wire.retransmits"], 100);
  EXPECT_EQ(turbo["wire.spurious_retransmits"], 0);
  EXPECT_THAT(turbo.findings(), Not(Contains("spurious-retransmits")));
}

TEST(ResendAudit, TheLargerSocketThatIsAdvisedCuresIt) {
  for (const char* clients :
       {"clients=2", R"(clients=[{"count": 1, "client": {"socket_buffer": 9000}}])"}) {
    const Played before(small_socket, {clients});
    std::vector<std::string> settings =
        before.finding("socket-overflow").set.value_or(std::vector<std::string>());
    settings.insert(settings.begin(), clients);
    const Played after(small_socket, settings);
    EXPECT_EQ(after["wire.dropped"], 0);
    EXPECT_LT(after["latency_ms.p50"], before["latency_ms.p50"] / 4);
  }
}

TEST(ResendAudit, SoIsWhatWasStillOnItsWayToADeadAddress) {
  // The timer runs out first, so the message is resent before its first copy lands.
  const char* keys = R"("duration": "8s", "runs": 1, "link": {"delay": "400ms"},
      "transports": [{"type": "kcp", "preset": "turbo", "session": true}], "head_start": {"client": "1s", "server": "1s"},
      "traffic": [{"from": "server", "messages": [{"at": "1s", "size": 9}]}])";
  const std::string move = R"(events=[{"at": "1300ms", "do": "switch_address"}])";
  const auto needed = [](const Played& played) {
    return played["wire.retransmits"] - played["wire.spurious_retransmits"];
  };
  EXPECT_EQ(needed(Played(keys)), 0);
  EXPECT_GT(needed(Played(keys, {move})), 0);
}

TEST(ResendAudit, ASocketThatNeverFillsChangesNoCount) {
  for (const char* filters : {"[]", R"([{"type": "fec"}])"}) {
    const std::string keys = fmt::format(
        R"("transports": [{{"type": "kcp", "preset": "turbo", "checksum": "crc32c", "filters": {}}}],
           "link": {{"loss": 0.2, "duplicate": 0.2, "corrupt": 0.1, "reorder": {{"share": 0.2, "by": "90ms"}}}})",
        filters);
    const double unaudited = Played(keys)["wire.spurious_retransmits"];
    EXPECT_GT(unaudited, 100);
    EXPECT_EQ(Played(keys, {"server.socket_buffer=9000000"})["wire.spurious_retransmits"],
              unaudited);
  }
}

TEST(ResendAudit, ADatagramIsNotLostWhileOneCopyIsTaken) {
  const char* keys = R"("runs": 1, "traffic": [{"messages": [{"at": "1s", "size": 1000}]}],
      "server": {"stalls": {"at": "900ms", "for": "900ms"}, "socket_buffer": 1500}, "link": {"duplicate": 1})";
  const Study study = study_with(keys);
  Ladder ladder(study.cells[0].protocol());
  const reports::Wire wire =
      run_study(study, {.observer = [&](const Happening& each) { ladder.observe(each); }})
          .cells[0]
          .tally.wire;
  EXPECT_GT(wire.retransmits, 0);
  EXPECT_EQ(wire.spurious_retransmits, wire.retransmits);
  EXPECT_FALSE(ladder.finish().at(0).dropped);
}

}  // namespace
}  // namespace squall::sim
