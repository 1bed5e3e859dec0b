#include <gmock/gmock.h>

#include "squall/core/exchange_test.hpp"
#include "squall/core/redundancy/fec_filter.hpp"
#include "squall/core/redundancy/repeat_filter.hpp"
#include "squall/core/udp/udp_transport.hpp"

namespace squall::redundancy {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

/// Two ends of bare UDP, each behind the filter.
template <class Layer, class Options>
struct Guarded {
  static std::unique_ptr<Transport> bare() {
    return std::make_unique<udp::UdpTransport>(1000, Placement());
  }
  explicit Guarded(const Options& options) : near(bare(), options), far(bare(), options) {}

  std::vector<Party::Sent> say(std::initializer_list<const char*> texts) {
    for (const char* text : texts) sender.say(text);
    return sender.output();
  }
  std::vector<Party::Sent> alarm() {
    now = near.next_alarm();
    near.on_alarm(now, sender.out);
    return sender.output();
  }
  /// What these make the far end hand up.
  std::vector<std::string> hear(const std::vector<Party::Sent>& datagrams) {
    receiver.take(datagrams);
    receiver.output();
    return std::exchange(receiver.heard, {});
  }
  [[nodiscard]] std::uint64_t recovered() const { return far.counters().back().value; }

  Time now{};
  Layer near;
  Layer far;
  Party sender{near, now};
  Party receiver{far, now};
};
using Repeated = Guarded<RepeatFilter, RepeatOptions>;
using WithParity = Guarded<FecFilter, FecOptions>;

Party::Sent with_a_flipped_bit(Party::Sent sent, std::size_t bit) {
  sent.bytes.at(bit / 8) ^= static_cast<std::uint8_t>(1U << bit % 8);
  return sent;
}

TEST(RepeatFilter, SpacesItsCopiesAndHandsInTheFirstToArrive) {
  Repeated ends({.copies = 3, .spacing = 4ms});
  const auto original = ends.say({"a"});
  const auto second = ends.alarm();
  EXPECT_EQ(ends.now, 4ms);
  const auto third = ends.alarm();
  EXPECT_EQ(ends.now, 8ms);
  EXPECT_EQ(ends.near.next_wake(), never);

  EXPECT_THAT(ends.hear(second), ElementsAre("a"));
  EXPECT_THAT(ends.hear(third), IsEmpty());
  EXPECT_THAT(ends.hear(original), IsEmpty());
  EXPECT_THAT(ends.hear(ends.say({"a"})), ElementsAre("a"));
  EXPECT_EQ(ends.recovered(), 1);
}

TEST(RepeatFilter, ATickServesAHostWithNoAlarms) {
  Repeated ends({});
  ends.say({"a"});
  ends.now = 10ms;
  EXPECT_THAT(ends.hear(ends.sender.tick()), ElementsAre("a"));
}

TEST(RepeatFilter, NeitherDamageNorARestartHidesADatagram) {
  Repeated ends({.spacing = 0ms});
  const auto sent = ends.say({"b"});
  ASSERT_THAT(sent, SizeIs(2));
  EXPECT_THAT(ends.hear({with_a_flipped_bit(sent[0], 16), sent[1]}), ElementsAre("c", "b"));
  EXPECT_THAT(ends.hear(Repeated({}).say({"again"})), ElementsAre("again"));
}

TEST(FecFilter, SendsDataAtOnceAndRebuildsWhatAFullGroupLost) {
  WithParity ends({.data = 3, .parity = 2});
  const auto first = ends.say({"one", ""});
  ASSERT_THAT(first, SizeIs(2));
  const auto rest = ends.say({"the longest"});
  ASSERT_THAT(rest, SizeIs(3));
  EXPECT_EQ(rest[1].bytes.size(), 11 + FecFilter::overhead);
  EXPECT_EQ(ends.near.next_wake(), never);

  EXPECT_THAT(ends.hear({first[0], rest[2]}), ElementsAre("one"));
  EXPECT_THAT(ends.hear({rest[1]}), ElementsAre("", "the longest"));
  EXPECT_THAT(ends.hear({first[1], rest[0], rest[1]}), IsEmpty());
  EXPECT_EQ(ends.recovered(), 2);
}

TEST(FecFilter, ClosesAGroupShortWhenItsWaitRunsOut) {
  WithParity ends({.data = 4, .parity = 1, .wait = 30ms});
  const auto first = ends.say({"a"});
  ends.now = 20ms;
  ends.say({"b"});
  const auto parity = ends.alarm();
  EXPECT_EQ(ends.now, 30ms);
  EXPECT_THAT(ends.hear({first.at(0), parity.at(0)}), ElementsAre("a", "b"));
}

TEST(FecFilter, NeverRebuildsADatagramThatWasNotSent) {
  const auto sent = WithParity({.data = 3, .parity = 1}).say({"left", "lost", "right"});
  for (const std::size_t damaged : {0U, 2U, 3U}) {
    for (std::size_t bit = 0; bit < 8 * sent[damaged].bytes.size(); ++bit) {
      auto arriving = sent;
      arriving[damaged] = with_a_flipped_bit(sent[damaged], bit);
      WithParity ends({.data = 3, .parity = 1});
      ends.hear({arriving[0], arriving[2]});
      EXPECT_THAT(ends.hear({arriving[3]}), testing::Each(testing::AnyOf("lost", "right")));
    }
  }
}

TEST(FecFilter, CarriesOnPastTheWrapOfItsNumbersAndARestart) {
  WithParity ends({.data = 1, .parity = 1});
  for (int group = 0; group < 65'540; ++group) ends.hear({ends.say({"x"}).at(1)});
  EXPECT_EQ(ends.recovered(), 65'540);
  EXPECT_THAT(ends.hear(WithParity({.data = 1, .parity = 1}).say({"y"})), ElementsAre("y"));
}

template <class Ends>
void expect_bounded_by_its_budget(Ends& ends, std::size_t budget) {
  Party::Sent forged{{}, Buffer(900), Resend::no};
  for (std::uint32_t i = 0; i < 5000; ++i) {
    forged.route.from.host = i / 7;
    store_le(forged.bytes.data(), static_cast<std::uint16_t>(i * 41));
    ends.hear({forged});
    ASSERT_LE(ends.far.memory_held(), budget);
  }
  EXPECT_GT(ends.far.memory_held(), budget / 2);
  EXPECT_THAT(ends.hear(ends.say({"still heard"})), ElementsAre("still heard"));
}

TEST(Redundancy, StrangersCannotMakeAFilterHoldMoreThanItsBudget) {
  constexpr std::size_t budget = 100'000;
  Repeated repeated({.memory = budget});
  expect_bounded_by_its_budget(repeated, budget);
  WithParity with_parity({.memory = budget});
  expect_bounded_by_its_budget(with_parity, budget);
}

}  // namespace
}  // namespace squall::redundancy
