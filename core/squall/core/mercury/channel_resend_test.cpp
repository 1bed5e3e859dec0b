#include "squall/core/mercury/story_test.hpp"

namespace squall::mercury::story {
namespace {

struct MercuryResends : testing::Test, Pair {
  /// The client's bundle is lost, and the ACK of a later packet shows it the hole.
  static void lose_bundle(Pair& pair) {
    pair.client.flush_all();
    pair.deliver_and_ack(pair.client.send("later"));
  }
};

TEST_F(MercuryResends, SendThreeDropTheSecondExpectAPiggyback) {
  const Datagrams sent{client.send("a"), client.send("b"), client.send("c")};
  server.take(sent[0]);
  deliver_and_ack(sent[2]);
  const Datagram carrier = client.send("d");
  EXPECT_EQ(carrier.number(), 3);
  EXPECT_THAT(carrier.piggybacks(), ElementsAre(1));
  deliver_and_ack(carrier);
  EXPECT_THAT(server.heard(), ElementsAre("a", "b", "c", "d"));
  EXPECT_FALSE(client.channel().has_unacknowledged());
}

TEST_F(MercuryResends, ExternalLeavesUnreliableMessagesOut) {
  client.say("position", Reliability::unreliable);
  client.say("event");
  lose_bundle(*this);
  server.take(client.flush());
  EXPECT_THAT(server.heard(), ElementsAre("event", "later"));
  EXPECT_EQ(client.interface.statistics().unreliable_bytes_stripped, 3 + 8);
}

TEST_F(MercuryResends, InternalResendsThePacketWhole) {
  Pair internal(ChannelOptions::internal());
  internal.client.say("position", Reliability::unreliable);
  lose_bundle(internal);
  const Datagram resent = internal.client.flush();
  EXPECT_EQ(resent.number(), 0);
  EXPECT_EQ(resent.resend, Resend::hole);
  internal.server.take(resent);
  EXPECT_THAT(internal.server.heard(), ElementsAre("position", "later"));
}

TEST_F(MercuryResends, APassengerWithADriverIsReliable) {
  client.say("passenger", Reliability::passenger);
  client.say("driver");
  lose_bundle(*this);
  server.take(client.flush());
  EXPECT_THAT(server.heard(), ElementsAre("passenger", "driver", "later"));
}

TEST_F(MercuryResends, APassengerWithoutADriverIsNot) {
  client.say("passenger", Reliability::passenger);
  lose_bundle(*this);
  server.take(client.flush());
  EXPECT_THAT(server.heard(), ElementsAre("later"));
}

TEST_F(MercuryResends, ALostCarrierIsNested) {
  client.say("a");
  lose_bundle(*this);
  client.say("b");
  lose_bundle(*this);
  const Datagram carrier = client.flush();
  EXPECT_THAT(carrier.piggybacks(), ElementsAre(2, 0));
  server.take(carrier);
  EXPECT_THAT(server.heard(), ElementsAre("a", "later", "b", "later"));
}

TEST_F(MercuryResends, AFragmentIsResentWhole) {
  client.say(std::string(1500, 'a'));
  lose_bundle(*this);
  EXPECT_THAT(client.flush_all(), SizeIs(2));
  EXPECT_EQ(client.interface.statistics().whole_resends, 2);
}

TEST_F(MercuryResends, AReliableRequestIsResentWhole) {
  client.interface.request(now, client.key, {text_message, bytes_of("question")}, client.out);
  lose_bundle(*this);
  EXPECT_EQ(client.flush().number(), 0);
}

TEST_F(MercuryResends, APiggybackNeedsRoomToTheByte) {
  for (const std::size_t excess : {0U, 1U}) {
    Pair pair;
    pair.client.say("lost");
    lose_bundle(pair);
    pair.client.say(
        std::string(pair.client.options.capacity() - 3 - (piggyback_overhead + 7) + excess, 'x'));
    EXPECT_THAT(pair.client.flush_all(), SizeIs(1 + excess));
    EXPECT_EQ(pair.client.interface.statistics().whole_resends, excess);
  }
}

TEST_F(MercuryResends, NothingIsPiggybackedWhilePacketsAreInOverflow) {
  Pair narrow(with(ChannelOptions::external(), [](auto& options) { options.window = 3; }));
  narrow.client.say("lost");
  lose_bundle(narrow);
  Pair full(narrow.client.options);
  full.client.send("lost");
  const Datagram second = full.client.send("b");
  full.client.say("overflow");
  EXPECT_THAT(full.client.flush_all(), IsEmpty());
  full.deliver_and_ack(second);
  EXPECT_THAT(narrow.client.flush().piggybacks(), ElementsAre(0));
  EXPECT_EQ(full.client.flush().number(), 0);
}

TEST_F(MercuryResends, Trap5APiggybackMakesItsWholeBundleReliable) {
  client.say("lost");
  lose_bundle(*this);
  client.say(std::string(2000, 'u'), Reliability::unreliable);
  const Datagrams sent = client.flush_all();
  ASSERT_THAT(sent, SizeIs(2));
  EXPECT_TRUE(sent[0].packet().has(flag::reliable));
  server.take(sent);
  EXPECT_THAT(server.heard(), ElementsAre("lost", "later", std::string(2000, 'u')));
}

TEST_F(MercuryResends, AHoleIsResentAgainOnlyOnFreshEvidence) {
  Pair internal(ChannelOptions::internal());
  internal.client.send("lost");
  const Datagrams before{internal.client.send("b"), internal.client.send("c")};
  internal.deliver_and_ack(before[0]);
  EXPECT_EQ(internal.client.flush().number(), 0);
  internal.deliver_and_ack(before[1]);
  internal.deliver_and_ack(internal.client.send("at the mark"));
  EXPECT_THAT(internal.client.flush_all(), IsEmpty());
  internal.deliver_and_ack(internal.client.send("past the mark"));
  internal.now = 500ms;
  const Duration rtt = internal.client.channel().window().rtt();
  internal.deliver_and_ack(internal.client.flush());
  EXPECT_FALSE(internal.client.channel().has_unacknowledged());
  EXPECT_EQ(internal.client.channel().window().rtt(), rtt) << "a resent packet gives no sample";
}

TEST_F(MercuryResends, APacketThatWaitedBehindAResendGivesNoRttSample) {
  Pair internal(
      with(ChannelOptions::internal(), [](auto& options) { options.remote_regular = false; }));
  internal.client.send("lost");
  internal.now = 500ms;
  internal.server.take(internal.client.send("its ACK is lost"));
  internal.server.flush();
  internal.now = 1010ms;
  internal.deliver_and_ack(internal.client.flush());
  EXPECT_FALSE(internal.client.channel().has_unacknowledged());
  EXPECT_EQ(internal.client.channel().window().rtt(), 100ms);
}

TEST_F(MercuryResends, OneCheckResendsAnEighthOfTheWindow) {
  Pair internal(with(ChannelOptions::internal(), [](auto& options) { options.window = 16; }));
  for (int i = 0; i < 5; ++i) internal.client.send("lost");
  lose_bundle(internal);
  EXPECT_THAT(internal.client.flush_all(), SizeIs(2));
  EXPECT_THAT(internal.client.flush_all(), SizeIs(2));
  EXPECT_THAT(internal.client.flush_all(), SizeIs(1));
}

TEST_F(MercuryResends, AnIrregularPeerBringsTimeoutsWithNoBackOff) {
  Pair internal(
      with(ChannelOptions::internal(), [](auto& options) { options.remote_regular = false; }));
  internal.client.send("lost");
  for (int round = 0; round < 3; ++round) {
    internal.now += 1s;
    EXPECT_THAT(internal.client.tick(), IsEmpty());
    internal.now += 10ms;
    EXPECT_THAT(internal.client.tick(),
                ElementsAre(testing::Field(&Datagram::resend, Resend::timeout)));
  }
}

TEST_F(MercuryResends, ATailProbeShowsTheLastHole) {
  client.send("last");
  now = 2010ms;
  const Datagrams probe = client.tick();
  ASSERT_THAT(probe, SizeIs(1));
  EXPECT_THAT(probe[0].packet().body, IsEmpty());
  deliver_and_ack(probe[0]);
  server.take(client.flush());
  EXPECT_THAT(server.heard(), ElementsAre("last"));
}

TEST_F(MercuryResends, ProbesBeyondThePeersWindowGiveWayToResends) {
  Pair uneven(ChannelOptions::external(), with(ChannelOptions::external(), [](auto& options) {
                options.window = options.max_overflow = 1;
              }));
  for (const char* lost : {"a", "b", "c"}) uneven.client.send(lost);
  for (int timeout = 0; timeout < 4; ++timeout) {
    EXPECT_THAT(uneven.server.flush_all(), IsEmpty());
    uneven.now += 2010ms;
    uneven.server.take(uneven.client.tick());
  }
  uneven.client.take(uneven.server.flush());
  EXPECT_THAT(uneven.server.heard(), ElementsAre("a", "b", "c"));
  EXPECT_FALSE(uneven.client.channel().has_unacknowledged());
}

TEST_F(MercuryResends, ACarrierIsReachedPastPacketsThatThePeerCannotTake) {
  for (const bool remote_regular : {true, false}) {
    Pair uneven(with(ChannelOptions::external(),
                     [&](auto& options) {
                       options.window = 15;
                       options.remote_regular = remote_regular;
                     }),
                with(ChannelOptions::external(),
                     [](auto& options) { options.window = options.max_overflow = 1; }));
    uneven.client.send("gap");
    uneven.deliver_and_ack(uneven.client.send("in the window"));
    uneven.client.say(std::string(8000, 'x'));
    EXPECT_THAT(uneven.client.flush_all().back().piggybacks(), ElementsAre(0));
    for (int timeout = 0; timeout < 4; ++timeout) {
      uneven.now += 2010ms;
      uneven.server.take(uneven.client.tick());
    }
    EXPECT_THAT(uneven.server.heard(), ElementsAre("gap", "in the window"));
  }
}

TEST_F(MercuryResends, WithoutTheProbeTheLastPacketIsNeverRecovered) {
  Pair original(
      with(ChannelOptions::external(), [](auto& options) { options.tail_probe = false; }));
  original.client.send("last");
  EXPECT_EQ(original.client.interface.next_wake(), never);
}

struct MercuryWindow : testing::Test, Pair {
  MercuryWindow()
      : Pair(with(ChannelOptions::internal(), [](auto& options) {
          options.window = 3;
          options.max_overflow = 2;
        })) {}
};

TEST_F(MercuryWindow, HoldsOneFewerThanItsSizeAndOverflowGoesOutInOrderAsAcksMakeRoom) {
  const Datagrams sent{client.send("a"), client.send("b")};
  for (const char* text : {"c", "d"}) {
    EXPECT_TRUE(client.say(text));
    EXPECT_THAT(client.flush_all(), IsEmpty());
  }
  EXPECT_FALSE(client.say("beyond the maximum window"));
  EXPECT_EQ(client.interface.statistics().peak_overflow, 2);
  EXPECT_EQ(client.interface.statistics().overflow_warnings, 1);
  for (const Datagram& each : sent) {
    deliver_and_ack(each);
    const Datagrams launched = client.output();
    ASSERT_THAT(launched, SizeIs(1));
    EXPECT_EQ(launched[0].number(), each.number() + 2);
  }
}

TEST_F(MercuryWindow, AFullWindowProbesWithItsOldestPacket) {
  deliver_and_ack(client.send("first"));
  client.send("a");
  client.send("b");
  now = 1010ms;
  EXPECT_THAT(client.tick(), ElementsAre(testing::Property(&Datagram::number, 1)));
}

struct MercuryCriticals : testing::Test, Pair {};

TEST_F(MercuryCriticals, Trap2ACriticalAnywhereInTheBundleCounts) {
  client.say("save", Reliability::critical);
  const Datagram sent = client.send("chatter");
  EXPECT_TRUE(client.channel().criticals_outstanding());
  deliver_and_ack(sent);
  EXPECT_FALSE(client.channel().criticals_outstanding());
}

TEST_F(MercuryCriticals, Trap3TheMarkWaitsForEarlierPackets) {
  client.send("lost");
  deliver_and_ack(client.send("save", Reliability::critical));
  EXPECT_TRUE(client.channel().criticals_outstanding());
  const Datagram carrier = client.flush();
  client.take(server.send("anything"));
  EXPECT_TRUE(client.channel().criticals_outstanding()) << "a piggyback is not yet an arrival";
  deliver_and_ack(carrier);
  EXPECT_FALSE(client.channel().criticals_outstanding());
}

TEST_F(MercuryCriticals, EverythingUpToTheCriticalIsResentOnRequest) {
  Pair internal(ChannelOptions::internal());
  internal.client.send("before");
  internal.client.send("save", Reliability::critical);
  internal.client.send("after");
  internal.client.interface.resend_criticals(now, internal.client.key, internal.client.out);
  internal.server.take(internal.client.output());
  EXPECT_THAT(internal.server.heard(), ElementsAre("before", "save"));
}

}  // namespace
}  // namespace squall::mercury::story
