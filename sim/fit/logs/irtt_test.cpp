#include "squall/sim/fit/logs/read_log_test.hpp"

namespace squall::sim::log_test {
namespace {

/// Five probes, 20 ms apart. The server's clock is ahead by `offset`.
std::string irtt_results(Duration offset) {
  std::vector<std::string> trips;
  for (const std::string_view lost : {"false", "true_up", "true_down", "true", "false"}) {
    const std::string delay = fmt::format(R"("receive": {}, "rtt": 30000000, "send": {})",
                                          (12ms - offset).count(), (18ms + offset).count());
    trips.push_back(fmt::format(
        R"({{"seqno": {}, "lost": "{}", "timestamps": {{"client": {{"send": {{"wall": 1, "monotonic": {}}}}}}},)"
        R"( "delay": {{{}}}, "ipdv": {{"rtt": 7}}}})",
        trips.size(), lost, 5 + trips.size() * 20'000'000, lost == "false" ? delay : ""));
  }
  return fmt::format(
      R"({{"version": {{"irtt": "0.9.0", "json_format": 1}}, "stats": {{"duplicates": 2}}, "round_trips": [{}]}})",
      fmt::join(trips, ","));
}

}  // namespace

TEST(Irtt, KnowsEachDirection) {
  const auto log = read_log(irtt_results(0s), {});
  EXPECT_EQ(log.format + " " + story(log), "irtt 30 - - - 30");
  EXPECT_THAT(send_times(log), ElementsAre(0, 20, 40, 60, 80));
  EXPECT_EQ(log.duplicates, 2);
  const OneWay one_way = log.one_way.value_or(OneWay{});
  EXPECT_EQ(one_way.lost_up, 1);
  EXPECT_EQ(one_way.lost_down, 1);
  EXPECT_THAT(one_way.delays, ElementsAre(testing::Pair(18ms, 12ms), testing::Pair(18ms, 12ms)));
}

TEST(Irtt, LeavesOutTheDelaysOfClocksThatDiffer) {
  for (const Duration offset : {Duration(10ms), Duration(-10s)}) {
    const auto log = read_log(irtt_results(offset), {});
    EXPECT_THAT(log.one_way.value_or(OneWay{}).delays, IsEmpty());
    EXPECT_THAT(log.remarks, Contains(HasSubstr("clocks")));
  }
}

TEST(Irtt, ReadsACutFileAndRefusesADamagedOne) {
  std::string text = irtt_results(0s);
  EXPECT_EQ(story(text.substr(0, text.rfind("0000, \"send"))), "30 - - -");
  text[text.find("[{") + 1] = '?';
  EXPECT_THAT(refusal(text), HasSubstr("damaged at byte"));
}

}  // namespace squall::sim::log_test
