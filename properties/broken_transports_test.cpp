#include "squall/properties/broken_transports.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "squall/sim/experiments/batch/run.hpp"

namespace squall::properties {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Key;

constexpr std::array sound_transports{
    R"({"type": "kcp", "preset": "turbo", "send_window": 4})",
    R"({"type": "kcp", "preset": "turbo", "send_window": 4, "session": true})",
    R"({"type": "mercury", "preset": "external", "window": 5})",
    R"({"type": "mercury", "channels": 1, "window": 5})"};

reports::Tally run_with(const char* transport, Defect defect, int size) {
  const sim::Study study = sim::read_study_text(fmt::format(
      R"({{"duration": "3s", "drain": "2s", "transports": [{}], "traffic": [{{"name": "input", "rate": 100, "size": {}}}],
           "link": {{"mtu": 9000, "timeline": [{{"at": "1s", "for": "300ms", "loss": "100%"}}]}}}})",
      transport, size));
  sim::Protocol protocol = study.cells[0].protocol();
  break_protocol(protocol, defect);
  return sim::run_once(study.first(), protocol, 7);
}

void expect_first(Defect defect, const std::string& property, const std::string& detail,
                  std::initializer_list<int> sizes = {100}) {
  for (const char* transport : sound_transports) {
    for (const int size : sizes) {
      SCOPED_TRACE(fmt::format("{}, {} bytes", transport, size));
      const reports::Tally tally = run_with(transport, defect, size);
      ASSERT_THAT(tally.failed_runs, testing::Contains(Key(property)));
      const auto violation =
          std::ranges::find(tally.violations, property, &reports::Violation::property);
      EXPECT_THAT(violation->detail, HasSubstr(detail));
      EXPECT_EQ(violation->seed, 7);
      EXPECT_TRUE(tally.all.balances());
    }
  }
}

TEST(Monitors, PassASoundTransport) {
  for (const char* transport : sound_transports) {
    for (const int size : {1, 3, 4, 100})
      EXPECT_THAT(run_with(transport, Defect::none, size).failed_runs, testing::IsEmpty());
  }
}

TEST(Monitors, DeliveryFires) {
  expect_first(Defect::loses_a_message, "delivery", "message 4 of input", {3, 100});
}
TEST(Monitors, OnceFires) {
  expect_first(Defect::delivers_twice, "once", "was delivered again", {1, 4, 100});
}
TEST(Monitors, OrderFires) {
  expect_first(Defect::swaps_two_messages, "order", "message 5 of input", {1, 4, 100});
}
TEST(Monitors, IntegrityFiresOnDamage) {
  expect_first(Defect::flips_a_bit, "integrity", "message 4 of input", {3, 5, 100});
}
TEST(Monitors, IntegrityFiresOnInvention) {
  expect_first(Defect::invents_a_message, "integrity", "77 bytes");
}
TEST(Monitors, MtuFires) { expect_first(Defect::exceeds_its_mtu, "mtu", "datagram 5"); }
TEST(Monitors, WindowFiresAtOneTooMany) {
  expect_first(Defect::understates_its_window, "window", "puts 4 numbers");
}
TEST(Monitors, QuiescenceFires) {
  expect_first(Defect::resends_for_ever, "quiescence", "nothing is left to deliver");
}
TEST(Monitors, LivenessFiresOnEachEndingThatNobodyAskedFor) {
  expect_first(Defect::closes_unasked, "liveness", "nobody asked it to close");
  expect_first(Defect::rejects_midway, "liveness", "had already carried messages");
  expect_first(Defect::times_out_early, "liveness", "timed out");
  EXPECT_EQ(run_with(sound_transports[0], Defect::closes_unasked, 100).sessions().survived, 0);
}

TEST(Monitors, HeartbeatsAreNoExcuseForAStall) {
  EXPECT_THAT(run_with(sound_transports[1], Defect::stalls, 100).failed_runs,
              ElementsAre(Key("delivery"), Key("liveness")));
  const sim::Study study = sim::read_study_text(
      R"({"duration": "10s", "transports": [{"type": "enet"}], "traffic": [{"rate": 30, "size": 50, "reliability": "unreliable"}]})");
  sim::Protocol protocol = study.cells[0].protocol();
  break_protocol(protocol, Defect::stalls);
  const reports::Tally tally = sim::run_once(study.first(), protocol, 7);
  ASSERT_THAT(tally.failed_runs, ElementsAre(Key("liveness")));
  EXPECT_THAT(tally.violations[0].detail, HasSubstr("none of the last 296"));
}

TEST(Monitors, OneFaultIsCountedOnceUnderOneName) {
  const reports::Tally twice = run_with(sound_transports[0], Defect::delivers_twice, 100);
  EXPECT_THAT(twice.failed_runs, ElementsAre(Key("once")));
  EXPECT_EQ(twice.all.messages.duplicated, 1);
  EXPECT_EQ(
      run_with(sound_transports[0], Defect::swaps_two_messages, 100).all.messages.out_of_order, 1);
  EXPECT_THAT(run_with(sound_transports[0], Defect::flips_a_bit, 100).failed_runs,
              ElementsAre(Key("integrity")));
}

TEST(Monitors, WatchAByteStreamToo) {
  EXPECT_THAT(run_with(R"({"type": "tcp"})", Defect::flips_a_bit, 100).failed_runs,
              ElementsAre(Key("integrity")));
  EXPECT_THAT(run_with(R"({"type": "tcp"})", Defect::loses_a_message, 100).failed_runs,
              testing::Contains(Key("delivery")));
}

}  // namespace
}  // namespace squall::properties
