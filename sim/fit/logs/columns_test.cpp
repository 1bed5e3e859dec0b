#include "squall/sim/fit/logs/read_log_test.hpp"

namespace squall::sim::log_test {

TEST(Columns, GiveTheSameProbesHoweverTheyAreSaved) {
  for (const char* text :
       {"unix_ms,rtt_ms\n1700000000000,20.5\n1700000000500,\n1700000001000,19.5\n",
        "\xEF\xBB\xBF\"Time (s)\";\"Note\";\"Latency "
        "(ms)\"\r\n0;\"a;\"\"b\";20,5\r\n0,5;;NaN\r\n1;;19,5\r\n",
        "sep=,\nsent,rtt "
        "[ms]\n2024-05-01T10:00:00Z,\"20,5\"\n2024-05-01T12:00:00.5+02:00,timeout\n2024-05-01T10:"
        "00:01Z,\"19,5\"",
        "# by hand\n# time_us rtt_s\n0 2.05e-2\n500000 -1\n\n1000000 0.0195\n",
        "2024-05-01 23:59:59.5   20.5 ms\n2024-05-02 00:00:00.0   *\n2024-05-02 00:00:00.5   19.5 "
        "ms\n",
        "1700000000.0\t7\t20.5\n1700000000.5\t8\t-1\n1700000001.0\t9\t19.5\n",
        "1700000000.0,20.5\n1700000001.0,19.5\n1700000000.5,lost\n",
        "timestamp,seq,pingUs\n1700000000000000000,7,20500\n1700000001000000000,9,19500\n",
        "1700000001,0 19,5\n1700000000,5 -1\n1700000000,0 20,5\n",
        "date,time,success,time_ms\n5/1/2024,10:00:00.0,true,20.5\n5/1/"
        "2024,10:00:00.5,false,4000\n5/1/2024,10:00:01.0,true,19.5\n",
        "unix_s,rtt_ms\n1700000000.0,20.5\n,\n1700000000.5,\n1700000001.0,19.5\n,\n",
        "1700000000.0,20.5\n1700000000.5,0\n1700000001.0,19.5\n",
        "elapsed_ms, rtt_ms\n0, 20.5\n500, Request timed out.\n1000, 19.5\n"}) {
    SCOPED_TRACE(text);
    ASSERT_EQ(refusal(text), "read as 20.5 - 19.5");
    const auto log = read_log(text, {});
    EXPECT_EQ(log.format, "columns");
    EXPECT_THAT(send_times(log), ElementsAre(0, 500, 1000));
    EXPECT_TRUE(log.records_loss);
  }
}

TEST(Columns, MayBeOneBareColumn) {
  const auto log = read_log("20.5\n19.5\n31\n", {});
  EXPECT_EQ(story(log), "20.5 19.5 31");
  EXPECT_TRUE(log.interval_is_assumed);
  EXPECT_FALSE(log.records_loss);
  EXPECT_THAT(log.remarks, ElementsAre(HasSubstr("milliseconds")));
  const std::string commas = "20,5\n19,5\n18,25\n";
  EXPECT_EQ(story(commas), "20.5 19.5 18.25");
  EXPECT_THAT(read_log(commas, {}).remarks, Contains(HasSubstr("decimal")));
  EXPECT_EQ(story(commas, {.round_trip_column = "2"}), "5 5 25");
  EXPECT_EQ(story("timeout\n20.5\n19.5\n"), "- 20.5 19.5");
  EXPECT_EQ(story("1,20\n2,19\n3,31\n5,18\n"), "20 19 31 - 18");
}

TEST(Columns, AskForAUnitThatTheValuesLeaveOpen) {
  EXPECT_THAT(refusal("0.021\n0.020\n0.025\n"), HasSubstr("--rtt-unit with s or ms"));
  EXPECT_THAT(refusal("21000\n20000\n25000\n"), HasSubstr("--rtt-unit with ms, us"));
  EXPECT_EQ(story("21000\n20000\n", {.round_trip_unit = "us"}), "21 20");
  EXPECT_THAT(refusal("21\n20\n", {.round_trip_unit = "min"}), HasSubstr("not one of"));
  const std::string relative = "time,rtt_ms\n0,21\n200,20\n400,25\n";
  EXPECT_THAT(refusal(relative), HasSubstr("--time-unit"));
  EXPECT_EQ(read_log(relative, {.time_unit = "ms"}).interval, 200ms);
}

TEST(Columns, AskWhichColumnIsMeant) {
  const std::string named = "rtt_min_ms,rtt_max_ms\n20,30\n19,25\n";
  EXPECT_THAT(
      refusal(named),
      HasSubstr("--rtt-column 1 (rtt_min_ms) [20, 19] or --rtt-column 2 (rtt_max_ms) [30, 25]"));
  EXPECT_EQ(story(named, {.round_trip_column = "RTT_max_ms"}), "30 25");
  EXPECT_THAT(refusal(named, {.round_trip_column = "3"}), HasSubstr("\"3\" is not one of"));
  const std::string bare = "1700000000 20 30\n1700000001 19 25\n1700000002 22 28\n";
  EXPECT_THAT(refusal(bare), HasSubstr("--rtt-column 2 [20, 19, 22] or --rtt-column 3"));
  EXPECT_EQ(story(bare, {.round_trip_column = "3"}), "30 25 28");
  EXPECT_THAT(refusal("name,age\nAda,36\nBob,20\n"), HasSubstr("--rtt-column 2"));
}

TEST(Columns, StartANewRunAfterAPauseARestartOrAHeader) {
  const std::string start = "t_s,rtt_ms\n0,20\n1,21\n2,22\n3,23\n4,24\n";
  EXPECT_EQ(story(start + "600,30\n601,31\n"), "20 21 22 23 24 | 30 31");
  EXPECT_EQ(story(start + "0,30\n1,31\n"), "20 21 22 23 24 | 30 31");
  EXPECT_EQ(story(start + "t_s,rtt_ms\n5,30\n6,31\n"), "20 21 22 23 24 | 30 31");
  EXPECT_EQ(story(start + "5,\n25,31\n"), "20 21 22 23 24 - 31");
}

TEST(Columns, TakeNothingForWhatItIsNot) {
  EXPECT_THAT(refusal("t_s,rtt_ms\n0,20\n1,２１\n2,22\n"), HasSubstr("line 3"));
  EXPECT_EQ(story("seq,rtt_ms\n,\n8,20\n9,19\n"), "- 20 19");
  std::string times = "elapsed_ms,rtt_ms\n0,\n";
  for (int second = 1; second < 10; ++second) times += fmt::format("\"{},000\",\n", second);
  EXPECT_THAT(refusal(times), HasSubstr("no column of numbers"));
  EXPECT_EQ(read_log(times + "\"10,000\",20\n", {}).interval, 1s);
}

TEST(Columns, TakeNoLossFromADataFramesIndex) {
  EXPECT_EQ(story(",rtt_ms\n0,20\n1,19\n2,25\n4,21\n"), "20 19 25 21");
}

TEST(Columns, KeepTargetsApart) {
  const std::string text = "host,rtt_ms\na,\nb,30\na,20\nb,31\n";
  EXPECT_THAT(refusal(text), HasSubstr("a or b"));
  EXPECT_EQ(story(text, {.target = "a"}), "- 20");
}

TEST(Columns, LeaveOutACutRowAndNameADamagedOne) {
  const std::string start = "t_s,rtt_ms\n0,120\n1,121\n";
  for (const char* cut : {"2", "2,", "2,1", "2,12"})
    EXPECT_EQ(story(start + cut), "120 121") << cut;
  EXPECT_EQ(story(start + "2,123"), "120 121 123");
  EXPECT_EQ(refusal(start + "2,1x3\n"), "line 4: \"1x3\" in column 2 (rtt_ms) is not a number");
}

}  // namespace squall::sim::log_test
