#include "squall/sim/fit/logs/read_log_test.hpp"

namespace squall::sim::log_test {

TEST(Fping, ReadsTheTargetThatIsNamed) {
  const std::string text =
      "[1700000000.03000] a.example   : [0], 64 bytes, 30.0 ms (30.0 avg, 0% loss)\n"
      "[1700000000.01000] 2001:db8::1 : [0], 64 bytes, 10.0 ms (10.0 avg, 0% loss)\n"
      "2001:db8::1 : duplicate for [0], 64 bytes, 11.0 ms\n"
      "[1700000000.52000] 2001:db8::1 : [1], 64 bytes, 20.0 ms (15.0 avg, 0% loss)\n"
      "[1700000001.00000] a.example   : [1], timed out (30.0 avg, 50% loss)\n\n"
      "a.example   : xmt/rcv/%loss = 2/1/50%, min/avg/max = 30.0/30.0/30.0\n"
      "2001:db8::1 : xmt/rcv/%loss = 3/2/33%, min/avg/max = 10.0/15.0/20.0\n";
  const auto log = read_log(text, {.target = "2001:db8::1"});
  EXPECT_EQ(log.format + " " + story(log), "fping 10 20 -");
  EXPECT_THAT(send_times(log), ElementsAre(0, 500, 1000));
  EXPECT_EQ(log.duplicates, 1);
  EXPECT_THAT(refusal(text), HasSubstr("has 2 hosts"));
  EXPECT_EQ(story(text, {.target = "a.example"}), "30 -");
  EXPECT_THAT(refusal(text, {.target = "b"}), HasSubstr("only a.example and 2001:db8::1"));
}

TEST(Fping, TakesTheOnlyHostThatAnsweredAndNamesTheOthers) {
  const auto log = read_log("a : - - -\nb : 20.5 - 21.5\n", {});
  EXPECT_EQ(log.source.host + " " + story(log), "b 20.5 - 21.5");
  EXPECT_THAT(log.remarks, ElementsAre("Only one host answered, of a and b."));
}

TEST(Fping, CountsTheVectorOnceWithOrWithoutTheLinesBeforeIt) {
  EXPECT_EQ(story("a : - 20.5 -\n"), "- 20.5 -");
  EXPECT_EQ(story("a : [1], 64 bytes, 20.5 ms (20.5 avg, 50% loss)\n\na : - 20.5 -\n"), "- 20.5 -");
  EXPECT_EQ(story("a : 20.5 21.5 22.5 2"), "20.5 21.5 22.5");
}

TEST(Fping, TakesTheSummaryAfterCtrlC) {
  EXPECT_EQ(
      story("a : [0], 64 bytes, 20.5 ms (20.5 avg, 0% loss)\n^C\na : xmt/rcv/%loss = 2/1/50%\n"),
      "20.5 -");
}

TEST(Fping, SaysThatTotalsAreNotEnough) {
  EXPECT_THAT(refusal("a : xmt/rcv/%loss = 2/2/0%, min/avg/max = 1/2/3\n"), HasSubstr("-C"));
  EXPECT_THAT(refusal("[10:00:00]\na : xmt/rcv/%loss = 2/2/0%\n"), HasSubstr("-C"));
}

}  // namespace squall::sim::log_test
