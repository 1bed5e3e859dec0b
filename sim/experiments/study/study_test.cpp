#include <regex>

#include "squall/sim/play_test.hpp"
#include "squall/sim/scenario/link_keys.hpp"
#include "squall/sim/scenario/reference.hpp"

namespace squall::sim {
namespace {

std::string refusal(const std::function<void()>& act) {
  try {
    act();
  } catch (const BadInput& error) {
    return error.what();
  }
  return "accepted";
}

TEST(Scenario, AFileAsPeopleTypeItGivesTheCleanFilesResult) {
  const std::string clean =
      R"({"transports": [{"type": "kcp", "preset": "turbo"}], "traffic": [{"rate": 5, "size": 9}],
                                "link": {"delay": "20ms", "rate": "2Mbit/s"}, "sweep": {"link.loss": ["5%"]}})";
  const std::string typed =
      "\xEF\xBB\xBF// mine\r\n{\"Transports\": [{\"TYPE\": \"KCP\", \"preset\": \"Turbo\"}], /* x "
      "*/\r\n"
      R"("traffic": [{"size": 9.0, "rate": 5.0}], "link": {"delay": " 20 MS", "rate": "2 mbit/s"}, "sweep": {"Link.Loss": ["5 %"]}})";
  EXPECT_EQ(to_json(run_study(read_study_text(typed))), to_json(run_study(read_study_text(clean))));
}

TEST(Scenario, SpacesAroundAChoiceOrATransportsNameMakeNoDifference) {
  const auto result = [](const std::string& space) {
    std::string keys =
        R"("transports": [{"type": "_kcp_", "preset": "_turbo_", "checksum": "_crc32c_"}, {"type": "_tcp_"},
                                         {"type": "_mercury_", "preset": "_internal_", "name": "_mine_"}],
        "traffic": [{"rate": 5, "size": 9, "from": "_server_"}], "sweep": {"link.profile": ["_4g_", "lan"]},
        "expect": [{"where": {"transport": "_mine_", "link.profile": "_4g_"}, "metric": "runs", "min": 2}])";
    keys = std::regex_replace(keys, std::regex("_"), space);
    return Json::parse(to_json(run_study(
        study_with(keys, {"transports.nagle=true", "transports.mine.mtu=900"}))))["cells"];
  };
  EXPECT_EQ(result(" "), result(""));
}

TEST(Scenario, TheReferenceGivesTheLimitsOfDurationsAndRates) {
  EXPECT_THAT(key_reference(), HasSubstr("| `drain` | 0ms to 24h |"));
  EXPECT_THAT(key_reference(), HasSubstr("| `rate` | 1kbit/s to 1000Gbit/s |"));
}

TEST(Scenario, EachMistakeNamesItsKeyAndCause) {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {R"("link": {"loss": 5})", R"(link.loss: 5 is more than 1; for 5 percent write "5%")"},
      {R"("link": {"delay": 20})",
       R"(link.delay: 20 is not a duration, which has a unit (us, ms, s, min or h); write "20ms")"},
      {R"("link": {"rate": "2MB/s"})", "link.rate: \"2MB/s\" counts bytes; write eight times"},
      {R"("link": {"rate": "2Mbps"})", "link.rate: \"2Mbps\" is not a bit rate"},
      {R"("game": {"type": "lockstep", "input_delay": "100ms"})", "game.input_delay: counts turns"},
      {R"("link": {"los": 0.1})", R"(link.los: unknown key; did you mean "loss"?)"},
      {R"("link": {"loss": 0, "loss": 1})", "link.loss: this key is given twice"},
      {R"("link": {"loss": 0, "Loss": 1})", "link.loss: this key is given twice"},
      {R"("link": {"queue": 9000})", "link.queue: does nothing"},
      {R"("link": {"delay": {"min": "9ms", "max": "5ms"}})", "link.delay.max: is less"},
      {R"("link": {"loss": {"share": 0.9, "burst": 2}})", "link.loss.burst: is too short"},
      {R"("link": {"timeline": [{"at": "1s", "every": "1s"}]})", "link.timeline.0.every: needs"},
      {R"("link": {"trace": "absent"})", "link.trace: absent: cannot be read"},
      {R"("duration": "5m")", "duration: \"5m\" is not a duration"},
      {R"("duration": "25h")", "duration: \"25h\" is outside the limits"},
      {R"("format": 2)", "format: 2 is outside"},
      {R"("clients": 50001)", "clients: 50001 is outside"},
      {R"("seed": 1e30)", "seed: 1e+30 is outside"},
      {R"("runs": 1000000, "duration": "1h")", "total work"},
      {R"("transports": [{"type": "kcp", "preset": "trubo"}])",
       R"(transports.0.preset: "trubo" is not known; did you mean "turbo"?)"},
      {R"("transports": [{"type": "tcp", "nodelay": [1]}])", "transports.0.nodelay: unknown key"},
      {R"("transports": [{"type": "kcp"}, {"type": "kcp"}])",
       "transports.1.name: \"kcp\" is taken"},
      {R"("transports": [{"type": "plugin", "path": "x.so"}])", "--allow-plugins"},
      {R"("traffic": [{"rate": 5}])", "traffic.0.size: is missing"},
      {R"("traffic": [{"rate": 5, "size": 9, "channel": 2}])", "traffic.0.channel: no transport"},
      {R"("events": [{"at": "1s", "do": "offload"}])", "events.0.do: no transport here can"},
      {R"("sweep": {"link.los": [0]})", "link.los: unknown key"},
      {R"("sweep": {"link.loss": [0, 7]})", "link.loss: 7 is more than 1"},
      {R"("sweep": {"transports.nagle": [true]})", "sweep.transports.nagle: nothing in the list"},
      {R"("expect": [{"metric": "within.75ms.share", "min": 0}])", "expect.0.metric: turbo has no"},
      {R"("expect": [{"metric": "within.50ms.share", "min": 90}])",
       "expect.0.min: 90 is more than 1"},
      {R"("expect": [{"where": {"transport": "nope"}, "metric": "runs", "min": 0}])",
       "expect.0.where.transport: \"nope\" is not among"},
      {"\"name\": " + std::string(40, '['), "nested deeper"},
      {"\n\"name\": 1,", "line 2, column 10: not valid JSON in UTF-8: a trailing comma"},
      {"\n\"deadlines\": [\"1s\", // or, say, 2s,\n /* , */ ]",
       "line 2, column 19: not valid JSON in UTF-8: a trailing comma"},
      {R"("name": ])", "column 10: not valid JSON in UTF-8: unexpected ']'"}};
  for (const auto& [keys, message] : mistakes)
    EXPECT_THAT(refusal([&keys = keys] { study_with(keys); }), HasSubstr(message));
}

TEST(Scenario, AMalformedTraceNamesItsLine) {
  EXPECT_THAT(parse_trace("\xEF\xBB\xBF# comment\r\n 1 \r\n\r\n5"), ElementsAre(1, 5));
  EXPECT_THAT(refusal([] { parse_trace("1\n2\n2.5\n"); }),
              HasSubstr("line 3: is not a whole number"));
  EXPECT_THAT(refusal([] { parse_trace("7\n3\n"); }), HasSubstr("line 2: 3 is earlier"));
  EXPECT_THAT(refusal([] { parse_trace("0\n"); }), HasSubstr("needs a time after 0"));
}

TEST(Scenario, KeysAdjustAProfileAndDirectionsOverrideBoth) {
  const auto link =
      study_with(R"("link": {"profile": "4g", "rate": "1Mbit/s", "down": {"loss": 0.25}})")
          .first()
          .groups[0]
          .link;
  EXPECT_EQ(link[up].usual.capacity.bits_per_second, 1'000'000);
  EXPECT_EQ(link[up].usual.loss.when_good, 0.005);
  EXPECT_EQ(link[down].usual.loss.when_good, 0.25);
}

TEST(Settings, ReachEveryTransportThatHasTheOptionOrOneByName) {
  const std::string keys =
      R"("transports": [{"name": "v1.7", "type": "kcp"}, {"type": "kcp"}, {"type": "tcp"}])";
  const Study study =
      study_with(keys, {"transports.send_window=9", "transports.v1.7.send_window=5"});
  EXPECT_EQ(study.cells[0].protocol().promises()[up].window, 5);
  EXPECT_EQ(study.cells[1].protocol().promises()[up].window, 9);
}

TEST(Settings, PinASweptKeyAndDropItsOtherExpectations) {
  const Study study =
      study_with(R"("sweep": {"link.loss": [0, 0.1], "transports.preset": ["turbo", "normal"]},
      "expect": [{"where": {"link.loss": 0.1}, "metric": "runs", "min": 99}])",
                 {"link.loss=7%"});
  ASSERT_EQ(study.cells.size(), 2);
  EXPECT_EQ(study.cells[1].blank().label(), "turbo at link.loss=7%, transports.preset=normal");
  EXPECT_THAT(study.cells[0].expectations, IsEmpty());
}

TEST(Settings, AFlowsChannelGoesWithTheTransportsThatHadOne) {
  const std::string keys = R"("transports": [{"type": "enet", "channels": 2}],
                              "traffic": [{"rate": 1, "size": 9, "channel": 2}])";
  const std::string replaced = R"(transports=[{"type": "tcp"}])";
  EXPECT_EQ(study_with(keys, {replaced}).first().flows[0].channel, 1);
  EXPECT_THROW(study_with(keys, {replaced, "traffic.channel=3"}), BadInput);
}

TEST(Settings, UsersTextStaysOneWordInACommand) {
  EXPECT_EQ(shell_word("it's $(x)"), R"sh(it''"'"'s $(x)')sh");
}

}  // namespace
}  // namespace squall::sim
