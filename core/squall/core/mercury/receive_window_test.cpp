#include "squall/core/mercury/story_test.hpp"

namespace squall::mercury::story {
namespace {

struct MercuryAcks : testing::Test, Pair {};

TEST_F(MercuryAcks, PacketsInOrderGetOneCumulativeAck) {
  server.take({client.send("a"), client.send("b"), client.send("c")});
  const Datagram ack = server.flush();
  EXPECT_EQ(ack.packet().cumulative_ack, Seq(3));
  EXPECT_THAT(ack.single_acks(), IsEmpty());
  client.take(ack);
  EXPECT_FALSE(client.channel().has_unacknowledged());
  EXPECT_THAT(client.flush_all(), IsEmpty()) << "an ACK-only packet is never acknowledged";
}

TEST_F(MercuryAcks, PacketsBeyondAGapGetSingleAcks) {
  const Datagrams sent{client.send("a"), client.send("b"), client.send("c"), client.send("d")};
  server.take({sent[0], sent[2], sent[3]});
  const Datagram ack = server.flush();
  EXPECT_EQ(ack.packet().cumulative_ack, Seq(1));
  EXPECT_THAT(ack.single_acks(), ElementsAre(2, 3));
}

TEST_F(MercuryAcks, ALostAckIsMadeGoodByTheNext) {
  server.take(client.send("a"));
  server.flush();
  deliver_and_ack(client.send("b"));
  EXPECT_FALSE(client.channel().has_unacknowledged());
  EXPECT_THAT(client.flush_all(), IsEmpty());
}

TEST_F(MercuryAcks, ADelayedAckGivesOneRttSampleAndItsRepeatNone) {
  server.take(client.send("a"));
  const Datagram ack = server.flush();
  now = 2s;
  client.take(ack);
  EXPECT_EQ(client.channel().window().rtt(), 1100ms);
  now = 9s;
  client.take(ack);
  EXPECT_EQ(client.channel().window().rtt(), 1100ms);
}

TEST_F(MercuryAcks, AcksThatDoNotFitWaitForTheNextPacket) {
  Pair small(with(ChannelOptions::external(), [](auto& options) { options.mtu = 48; }));
  small.client.send("lost");
  for (int i = 0; i < 10; ++i) small.server.take(small.client.send("x"));
  EXPECT_THAT(small.server.flush().single_acks(), ElementsAre(1, 2, 3, 4, 5, 6, 7, 8));
  EXPECT_THAT(small.server.flush().single_acks(), ElementsAre(9, 10));
}

TEST_F(MercuryAcks, APacketHoldsAtMost255) {
  Pair wide(ChannelOptions::internal());
  wide.client.send("lost");
  for (int i = 0; i < 300; ++i) wide.server.take(wide.client.send("x"));
  EXPECT_THAT(wide.server.flush().single_acks(), SizeIs(255));
  EXPECT_THAT(wide.server.flush().single_acks(), SizeIs(45));
}

TEST_F(MercuryAcks, ARegularEndWaitsForItsIntervalOrForPushAcks) {
  Pair pushing(with(ChannelOptions::external(), [](auto& options) {
    options.push_acks = 2;
    options.send_interval = 50ms;
  }));
  pushing.now = 1ms;
  pushing.server.take(pushing.client.send("a"));
  EXPECT_THAT(pushing.server.output(), IsEmpty());
  EXPECT_EQ(pushing.server.interface.next_wake(), 50ms);
  pushing.server.take(pushing.client.send("b"));
  EXPECT_THAT(pushing.server.output(), SizeIs(1));
}

TEST_F(MercuryAcks, AnIrregularEndSendsAndAcknowledgesAtOnce) {
  Pair eager(with(ChannelOptions::external(),
                  [](auto& options) { options.local_regular = options.remote_regular = false; }));
  eager.client.say("a");
  eager.server.take(eager.client.output());
  eager.client.take(eager.server.output());
  EXPECT_THAT(eager.server.heard(), ElementsAre("a"));
  EXPECT_FALSE(eager.client.channel().has_unacknowledged());
}

TEST_F(MercuryAcks, ACumulativeAckForAPacketNeverSentIsCorrupt) {
  server.take(client.send("a"));
  client.take(forged(server.flush(), [](Packet& packet) { packet.cumulative_ack = Seq(2); }));
  EXPECT_EQ(client.count(Outcome::corrupt), 1);
  EXPECT_TRUE(client.channel().has_unacknowledged());
}

TEST_F(MercuryAcks, ASingleAckForAPacketNeverSentIsIgnored) {
  server.take(client.send("a"));
  const Buffer unsent{9, 0, 0, 0};
  client.take(forged(server.send("b"), [&](Packet& packet) {
    packet.flags |= flag::acks;
    packet.acks = unsent;
  }));
  EXPECT_THAT(client.heard(), ElementsAre("b"));
  EXPECT_FALSE(client.channel().has_unacknowledged());
}

TEST_F(MercuryAcks, UnreliableNumbersStartAtOne) {
  EXPECT_EQ(client.send("a", Reliability::unreliable).number(), 1);
}

TEST_F(MercuryAcks, AnIrregularEndAnswersADuplicatePiggybackWithADatagramOfItsOwn) {
  Pair pair(with(ChannelOptions::external(),
                 [](auto& options) { options.local_regular = options.remote_regular = false; }));
  pair.client.say("its ACK is lost");
  pair.server.take(pair.client.output());
  pair.server.output();
  pair.now = 3s;
  pair.server.take(pair.client.tick());
  EXPECT_THAT(pair.server.output(), SizeIs(2));
}

struct MercuryReceiving : testing::Test, Pair {};

TEST_F(MercuryReceiving, AnEarlyPacketWaitsWithItsUnreliableMessages) {
  const Datagram first = client.send("a");
  client.say("position", Reliability::unreliable);
  server.take(client.send("b"));
  EXPECT_THAT(server.heard(), IsEmpty());
  EXPECT_EQ(server.count(Outcome::buffered), 1);
  server.take(first);
  EXPECT_THAT(server.heard(), ElementsAre("a", "position", "b"));
}

TEST_F(MercuryReceiving, ADuplicateIsAcknowledgedAgainButNotDelivered) {
  const Datagrams sent{client.send("a"), client.send("b"), client.send("c")};
  server.take({sent[0], sent[2]});
  server.flush();
  server.take({sent[0], sent[2]});
  EXPECT_EQ(server.count(Outcome::duplicate), 2);
  EXPECT_THAT(server.flush().single_acks(), ElementsAre(2));
  server.take(sent[1]);
  EXPECT_THAT(server.heard(), ElementsAre("a", "b", "c"));
}

TEST_F(MercuryReceiving, Trap1APacketOutOfWindowIsNotAcknowledged) {
  Pair uneven(ChannelOptions::internal(), with(ChannelOptions::internal(), [](auto& options) {
                options.window = options.max_overflow = 1;
              }));
  const Datagrams sent{uneven.client.send("a"), uneven.client.send("b"), uneven.client.send("c")};
  uneven.server.take({sent[1], sent[2]});
  EXPECT_EQ(uneven.server.count(Outcome::buffered), 1);
  EXPECT_EQ(uneven.server.count(Outcome::out_of_window), 1);
  EXPECT_THAT(uneven.server.flush().single_acks(), ElementsAre(1));
}

TEST_F(MercuryReceiving, EveryFlippedBitIsCaught) {
  const Datagram sent = client.send("hello");
  for (std::size_t bit = 0; bit < 8 * sent.bytes.size(); ++bit) {
    Datagram damaged = sent;
    damaged.bytes[bit / 8] ^= static_cast<std::uint8_t>(1U << (bit % 8));
    server.take(damaged);
  }
  EXPECT_EQ(server.count(Outcome::corrupt), 8 * sent.bytes.size());
  EXPECT_THAT(server.heard(), IsEmpty());
}

TEST_F(MercuryReceiving, Trap7APacketWithoutTheChecksumFlagIsCorrupt) {
  server.take(forged(client.send("a"), [](Packet& packet) { packet.flags ^= flag::checksum; }));
  EXPECT_EQ(server.count(Outcome::corrupt), 1);
}

TEST_F(MercuryReceiving, APacketFromTheWrongSourceIsDropped) {
  Pair indexed(ChannelOptions::indexed(), 7);
  Datagram sent = indexed.client.send("a");
  sent.route.from.port = 999;
  indexed.server.take(sent);
  EXPECT_EQ(indexed.server.count(Outcome::corrupt), 1);
  EXPECT_THAT(indexed.server.flush_all(), IsEmpty());
}

TEST_F(MercuryReceiving, Trap6AnUnreliablePacketIsDeliveredOnlyIfNewer) {
  client.send("lost, and reliable");
  const Datagrams sent{client.send("old", Reliability::unreliable),
                       client.send("new", Reliability::unreliable)};
  server.take({sent[1], sent[1], sent[0]});
  EXPECT_THAT(server.heard(), ElementsAre("new"));
  EXPECT_THAT(server.flush_all(), IsEmpty());
}

TEST_F(MercuryReceiving, AnIncompleteUnreliableBundleIsGivenUp) {
  client.say(std::string(4000, 'a'), Reliability::unreliable);
  const Datagrams first = client.flush_all();
  ASSERT_THAT(first, SizeIs(3));
  client.say(std::string(2000, 'b'), Reliability::unreliable);
  server.take({first[0], first[2]});
  server.take(client.flush_all());
  EXPECT_THAT(server.heard(), ElementsAre(std::string(2000, 'b')));
}

TEST_F(MercuryReceiving, Trap4ABundleMayStraddleTheWrap) {
  Pair wrapping(with(ChannelOptions::external(),
                     [](auto& options) { options.first_sequence = Seq(Seq::mask); }));
  wrapping.client.say(std::string(4000, 'a'));
  const Datagrams sent = wrapping.client.flush_all();
  ASSERT_THAT(sent, SizeIs(3));
  EXPECT_EQ(sent[1].number(), 0);
  wrapping.server.take({sent[2], sent[1]});
  wrapping.deliver_and_ack(sent[0]);
  EXPECT_THAT(wrapping.server.heard(), ElementsAre(std::string(4000, 'a')));
  EXPECT_FALSE(wrapping.client.channel().has_unacknowledged());
}

}  // namespace
}  // namespace squall::mercury::story
