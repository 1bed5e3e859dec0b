#include "squall/core/mercury/story_test.hpp"

namespace squall::mercury::story {
namespace {

ChannelOptions original(ChannelOptions options = ChannelOptions::external(), Seq first = {}) {
  options.behave_as(Quirks::original());
  options.first_sequence = first;
  return options;
}

std::uint64_t times_met(const End& end, Trap trap) {
  return end.interface.statistics().mishaps.traps_met.at(static_cast<std::size_t>(trap));
}

/// Loses a packet, and then has it ride on the last packet of an unreliable bundle of two.
Datagrams split_a_bundle(Pair& pair) {
  pair.client.send("lost");
  pair.deliver_and_ack(pair.client.send("shows the hole"));
  pair.client.say(std::string(1500, 'u'), Reliability::unreliable);
  return pair.client.flush_all();
}

struct OriginalMercury : testing::Test, Pair {
  OriginalMercury() : Pair(original()) {}
};

TEST_F(OriginalMercury, Trap1AcknowledgesWhatIsOverTwiceItsBufferAhead) {
  const Datagram sent = client.send("a");
  const auto take = [&](std::uint32_t number) {
    server.take(forged(sent, [&](Packet& packet) { packet.number = Seq(number); }));
  };
  take(513);
  EXPECT_EQ(server.count(Outcome::out_of_window), 1);
  EXPECT_THAT(server.flush().single_acks(), ElementsAre(513));
  for (const std::uint32_t number : {512U, 1024U, 1280U, 1281U}) take(number);
  EXPECT_EQ(server.count(Outcome::buffered), 3);
  EXPECT_EQ(times_met(server, Trap::acks_out_of_window), 2);
}

TEST_F(OriginalMercury, Trap2ForgetsACriticalThatIsNotLast) {
  client.say("save", Reliability::critical);
  client.send("chat");
  EXPECT_FALSE(client.channel().criticals_outstanding());
  client.say("chat");
  client.send("save", Reliability::critical);
  EXPECT_TRUE(client.channel().criticals_outstanding());
  EXPECT_EQ(times_met(client, Trap::last_message_decides), 1);
}

TEST_F(OriginalMercury, Trap3ClearsTheMarkOnItsOwnAckOrItsPiggyback) {
  client.send("lost");
  deliver_and_ack(client.send("save", Reliability::critical));
  EXPECT_FALSE(client.channel().criticals_outstanding());

  Pair other(original());
  other.client.send("lost", Reliability::critical);
  other.deliver_and_ack(other.client.send("shows the hole"));
  EXPECT_TRUE(other.client.channel().criticals_outstanding());
  other.client.flush();
  EXPECT_FALSE(other.client.channel().criticals_outstanding());
  EXPECT_EQ(times_met(other.client, Trap::mark_clears_early), 1);
}

TEST_F(OriginalMercury, Trap4AcknowledgesAllAfterABundleAcrossTheWrapAndDeliversNothing) {
  Pair pair(original(ChannelOptions::external(), Seq(Seq::mask)));
  pair.client.say(std::string(3000, 'a'));
  pair.server.take(pair.client.flush_all());
  for (int i = 0; i < 100; ++i) pair.deliver_and_ack(pair.client.send("b"));
  EXPECT_FALSE(pair.client.channel().has_unacknowledged());
  EXPECT_THAT(pair.server.heard(), IsEmpty());
  EXPECT_EQ(pair.server.interface.statistics().mishaps.blocked_packets, 100);
}

TEST_F(OriginalMercury, TheMendedReceiverTakesItsBundleAcrossTheWrap) {
  auto mended = ChannelOptions::external();
  mended.first_sequence = Seq(Seq::mask);
  Pair pair(original(mended, mended.first_sequence), mended);
  pair.client.say(std::string(3000, 'a'));
  pair.server.take(pair.client.flush_all());
  EXPECT_THAT(pair.server.heard(), ElementsAre(std::string(3000, 'a')));
}

TEST_F(OriginalMercury, Trap5LosesTheBundleButEitherReceiverTakesItsPiggybackAndCarriesOn) {
  for (const Quirks receiver : {Quirks::original(), Quirks()}) {
    const ChannelOptions sender = original(ChannelOptions::external(), Seq(100));
    Pair pair(sender, with(sender, [&](auto& options) { options.behave_as(receiver); }));
    const Datagrams split = split_a_bundle(pair);
    EXPECT_FALSE(decode(split.at(1).bytes, Checksum::required));
    pair.server.take(split);
    pair.deliver_and_ack(pair.client.send("next"));
    EXPECT_THAT(pair.server.heard(), ElementsAre("lost", "shows the hole", "next"));
    EXPECT_FALSE(pair.client.channel().has_unacknowledged());
    EXPECT_EQ(pair.server.interface.statistics().malformed_bundles, 1);
  }
}

TEST_F(OriginalMercury, Trap5BlocksOnlyTheOriginalIfTheCarriersNumberBeginsTheRange) {
  for (const Quirks receiver : {Quirks::original(), Quirks()}) {
    Pair pair(original(), with(original(), [&](auto& options) { options.behave_as(receiver); }));
    pair.client.send("takes number 1", Reliability::unreliable);
    pair.server.take(split_a_bundle(pair));
    pair.server.take(pair.client.send("next"));
    EXPECT_EQ(pair.server.heard().back(), receiver.is_original() ? "shows the hole" : "next");
  }
}

TEST_F(OriginalMercury, APatchedInTailProbeSplitsNoBundle) {
  Pair pair(with(original(), [](auto& options) { options.tail_probe = true; }));
  pair.client.send("lost");
  pair.now = 3s;
  pair.client.say(std::string(1500, 'u'), Reliability::unreliable);
  pair.server.take(pair.client.flush_all());
  EXPECT_EQ(pair.server.count(Outcome::buffered), 2);
}

TEST_F(OriginalMercury, Trap6RepeatsOnlyTheLatestUnreliablePacket) {
  const Datagrams sent{client.send("older", Reliability::unreliable),
                       client.send("latest", Reliability::unreliable)};
  server.take(sent);
  server.take(sent);
  EXPECT_THAT(server.heard(), ElementsAre("older", "latest", "latest"));
}

TEST_F(OriginalMercury, Trap7TakesAPacketWithoutTheChecksumFlag) {
  server.take(forged(client.send("sound"), [](Packet& packet) {
    packet.flags ^= flag::checksum;
    packet.body = bytes_of({"\2\3\0bad", 6});
  }));
  EXPECT_THAT(server.heard(), ElementsAre("bad"));
  EXPECT_EQ(times_met(server, Trap::checksum_is_optional), 1);
}

TEST_F(OriginalMercury, NeverProbes) {
  client.send("lost");
  EXPECT_EQ(client.interface.next_wake(), never);
}

TEST_F(OriginalMercury, GrowsPastItsWindowAndLetsOnePacketOutEachSecond) {
  std::size_t on_wire = 0;
  for (int i = 0; i < 2000; ++i) {
    ASSERT_TRUE(client.say("a"));
    on_wire += client.flush_all().size();
  }
  EXPECT_EQ(on_wire, 255);
  for (const std::uint32_t number : {255U, 256U}) {
    now += 1001ms;
    EXPECT_EQ(client.send("b").number(), number);
    client.say("c");
    EXPECT_THAT(client.flush_all(), IsEmpty());
  }
}

TEST_F(OriginalMercury, ResendsAPacketWithItsOldAcksEvenAfterAnOffload) {
  Pair pair(original(ChannelOptions::indexed()), 7);
  pair.client.take(pair.server.send("acknowledged by the lost packet"));
  pair.client.send("lost");
  pair.deliver_and_ack(pair.client.send("shows the hole"));
  pair.client.take(pair.server.send("later"));
  End& end = pair.client;
  ASSERT_TRUE(
      end.interface.restore(now, end.interface.offload(now, end.key, end.out), end.options));
  const Datagrams sent = end.flush_all();
  ASSERT_THAT(sent, SizeIs(2));
  EXPECT_EQ(sent[0].packet().cumulative_ack, Seq(1));
  EXPECT_EQ(sent[1].packet().cumulative_ack, Seq(2));
}

}  // namespace
}  // namespace squall::mercury::story
