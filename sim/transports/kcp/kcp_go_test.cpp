#include "squall/sim/play_test.hpp"

namespace squall::sim {
namespace {

std::string kcp_go_with(const std::string& options) {
  return R"("transports": [{"type": "kcp", "version": "kcp-go")" + options + "}]";
}

std::string kcp_calls_of(const std::string& keys) {
  return study_with(keys).cells[0].protocol().guidance.calls;
}

TEST(KcpGoType, HasKcpGosDefaultsAtItsOwnEndOnly) {
  EXPECT_THAT(kcp_calls_of(kcp_go_with("")),
              testing::EndsWith("session.SetNoDelay(0, 100, 0, 0)\nsession.SetWindowSize(32, 32)\n"
                                "session.SetMtu(1400)\n"));
  const std::string mixed =
      kcp_calls_of(kcp_go_with(R"(, "receive_window": 200, "client": {"version": "1.7"})"));
  EXPECT_THAT(mixed, HasSubstr("ikcp_wndsize(kcp, 128, 200)"));
  EXPECT_THAT(mixed, HasSubstr("SetWindowSize(32, 200)"));
  EXPECT_THAT(kcp_calls_of(kcp_go_with(R"(, "fec": true, "flush_on_send": false)")),
              testing::AllOf(HasSubstr("nil, 10, 3)"), HasSubstr("SetWriteDelay(true)")));
}

TEST(KcpGoType, RefusesWhatKcpGoDoesNotHave) {
  for (const auto& [options, cause] :
       {std::pair(R"(, "server": {"min_rto": "10ms"})", "server.min_rto: cannot go with kcp-go"),
        {R"(, "session": true)", "session: cannot go with kcp-go"},
        {R"(, "unreliable": "udp")", "unreliable: cannot go with kcp-go"},
        {R"(, "mtu": 1501)", "at most 1500"},
        {R"(, "fec": true, "client": {"version": "1.7"})", "at both ends"},
        {R"(, "session": false, "unreliable": "reliable", "fec": false)", "accepted"}})
    EXPECT_THAT(objection_to(kcp_go_with(options)), HasSubstr(cause));
}

TEST(KcpGoType, ParityRepairsLossesAndTheWireMonitorKnows) {
  const std::string link = R"(, "link": {"delay": "40ms", "up": {"loss": 0.1}})";
  const std::string turbo = R"(, "preset": "turbo", "checksum": "crc32c")";
  const Played plain(kcp_go_with(turbo) + link);
  const Played coded(kcp_go_with(turbo + R"(, "fec": {"data": 1, "parity": 1})") + link);
  EXPECT_THAT(coded.cell.tally.violations, IsEmpty());
  EXPECT_GT(coded["within.50ms.share"], plain["within.50ms.share"] + 0.2);
  // One datagram in ten is lost, and its parity then arrives nine times in ten.
  EXPECT_NEAR(coded["counters.fec_recovered"] / coded["messages.sent"], 0.09, 0.025);

  // Only parity ever brings the first datagram, and it is resent because its ACK is lost.
  const Played scripted(kcp_go_with(turbo + R"(, "fec": {"data": 1, "parity": 1})") + R"(,
      "runs": 1, "traffic": [{"messages": [{"at": "1s", "size": 9}]}],
      "link": {"script": [{"direction": "up", "datagram": 1, "do": "drop"},
                          {"direction": "down", "datagram": 1, "do": "drop"},
                          {"direction": "down", "datagram": 2, "do": "drop"}]})");
  EXPECT_EQ(scripted["wire.retransmits"], 1);
  EXPECT_EQ(scripted["wire.spurious_retransmits"], 1);
}

}  // namespace
}  // namespace squall::sim
