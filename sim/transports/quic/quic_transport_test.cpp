#include "squall/sim/transports/quic/quic_transport.hpp"

#include <gmock/gmock.h>

#include "squall/core/exchange_test.hpp"
#include "squall/sim/transports/quic/quic_wire.hpp"

namespace squall::sim::quic {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Datagrams = std::vector<Party::Sent>;

/// Two ends, between which datagrams take 50 ms.
struct Story {
  static constexpr Route route{{1, 1}, {2, 2}};

  explicit Story(const Options& options = {})
      : client_end(options, {Role::client, route}),
        server_end(options, {Role::server, route.reversed()}) {}

  /// Returns the answers.
  Datagrams carry(const Datagrams& datagrams, Party& to) {
    now += 50ms;
    to.take(datagrams);
    return to.tick();
  }
  /// Until the handshake, the MTU's discovery and all ACKs are over.
  void settle() {
    Datagrams upward = client.tick();
    for (int round = 0; round < 20; ++round) upward = carry(carry(upward, server), client);
  }
  Datagrams ring(Party& party) {
    now = party.transport.next_alarm();
    party.transport.on_alarm(now, party.out);
    return party.output();
  }

  Time now{};
  QuicTransport client_end;
  QuicTransport server_end;
  Party client{client_end, now};
  Party server{server_end, now};
};

std::size_t bytes_in(const Datagrams& datagrams) {
  std::size_t bytes = 0;
  for (const Party::Sent& each : datagrams) bytes += each.bytes.size();
  return bytes;
}

TEST(QuicTransport, AMessageWaitsOneRoundTripForTheHandshake) {
  Story story;
  const Datagrams hello = story.client.tick();
  ASSERT_EQ(hello.size(), 1);
  EXPECT_EQ(hello[0].bytes.size(), 1200);
  EXPECT_EQ(story.client.say("early"), SendResult::accepted);
  EXPECT_THAT(story.client.output(), IsEmpty());

  const Datagrams flight = story.carry(hello, story.server);
  EXPECT_GT(bytes_in(flight), Options().certificate_size);
  story.carry(story.carry(flight, story.client), story.server);
  // Before 1.0, pacing holds the client's last flight a little behind its padded ACK.
  if (story.client_end.next_alarm() < 110ms) {
    const Datagrams finished = story.ring(story.client);
    story.now = 110ms;
    story.carry(finished, story.server);
  }
  EXPECT_THAT(story.server.heard, ElementsAre("early"));
}

TEST(QuicTransport, AServerSendsAStrangerAtMostThreeTimesWhatItGot) {
  Story story({.certificate_size = 9000});
  EXPECT_EQ(bytes_in(story.carry(story.client.tick(), story.server)), 3 * 1200);
}

TEST(QuicTransport, APacketHasItsTrueSize) {
  Story story;
  story.settle();
  story.client.say(std::string(40, 'a'));
  const Datagrams sent = story.client.output();
  ASSERT_EQ(sent.size(), 1);
  // Flags, ID and number; type, stream and length; our own length; the tag.
  EXPECT_EQ(sent[0].bytes.size(), (1 + 8 + 1) + 3 + 1 + 40 + 16);
  EXPECT_THAT(describe_quic(sent[0].bytes), HasSubstr(R"("channel":1,"offset":0,"len":41})"));
}

TEST(QuicTransport, NoDamagedOrShortenedDatagramDoesHarm) {
  Story story;
  const auto spoil = [&](const Party::Sent& sound) {
    for (std::size_t bit = 0; bit < 8 * std::min<std::size_t>(sound.bytes.size(), 80); ++bit) {
      Datagrams spoilt{sound, sound};
      spoilt[0].bytes[bit / 8] ^= static_cast<std::uint8_t>(1U << bit % 8);
      spoilt[1].bytes.resize(bit / 8);
      story.server.take(spoilt);
      EXPECT_THAT(describe_quic(spoilt[0].bytes), testing::EndsWith("]"));
    }
    EXPECT_THAT(story.server.output(), IsEmpty());
  };
  spoil(story.client.tick().at(0));
  EXPECT_THAT(story.server.notices, IsEmpty());

  story.settle();
  story.client.say("whole");
  const Datagrams sent = story.client.output();
  spoil(sent.at(0));
  EXPECT_THAT(story.server.heard, IsEmpty());
  story.carry(sent, story.server);
  EXPECT_THAT(story.server.heard, ElementsAre("whole"));
}

TEST(QuicTransport, ALoneAckWaitsExactlyItsDelay) {
  // ngtcp2 also keeps it within an eighth of the round trip.
  Story story({.max_ack_delay = 7ms});
  story.settle();
  const auto answers = [&] {
    story.client.say("again");
    return story.carry(story.client.output(), story.server);
  };
  // Before 1.0, the first is acknowledged at once, as it follows a packet that asked for no ACK.
  ASSERT_TRUE(answers().empty() || answers().empty());
  const Time arrived = story.now;
  EXPECT_EQ(story.ring(story.server).size(), 1);
  EXPECT_EQ(story.now - arrived, 7ms);
}

TEST(QuicTransport, AnIdleEndWakesOnlyToTimeOut) {
  Story story;
  story.settle();
  EXPECT_GT(story.client_end.next_wake(), 30s);
  EXPECT_THAT(story.ring(story.client), IsEmpty());
  EXPECT_THAT(story.client.notices, ElementsAre(Notice::Kind::opened, Notice::Kind::timed_out));
  EXPECT_EQ(story.client_end.next_wake(), never);
}

TEST(QuicTransport, AnAlarmThatIsLongOverdueMovesOn) {
  Story story({.idle_timeout = 0s});
  story.settle();
  story.client.say("lost");
  story.client.output();
  story.now += 1h;
  story.client_end.on_alarm(story.now, story.client.out);
  EXPECT_EQ(story.client.output().at(0).resend, Resend::probe);
  EXPECT_GT(story.client_end.next_alarm(), story.now);
}

TEST(QuicTransport, UnflushedMessagesShareTheNextTicksPacket) {
  Story story({.flush_on_send = false});
  story.settle();
  story.client.say("one");
  story.client.say("two");
  EXPECT_THAT(story.client.output(), IsEmpty());
  const Datagrams sent = story.client.tick();
  EXPECT_EQ(sent.size(), 1);
  story.carry(sent, story.server);
  EXPECT_THAT(story.server.heard, ElementsAre("one", "two"));
}

TEST(QuicTransport, ANewSessionReplacesTheOldAndAnOldHelloDoesNot) {
  Story story;
  const Datagrams old_hello = story.client.tick();
  story.carry(old_hello, story.server);
  story.client_end.command(story.now, {.kind = Command::Kind::reconnect}, story.client.out);
  story.client.output();
  story.settle();
  story.carry(old_hello, story.server);
  story.client.say("second");
  story.carry(story.client.output(), story.server);
  EXPECT_THAT(story.server.heard, ElementsAre("second"));
  EXPECT_THAT(story.server.notices,
              ElementsAre(Notice::Kind::opened, Notice::Kind::closed, Notice::Kind::opened));
}

}  // namespace
}  // namespace squall::sim::quic
