#include "squall/core/mercury/story_test.hpp"

namespace squall::mercury::story {
namespace {

using Kind = Received::Kind;

struct MercuryInterface : testing::Test, Pair {
  MercuryInterface() : Pair(ChannelOptions::internal()) {}
  Datagrams send_off_channel(std::string_view text) {
    EXPECT_TRUE(client.interface.send_off_channel(now, server.interface.address(),
                                                  {text_message, bytes_of(text)}, client.out));
    return client.output();
  }
};

TEST_F(MercuryInterface, AnInternalOneMakesAChannelOnCreateChannelAlone) {
  End stranger(now, 5, client.options);
  stranger.open_to(server);
  const Datagrams sent{stranger.send("first"), stranger.send("second")};
  server.take(sent[1]);
  EXPECT_EQ(server.count(Outcome::no_channel), 1);
  server.take(sent);
  EXPECT_EQ(server.told(Kind::channel_created), 1);
  EXPECT_THAT(server.heard(), ElementsAre("first", "second"));
}

TEST_F(MercuryInterface, AnExternalOneTakesCreateChannelForCorrupt) {
  End external(now, 2, ChannelOptions::external());
  external.take(client.send("first"));
  EXPECT_EQ(external.count(Outcome::corrupt), 1);
  EXPECT_FALSE(external.interface.send_off_channel(now, {}, {text_message, bytes_of("reliable")},
                                                   external.out));
}

TEST_F(MercuryInterface, RepliesAreMatchedToRequestsById) {
  const auto first =
      client.interface.request(now, client.key, {text_message, bytes_of("one?")}, client.out);
  client.say(std::string(2000, '.'));
  const auto second =
      client.interface.request(now, client.key, {text_message, bytes_of("two?")}, client.out);
  server.take(client.flush_all());
  const std::vector<Received> asked = server.interface.inbox().items;
  ASSERT_EQ(server.told(Kind::request), 2);
  server.interface.reply(now, asked.at(2), bytes_of("two"), server.out);
  server.interface.reply(now, asked.at(0), bytes_of("one"), server.out);
  server.interface.reply(now, asked.at(0), bytes_of("again"), server.out);
  client.take(server.flush());
  EXPECT_THAT(client.heard(), ElementsAre("two", "one"));
  EXPECT_EQ(client.interface.inbox().items.at(0).request, second);
  EXPECT_EQ(client.interface.inbox().items.at(1).request, first);
}

TEST_F(MercuryInterface, InactivityReportsADeadPeerAndFailsItsRequests) {
  Pair watchful(
      with(ChannelOptions::external(), [](auto& options) { options.inactivity_timeout = 5s; }));
  End& end = watchful.client;
  end.interface.request(now, end.key, {text_message, bytes_of("?")}, end.out);
  watchful.now = 4990ms;
  end.tick();
  EXPECT_EQ(end.told(Kind::channel_timed_out), 0);
  watchful.now = 5s;
  end.tick();
  EXPECT_EQ(end.told(Kind::channel_timed_out), 1);
  EXPECT_EQ(end.told(Kind::request_failed), 1);
}

TEST_F(MercuryInterface, ARequestOffAChannelTimesOut) {
  client.interface.request_off_channel(now, server.interface.address(),
                                       {text_message, bytes_of("?"), Reliability::unreliable}, 3s,
                                       client.out);
  EXPECT_EQ(client.interface.next_wake(), 3s);
  now = 3s;
  client.tick();
  EXPECT_EQ(client.told(Kind::request_failed), 1);
}

TEST_F(MercuryInterface, OffChannelPacketsAreAcknowledgedSinglyAndDeliveredOnce) {
  const Datagrams sent = send_off_channel(std::string(2000, 'a'));
  server.take({sent.at(1), sent.at(0), sent.at(1), sent.at(0)});
  EXPECT_THAT(server.heard(), ElementsAre(std::string(2000, 'a')));
  const Datagrams acks = server.output();
  EXPECT_THAT(acks.at(0).single_acks(), ElementsAre(2));
  client.take(acks);
  now = 200ms;
  EXPECT_THAT(client.tick(), IsEmpty());
}

TEST_F(MercuryInterface, AnOffChannelPacketIsResentFiftyTimes) {
  send_off_channel("a");
  std::size_t resends = 0;
  for (; now <= 10s; now += 100ms) resends += client.tick().size();
  EXPECT_EQ(resends, 50);
  now += 1s;
  EXPECT_THAT(client.tick(), IsEmpty());
  EXPECT_EQ(client.told(Kind::send_failed), 1);
}

TEST_F(MercuryInterface, AClosedChannelLingersUntilAcknowledged) {
  client.send("lost");
  client.interface.close(now, client.key);
  EXPECT_FALSE(client.say("too late"));
  now = 1010ms;
  deliver_and_ack(client.tick().at(0));
  EXPECT_THAT(server.heard(), ElementsAre("lost"));
  EXPECT_EQ(client.interface.find(client.key), nullptr);
}

TEST_F(MercuryInterface, AFilterWrapsWholePacketsWithinTheMtu) {
  End sender(now, 1, client.options, std::make_unique<Crc32cFilter>());
  End receiver(now, 2, client.options, std::make_unique<Crc32cFilter>());
  sender.open_to(receiver);
  sender.say(std::string(3000, 'a'));
  const Datagrams sent = sender.flush_all();
  EXPECT_LE(sent.at(0).bytes.size(), max_packet_size);
  server.take(sent);
  receiver.take(sent);
  EXPECT_THAT(server.heard(), IsEmpty());
  EXPECT_THAT(receiver.heard(), ElementsAre(std::string(3000, 'a')));
}

}  // namespace
}  // namespace squall::mercury::story
