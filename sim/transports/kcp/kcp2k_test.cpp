#include "squall/sim/play_test.hpp"

namespace squall::sim {
namespace {

std::string kcp2k_with(const std::string& options = "") {
  return R"("transports": [{"type": "kcp", "preset": "kcp2k")" + options + "}]";
}

TEST(Kcp2kPreset, HasKcp2ksDefaultsUnlessAKeySaysOtherwise) {
  EXPECT_THAT(
      study_with(kcp2k_with()).cells[0].protocol().guidance.calls,
      testing::StartsWith(
          "ikcp_nodelay(kcp, 1, 10, 0, 1);\nikcp_wndsize(kcp, 32, 128);\nikcp_setmtu(kcp, 1195);"));
  EXPECT_THAT(study_with(kcp2k_with(R"(, "mtu": 600, "send_window": 4096)"))
                  .cells[0]
                  .protocol()
                  .guidance.calls,
              HasSubstr("(kcp, 4096, 128);\nikcp_setmtu(kcp, 595);"));
  for (const char* options :
       {R"(, "session": true)", R"(, "version": "kcp-go")", R"(, "unreliable": "reliable")"})
    EXPECT_THAT(objection_to(kcp2k_with(options)), HasSubstr("cannot go with"));
  EXPECT_THAT(objection_to(R"("transports": [{"type": "kcp", "timeout": "5s"}])"),
              HasSubstr("needs"));
}

TEST(Kcp2kPreset, PromisesToWaitAsLongAsItsResendsMustTake) {
  const auto promised = [](const std::string& options) {
    return study_with(kcp2k_with(options)).cells[0].protocol().promises()[up].timeout;
  };
  // Five fast resends, and fourteen timeouts from 30 ms, each 15 ms longer.
  EXPECT_EQ(promised(""), 1835ms);
  EXPECT_EQ(promised(R"(, "fast_limit": 0)"), 190ms);
  EXPECT_EQ(promised(R"(, "dead_link": 1000)"), 10s);
}

TEST(Kcp2kPreset, PingsThroughIdlenessAndEndsAtItsTimeoutOrADeadLink) {
  const auto survival = [](const std::string& options, const std::string& outage) {
    const Played played(
        kcp2k_with(options) +
        R"(, "runs": 1, "duration": "40s", "traffic": [{"messages": [{"at": "39s", "size": 9}]}],
        "link": {"timeline": [{"at": "20s", "for": ")" +
        outage + R"(", "loss": 1}]})");
    EXPECT_THAT(played.cell.tally.violations, IsEmpty());
    return played["sessions.survival"];
  };
  EXPECT_EQ(survival("", "5s"), 1);
  EXPECT_EQ(survival("", "11s"), 0);
  EXPECT_EQ(survival(R"(, "timeout": "30s")", "11s"), 1);
  EXPECT_EQ(survival(R"(, "dead_link": 5)", "5s"), 0);
}

}  // namespace
}  // namespace squall::sim
