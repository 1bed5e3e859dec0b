#include <algorithm>
#include <random>

#include "squall/sim/fit/logs/read_log_test.hpp"

namespace squall::sim::log_test {
namespace {

/// Each takes 20 ms.
std::string replies(std::initializer_list<std::int64_t> numbers) {
  std::string text;
  for (const std::int64_t number : numbers) text += reply(number, 20);
  return text;
}

std::vector<std::size_t> run_sizes(const std::string& text) {
  std::vector<std::size_t> sizes;
  for (const auto& run : read_log(text, {}).runs) sizes.push_back(run.size());
  return sizes;
}

}  // namespace

TEST(NumberedProbes, KeepTheFirstOfDuplicatesMarkedOrNot) {
  const auto log =
      read_log(reply(1, 20) + "64 bytes from 192.0.2.1: icmp_seq=1 ttl=57 time=30 ms (DUP!)\n" +
                   reply(2, 21) + reply(2, 31) + reply(3, 22) + reply(1, 50) + reply(4, 23),
               {});
  EXPECT_EQ(story(log), "20 21 22 23");
  EXPECT_EQ(log.duplicates, 3);
}

TEST(NumberedProbes, PutOvertakenRepliesInTheirPlaces) {
  const auto log = read_log(
      reply(8, 20) + reply(7, 1300) + reply(11, 21) + reply(9, 2500) + reply(10, 1500), {});
  EXPECT_EQ(story(log), "1300 20 2500 1500 21");
  EXPECT_EQ(log.out_of_order, 3);
}

TEST(NumberedProbes, WrapWithLossAndReordering) {
  EXPECT_EQ(story(replies({65533, 0}) + reply(65535, 1500) + replies({2})), "20 - 1500 20 - 20");
  EXPECT_THAT(run_sizes(replies({64000, 64001, 500, 501})), ElementsAre(2038));
}

TEST(NumberedProbes, StartAgainWithOrWithoutAHeader) {
  EXPECT_EQ(story(replies({1, 2}) + linux_header + replies({2})), "20 20 | - 20");
  EXPECT_THAT(run_sizes(replies({1, 2, 3, 1, 2, 3, 4, 1, 3})), ElementsAre(3, 4, 3));
  EXPECT_THAT(run_sizes(replies({39999, 40000, 1, 2})), ElementsAre(2, 2));
  EXPECT_THAT(run_sizes(replies({200, 201, 1})), ElementsAre(2, 1));
  EXPECT_THAT(
      run_sizes(stamped_reply(0, 1, 20) + stamped_reply(1, 2, 20) + stamped_reply(4, 1, 20)),
      ElementsAre(2, 1));
}

TEST(NumberedProbes, TellAnOutageFromARestartByTheClock) {
  const std::string start = stamped_reply(0, 39999, 20) + stamped_reply(0.01, 40000, 20);
  EXPECT_THAT(run_sizes(start + stamped_reply(255.38, 1, 20)), ElementsAre(25539));
  EXPECT_THAT(run_sizes(start + stamped_reply(3, 1, 20)), ElementsAre(2, 1));
  EXPECT_THAT(run_sizes(start + stamped_reply(3600, 40001, 20)), ElementsAre(2, 1));
}

TEST(NumberedProbes, FindLossAtBothEndsInTheSummary) {
  EXPECT_EQ(story(replies({3, 4}) + summary(6, 2, 5000)), "- - 20 20 - -");
  const auto excerpt = read_log(replies({3, 4}) + summary(6, 6, 5000), {});
  EXPECT_EQ(story(excerpt), "20 20");
  EXPECT_THAT(excerpt.remarks, Contains(HasSubstr("4 answers")));
}

TEST(NumberedProbes, DoNotBelieveWildNumbers) {
  EXPECT_EQ(story(replies({1, 4'000'000'000, 2})), "20 20");
  EXPECT_EQ(story(replies({1, 2, 4'000'000'000})), "20 20 | 20");
  EXPECT_THAT(refusal(replies({1}) + summary(900'000'000, 1, 5)), HasSubstr("limit"));
}

TEST(NumberedProbes, GiveBackWhatALongStormyPingSent) {
  constexpr std::int64_t count = 70'000;
  std::mt19937 draws(1);
  std::vector<Duration> truth;
  std::vector<std::pair<std::int64_t, std::int64_t>> arrivals;  // Milliseconds, and probe.
  for (std::int64_t i = 0; i < count; ++i) {
    const auto milliseconds = static_cast<std::int64_t>(20 + draws() % (i % 1000 < 50 ? 900 : 30));
    const bool is_lost = draws() % 20 == 0 || (i > 65'400 && i < 65'700);
    truth.push_back(is_lost ? never : milliseconds * 1ms);
    if (is_lost) continue;
    arrivals.emplace_back(i * 10 + milliseconds, i);
    if (draws() % 50 == 0) arrivals.emplace_back(i * 10 + milliseconds + 3, i);
  }
  std::ranges::sort(arrivals);
  for (const bool is_stamped : {false, true}) {
    std::string text = linux_header;
    for (const auto& [time, i] : arrivals) {
      const auto taken = static_cast<double>(time - i * 10);
      text += is_stamped ? stamped_reply(static_cast<double>(i) / 100, (i + 1) % 65536, taken)
                         : reply((i + 1) % 65536, taken);
    }
    const auto answered = count - std::ranges::count(truth, never);
    const auto log = read_log(text + summary(count, answered, (count - 1) * 10), {});
    ASSERT_EQ(log.runs.size(), 1) << is_stamped;
    EXPECT_TRUE(std::ranges::equal(log.runs[0], truth, {}, &Probe::round_trip));
    EXPECT_EQ(log.duplicates, std::ssize(arrivals) - answered);
    EXPECT_EQ(send_times(log).back(), (count - 1) * 10);
  }
}

}  // namespace squall::sim::log_test
