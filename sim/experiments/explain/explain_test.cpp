#include "squall/sim/experiments/explain/explain.hpp"

#include "squall/reports/result/flaws.hpp"
#include "squall/sim/play_test.hpp"

namespace squall::sim {
namespace {

Explanation explained(const std::string& keys) {
  return explain(study_with(keys, {"duration=8s", "drain=5s", "runs=3"}), {}, {})
      .explanations.at(0);
}

double played_with(const std::string& keys, std::vector<std::string> settings,
                   const std::string& metric) {
  settings.insert(settings.end(), {"duration=8s", "drain=5s", "runs=3"});
  return Played(keys, settings)[metric];
}

TEST(Explain, NamesEachCauseThatWasPlanted) {
  const std::string udp = R"("transports": [{"type": "udp"}], )";
  for (
      const auto& [cause, keys] : std::vector<std::pair<std::string, std::string>>{
          {"link.loss", udp + R"("link": {"loss": 0.2, "duplicate": 0.1})"},
          {"link.delay",
           udp +
               R"("link": {"loss": 0.01, "delay": {"min": "20ms", "max": "200ms", "varies_over": "50ms"}})"},
          {"link.rate", udp + R"("link": {"rate": "45kbit/s"})"},
          {"link.competing",
           udp +
               R"("link": {"rate": "1Mbit/s", "queue": 99000, "up": {"competing": [{"type": "tcp"}]}})"},
          {"server.stalls", udp + R"("server": {"stalls": {"at": "1s", "for": "2s"}})"},
          {"tick", R"("transports": [{"type": "enet"}], "tick": "200ms")"},
          {"transport", R"("transports": [{"type": "kcp", "nodelay": [1, 300, 2, 1]}])"},
          {"traffic.map",
           R"("rank_by": "flows.a.within.100ms.share", "traffic": [{"name": "a", "rate": 20, "size": 9},
               {"name": "map", "rate": 1, "size": 170000}], "transports": [{"type": "kcp", "preset": "turbo", "send_window": 16}])"}}) {
    const Diagnosis diagnosis = explained(keys).diagnosis;
    ASSERT_FALSE(diagnosis.causes.empty()) << cause;
    const auto named = std::ranges::find(diagnosis.causes, cause, &Cause::key);
    ASSERT_NE(named, diagnosis.causes.end()) << cause;
    EXPECT_EQ(named->without, diagnosis.causes[0].without) << cause;
    EXPECT_EQ(diagnosis.floor, 1) << cause;
  }
}

TEST(Explain, EachFigureIsWhatRunGivesWithThatChange) {
  const std::string keys =
      R"("transports": [{"type": "kcp", "preset": "normal"}], "link": {"loss": 0.1})";
  const Explanation explanation = explained(keys);
  const std::string& metric = explanation.metric.path;
  EXPECT_EQ(metric, "within.100ms.share");
  EXPECT_EQ(explanation.value, played_with(keys, {}, metric));
  const auto loss = std::ranges::find(explanation.diagnosis.causes, "link.loss", &Cause::key);
  ASSERT_NE(loss, explanation.diagnosis.causes.end());
  EXPECT_EQ(loss->without, played_with(keys, {"link.loss=0"}, metric));
  ASSERT_FALSE(explanation.prescription.remedies.empty());
  for (const Remedy& remedy : explanation.prescription.remedies) {
    EXPECT_EQ(remedy.value, played_with(keys, remedy.settings, metric));
    EXPECT_GT(remedy.fresh_value, remedy.fresh_before);
  }
  EXPECT_GT(explanation.prescription.remedies[0].value, explanation.value.value_or(1) + 0.3);
}

TEST(Explain, SaysSoWhenThePathAloneMissesTheDeadline) {
  const Explanation explanation = explained(R"("link": {"delay": "150ms", "loss": 0.05})");
  EXPECT_EQ(explanation.diagnosis.floor, 0);
  EXPECT_THAT(explanation.diagnosis.causes, IsEmpty());
  EXPECT_THAT(explanation.prescription.remedies, IsEmpty());
  EXPECT_THAT(to_section(explanation).paragraphs.at(0),
              HasSubstr("no transport can do visibly better"));
}

TEST(Explain, SendsStateUnreliablyTogetherWithTheSettingThatKcpNeedsForIt) {
  const Prescription prescription =
      explained(R"("link": {"loss": 0.1}, "rank_by": "flows.state.staleness_ms.p99",
      "transports": [{"type": "kcp", "preset": "normal"}],
      "traffic": [{"name": "state", "from": "server", "rate": 60, "size": 300}])")
          .prescription;
  ASSERT_FALSE(prescription.remedies.empty());
  EXPECT_THAT(prescription.remedies[0].settings,
              testing::IsSupersetOf(
                  {"traffic.state.reliability=unreliable", "transports.normal.unreliable=udp"}));
}

TEST(Explain, AsksNoChangeOfTheGameWhereASettingAloneDoesAsWell) {
  const Prescription prescription =
      explained(R"("link": {"loss": 0.06}, "rank_by": "flows.state.freezes.per_minute",
      "traffic": [{"name": "input", "rate": 30, "size": 40},
                  {"name": "state", "from": "server", "rate": 30, "size": 300, "reliability": "unreliable"}])")
          .prescription;
  ASSERT_FALSE(prescription.remedies.empty());
  EXPECT_THAT(prescription.remedies[0].settings, ElementsAre("transports.turbo.unreliable=udp"));
}

TEST(Explain, SaysSoWhenNothingHelps) {
  const Explanation explanation =
      explained(R"("transports": [{"type": "udp"}], "link": {"loss": 0.2})");
  EXPECT_THAT(to_section(explanation).paragraphs, testing::Contains(HasSubstr("Nothing helps")));
}

TEST(Explain, ListsNoRemedyThatIsDisqualified) {
  const std::string keys =
      R"("link": {"loss": 0.1}, "transports": [{"type": "kcp", "preset": "kcptun-normal"}],
      "traffic": [{"rate": 30, "size": 9}, {"name": "level", "messages": [{"at": "0s", "size": 180000}]}])";
  const Prescription prescription = explained(keys).prescription;
  ASSERT_FALSE(prescription.remedies.empty());
  for (const Remedy& remedy : prescription.remedies)
    EXPECT_THAT(flaws_of(Played(keys, remedy.settings).cell), IsEmpty());
}

}  // namespace
}  // namespace squall::sim
