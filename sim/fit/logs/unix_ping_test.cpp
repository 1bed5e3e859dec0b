#include "squall/sim/fit/logs/read_log_test.hpp"

namespace squall::sim::log_test {

TEST(UnixPing, TakesTheRoundTripOffAStampAndSpacesTheLostBetween) {
  const auto log = read_log(linux_header + stamped_reply(0, 2, 150) + stamped_reply(0.2, 3, 20) +
                                stamped_reply(0.8, 6, 90),
                            {});
  EXPECT_EQ(log.format, "iputils");
  EXPECT_EQ(story(log), "- 150 20 - - 90");
  EXPECT_THAT(send_times(log), ElementsAre(0, 200, 400, 600, 800, 1000));
  EXPECT_FALSE(log.interval_is_assumed);
  EXPECT_EQ(log.resolution, 1ms);
}

TEST(UnixPing, TakesTheIntervalFromTheSummaryThenTheFlagThenTheDefault) {
  const std::string replies = linux_header + reply(1, 20) + reply(2, 21);
  EXPECT_EQ(read_log(replies + summary(3, 2, 500), {.interval = 2s}).interval, 250ms);
  EXPECT_EQ(read_log(replies, {.interval = 2s}).interval, 2s);
  EXPECT_FALSE(read_log(replies, {.interval = 2s}).interval_is_assumed);
  EXPECT_TRUE(read_log(replies, {}).interval_is_assumed);
}

TEST(UnixPing, DoubtsATotalTimeThatTheRepliesContradict) {
  const std::string text = linux_header + reply(1, 900) + reply(2, 900) + summary(2, 2, 3) +
                           "rtt min/avg/max/mdev = 900/900/900/0 ms";
  EXPECT_TRUE(read_log(text + "\n", {}).interval_is_assumed);
  EXPECT_EQ(read_log(text + ", pipe 2\n", {}).interval, 3ms);
}

TEST(UnixPing, CountsErrorsAsLostAndLateRepliesAsAnswered) {
  EXPECT_EQ(story(linux_header + "no answer yet for icmp_seq=1\n" + reply(1, 1500) +
                  "From 10.0.0.1 icmp_seq=2 Destination Host Unreachable\n"
                  "From 10.0.0.1 icmp_seq=3 Time to live exceeded\n" +
                  reply(4, 20) +
                  "From 10.0.0.1: icmp_seq=4 Redirect Host(New nexthop: 10.0.0.2)\n"
                  "ping: sendmsg: Network is unreachable\nping: sendmsg: Network is unreachable\n"),
            "1500 - - 20 - -");
}

TEST(UnixPing, ReadsMacOsWithItsStampsAcrossMidnight) {
  const auto log = read_log(
      "PING a.example (192.0.2.1): 56 data bytes\n"
      "23:59:58.520000 Request timeout for icmp_seq 0\n"
      "23:59:59.520000 64 bytes from 192.0.2.1: icmp_seq=1 ttl=57 time=20.000 ms\n"
      "ping: sendto: No route to host\nRequest timeout for icmp_seq 2\n"
      "00:00:01.700000 64 bytes from 192.0.2.1: icmp_seq=2 ttl=57 time=1200.000 ms\n",
      {});
  EXPECT_EQ(log.format, "macos");
  EXPECT_EQ(story(log), "- 20 1200");
  EXPECT_THAT(send_times(log), ElementsAre(0, 1000, 2000));
}

TEST(UnixPing, ReadsBusyBoxAndPing6) {
  const auto busybox = read_log(
      "PING a (192.0.2.1): 56 data bytes\n64 bytes from 192.0.2.1: seq=1 ttl=9 time=1.250 ms\n",
      {});
  EXPECT_EQ(busybox.format + story(busybox), "busybox- 1.25");
  EXPECT_EQ(story("PING6(56=40+8+8 bytes) ::1 --> ::2\n16 bytes from ::2, icmp_seq=0 hlim=64 "
                  "time=3.5 ms\n"),
            "3.5");
}

TEST(UnixPing, ReadsTranslations) {
  EXPECT_EQ(story("64 octets de 192.0.2.1 : icmp_seq=1 ttl=57 temps=12,5 ms\n"), "12.5");
  EXPECT_EQ(story("64 bajtů od 192.0.2.1: pořadí=1 TTL=57 čas=12,5 ms\n"), "12.5");
  const auto log = read_log(
      "64 バイト応答 送信元 192.0.2.1: icmp_seq=1 ttl=57 時間=7.5ミリ秒\n\n--- a ping 統計 ---\n"
      "送信パケット数 3, 受信パケット数 1, パケット損失 66,7%, 時間 400ミリ秒\n",
      {});
  EXPECT_EQ(story(log), "7.5 - -");
  EXPECT_EQ(log.interval, 200ms);
}

TEST(UnixPing, ReadsTheStampsThatShellsAdd) {
  for (const char* prefix :
       {"2024-05-01 10:00:{:02}.5 ", "[2024-05-01T10:00:{:02}+02:00] ",
        "Wed May  1 10:00:{:02} CEST 2024: ", "May 01 10:00:{:02} ", "5/1/2024 1:00:{:02} PM - ",
        "17000000{:02}: ", "Wed 01 May 2024 10:00:{:02} AM UTC "}) {
    const auto at = [&](int second) { return fmt::format(fmt::runtime(prefix), second); };
    const auto log = read_log(at(0) + linux_header + at(3) + reply(2, 20) + at(6) + reply(3, 20) +
                                  at(9) + "--- a ping statistics ---\n" + at(9) +
                                  "2000 packets transmitted, 2 received, 99% packet loss\n",
                              {});
    EXPECT_EQ(log.interval, 3s) << prefix;
    EXPECT_EQ(log.runs.at(0).size(), 2000) << prefix;
  }
}

TEST(UnixPing, SpacesProbesEvenlyUnderStampsCoarserThanTheInterval) {
  std::string text;
  for (int i = 0; i <= 20; ++i) text += fmt::format("10:00:{:02} {}", i / 5, reply(i + 1, 20 + i));
  const auto times = send_times(read_log(text, {}));
  for (std::size_t i = 0; i < times.size(); ++i) EXPECT_EQ(times[i], i * 200);
}

TEST(UnixPing, LeavesOutALastLineWhereverItIsCut) {
  const std::string last = reply(12, 123);
  for (std::size_t size = 0; size < last.size() - 1; ++size)
    EXPECT_EQ(story(reply(11, 20) + last.substr(0, size)), "20") << size;
  EXPECT_EQ(story(reply(11, 20) + last.substr(0, last.size() - 1)), "20 123");
}

TEST(UnixPing, FindsAHeaderThatRunsOnFromAnUnendedLine) {
  const std::string first = reply(1, 20) + "64 bytes from 192.0.2.1: icmp_seq=2 ttl=57 time=12";
  const std::string second = linux_header + reply(2, 30);
  EXPECT_EQ(story(first + second), "20 | - 30");
  EXPECT_EQ(story(first + "3 ms" + second), "20 123 | - 30");
}

TEST(UnixPing, JoinsALoopOfSinglePings) {
  const std::string answered = linux_header + reply(1, 20) + summary(1, 1, 0);
  EXPECT_EQ(story(answered + linux_header + summary(1, 0, 0) +
                  "ping: connect: Network is unreachable\n" + answered),
            "20 - - 20");
  const auto bare = read_log(reply(1, 20) + reply(1, 21) + reply(1, 22), {});
  EXPECT_EQ(story(bare), "20 21 22");
  EXPECT_FALSE(bare.records_loss);
}

TEST(UnixPing, SaysWhyALogHasNoRoundTrips) {
  EXPECT_THAT(refusal(linux_header + summary(9, 9, 8000)), HasSubstr("without -q"));
  EXPECT_THAT(refusal(linux_header + "16 bytes from 192.0.2.1: icmp_seq=1 ttl=64\n"),
              HasSubstr("-s 16"));
  EXPECT_EQ(story(linux_header + summary(2, 0, 1000)), "- -");
}

TEST(UnixPing, KeepsHostsApartInTurnOrAtOnce) {
  const std::string header = "PING b.example (192.0.2.2) 56(84) bytes of data.\n";
  const std::string other = "64 bytes from 192.0.2.2: icmp_seq=1 ttl=57 time=90 ms\n";
  const std::vector<std::string> texts{
      linux_header + reply(1, 20) + summary(2, 1, 0) + header + other,
      linux_header + header + reply(1, 20) + other + summary(2, 1, 0),
      linux_header + reply(1, 20) + summary(2, 1, 0) + other};
  for (const std::string& text : texts) {
    EXPECT_THAT(refusal(text),
                HasSubstr("--target with one of them: 192.0.2.1 (a.example) or 192.0.2.2"));
    EXPECT_EQ(story(text, {.target = "A.example"}), "20 -");
    EXPECT_EQ(story(text, {.target = "192.0.2.2"}), "90");
  }
  EXPECT_EQ(story("PING 192.0.2.255 (192.0.2.255) 56(84) bytes of data.\n" + other + reply(2, 20)),
            "90 20");
}

TEST(ProbeSize, IsRemarkedOnWhereProbesWereFragmented) {
  for (const char* text : {"3008 bytes from 192.0.2.1: icmp_seq=1 ttl=60 time=20.1 ms\n",
                           "Reply from 192.0.2.1: bytes=3000 time=20ms TTL=60\n"})
    EXPECT_THAT(read_log(text, {}).remarks, Contains(HasSubstr("fragments"))) << text;
  EXPECT_THAT(read_log(reply(1, 20), {}).remarks, testing::Not(Contains(HasSubstr("fragments"))));
}

}  // namespace squall::sim::log_test
