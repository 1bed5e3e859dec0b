#include "squall/core/tcp/tcp_transport.hpp"

#include <gmock/gmock.h>

#include "squall/core/exchange_test.hpp"

namespace squall::tcp {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

struct TcpPair {
  static constexpr Route route{{1, 1}, {2, 2}};
  explicit TcpPair(const Options& options = {})
      : near(options, {Role::client, route}), far(options, {Role::server, route.reversed()}) {
    client.say("warm");
    round_trip(client.output());
  }
  void round_trip(const std::vector<Party::Sent>& segments) {
    now += 20ms;
    server.take(segments);
    now += 20ms;
    client.take(server.output());
  }
  /// How long the client stays silent.
  Duration wait_for_resend() {
    const Time start = now;
    for (resent.clear(); resent.empty(); resent = client.tick())
      now = round_up(near.next_wake(), jiffy);
    return now - start;
  }

  Time now{};
  TcpTransport near;
  TcpTransport far;
  Party client{near, now};
  Party server{far, now};
  std::vector<Party::Sent> resent;
};

struct Tcp : testing::Test, TcpPair {};

TEST_F(Tcp, TheTimeoutHasAFloorAndBacksOff) {
  client.say("lost");
  client.output();
  EXPECT_EQ(wait_for_resend(), 240ms);
  EXPECT_EQ(resent.at(0).resend, Resend::probe);
  // Past 250 ms, the timer wheel rounds up to a multiple of 32 ms.
  for (const Duration wait : {240ms, 504ms, 960ms}) EXPECT_EQ(wait_for_resend(), wait);
}

TEST_F(Tcp, ALossBlocksWhatFollowsUntilRackResendsIt) {
  client.say("a");
  client.output();
  client.say("b");
  round_trip(client.output());
  EXPECT_THAT(server.heard, ElementsAre("warm"));
  EXPECT_EQ(wait_for_resend(), 12ms) << "a quarter of the RTT, on the next jiffy";
  round_trip(resent);
  EXPECT_THAT(server.heard, ElementsAre("warm", "a", "b"));
}

TEST_F(Tcp, ATailLossOfSeveralSegmentsIsProbedAfterTwoRoundTrips) {
  client.say("a");
  client.say("b");
  client.output();
  EXPECT_EQ(wait_for_resend(), 84ms);
}

TEST_F(Tcp, NagleJoinsSmallWritesUntilTheAck) {
  TcpPair nagling({.nagle = true});
  for (const char* text : {"a", "b", "c"}) nagling.client.say(text);
  nagling.round_trip(nagling.client.output());
  nagling.round_trip(nagling.client.output());
  EXPECT_THAT(nagling.server.heard, ElementsAre("warm", "a", "bc"));
}

TEST_F(Tcp, AnAckIsDelayedOnceDataAnswersData) {
  server.say("answer");
  client.take(server.output());
  client.say("next");
  server.take(client.output());
  EXPECT_THAT(server.output(), IsEmpty());
  EXPECT_EQ(far.next_wake(), now + 40ms);
}

TEST_F(Tcp, SlowStartBeginsAtTenSegmentsAndDoubles) {
  client.say(std::string(100'000, 'x'));
  const auto first = client.output();
  EXPECT_THAT(first, SizeIs(10));
  round_trip(first);
  EXPECT_THAT(client.output(), SizeIs(20));
}

TEST_F(Tcp, ADamagedSegmentIsDiscarded) {
  client.say("a");
  auto sent = client.output();
  sent.at(0).bytes.back() ^= 1U;
  server.take(sent);
  EXPECT_THAT(server.output(), IsEmpty());
}

TEST(Cubic, CutsToSevenTenthsAndClimbsBackInKSeconds) {
  Cubic cubic;
  cubic.window = 1000;
  cubic.on_loss();
  EXPECT_EQ(cubic.window = cubic.threshold, 700);
  // RFC 9438: K is the cube root of 300 / 0.4, or 9.09 s.
  for (Time now = 0s; now < 9s; now += 100ms) cubic.grow(now, cubic.window, 100ms);
  EXPECT_NEAR(cubic.window, 1000, 10);
}

}  // namespace
}  // namespace squall::tcp
