#include <fmt/format.h>

#include <cmath>

#include "squall/sim/play_test.hpp"
#include "squall/sim/transports/transport_type.hpp"

namespace squall::sim {
namespace {

Played probes_behind(const std::string& filters, const std::string& loss) {
  return Played(fmt::format(R"("transports": [{{"type": "udp", "filters": [{}]}}], "runs": 1,
      "link": {{"loss": {}}}, "duration": "100s",
      "traffic": [{{"rate": 1000, "size": 20, "reliability": "unreliable"}}])",
                            filters, loss));
}

/// A datagram stays lost if it is lost, and so are at least `parity` of the group's others.
double residual_loss(double loss, int data, int parity) {
  const int others = data + parity - 1;
  double ways = 1;
  double enough_others = 0;
  for (int lost = 0; lost <= others; ways = ways * (others - lost) / (lost + 1), ++lost) {
    if (lost >= parity)
      enough_others += ways * std::pow(loss, lost) * std::pow(1 - loss, others - lost);
  }
  return loss * enough_others;
}

TEST(Redundancy, ResidualLossIsThatOfTheClosedForm) {
  const std::vector<std::pair<const char*, double>> expected{
      {R"({"type": "repeat"})", 0.2 * 0.2},
      {R"({"type": "repeat", "copies": 3})", 0.2 * 0.2 * 0.2},
      {R"({"type": "fec"})", residual_loss(0.2, 4, 2)},
      {R"({"type": "fec", "data": 10, "parity": 3})", residual_loss(0.2, 10, 3)},
      {R"({"type": "fec", "data": 10, "parity": 1, "wait": "2500us"})", residual_loss(0.2, 3, 1)},
      {R"({"type": "fec", "parity": 1}, {"type": "repeat"})", residual_loss(0.04, 4, 1)}};
  for (const auto& [filters, share] : expected) {
    const Played played = probes_behind(filters, "0.2");
    const double lost = 100'000 * share;
    // Four standard errors, of losses that come about four to a group.
    EXPECT_NEAR(played["messages.lost"], lost, 4 * std::sqrt(4 * lost)) << filters;
    EXPECT_FALSE(played.cell.failed()) << filters;
  }
}

TEST(Redundancy, CountsWhatItRecovers) {
  for (const std::string type : {"repeat", "fec"}) {
    const Played played = probes_behind(R"({"type": ")" + type + R"("})", "0.1");
    EXPECT_NEAR(played["counters." + type + "_recovered"] + played["messages.lost"], 10'000, 400);
    EXPECT_NEAR(played["wire.datagrams"], type == "repeat" ? 200'000 : 150'000, 5);
  }
}

TEST(Redundancy, ACopyLeavesOnTimeWhateverTheTick) {
  const Played played(
      R"("tick": "50ms", "runs": 1, "traffic": [{"messages": [{"at": "1s", "size": 9}]}],
      "transports": [{"type": "udp", "filters": [{"type": "repeat", "spacing": "3ms"}]}],
      "link": {"delay": "20ms", "script": [{"direction": "up", "datagram": 1, "do": "drop"}]})");
  EXPECT_NEAR(played["latency_ms.max"], 23, 0.01);
}

TEST(Redundancy, EveryTypeKeepsItsPromisesAndItsMtuBehindBoth) {
  for (const TransportType& type : transport_types()) {
    if (!scenario_schema()["$defs"][type.name]["properties"].contains("mtu")) continue;
    const Played played(fmt::format(R"("runs": 1, "duration": "5s",
        "transports": [{{"type": "{}", "mtu": 1252, "filters": [{{"type": "fec"}}, {{"type": "repeat"}}]}}],
        "link": {{"loss": 0.2, "mtu": 1280}}, "traffic": [{{"rate": 10, "size": 4000}}])",
                                    type.name));
    EXPECT_FALSE(played.cell.failed()) << type.name;
    EXPECT_EQ(played.cell.tally.wire.dropped_oversize, 0) << type.name;
    EXPECT_EQ(played["delivered.share"], 1) << type.name;
    EXPECT_GT(played["counters.fec_recovered"], 0) << type.name;
  }
}

TEST(Redundancy, ACopyIsNoResendAndAnAckThatOnlyParityCarriedOpensTheWindow) {
  const std::string narrow = R"("link": {"delay": "5ms", "loss": 0.2},
      "transports": [{"type": "kcp", "preset": "turbo", "send_window": 2, "filters": [{"type": "fec", "wait": "0ms"}]}])";
  EXPECT_FALSE(Played(narrow).cell.failed());
  EXPECT_EQ(Played(narrow, {"link.loss=0",
                            R"(transports.filters=[{"type": "repeat"}])"})["wire.retransmits"],
            0);
}

TEST(Redundancy, RefusesWhatCannotApply) {
  const auto objection = [](const std::string& filters) {
    return objection_to(R"("transports": [{"type": "udp", "filters": [)" + filters + "]}]");
  };
  EXPECT_THAT(objection(R"({"type": "fec", "copies": 2})"),
              HasSubstr(R"(filters.0.copies: goes only with "repeat")"));
  EXPECT_THAT(objection(R"({"copies": 2})"), HasSubstr("filters.0.type"));
  EXPECT_THAT(objection(R"({"type": "fec", "parity": 20}, {"type": "repeat", "copies": 8})"),
              HasSubstr("168 datagrams for one"));
}

}  // namespace
}  // namespace squall::sim
