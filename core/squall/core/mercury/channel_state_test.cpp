#include "squall/core/mercury/story_test.hpp"

namespace squall::mercury::story {
namespace {

struct MercuryOffload : testing::Test, Pair {
  static constexpr std::uint32_t entity = 7;
  MercuryOffload()
      : Pair(with(ChannelOptions::indexed(),
                  [](auto& options) {
                    options.auto_switch = true;
                    options.window = 4;
                  }),
             entity) {
    new_host.key = server.key;
  }
  void offload() {
    ASSERT_TRUE(new_host.interface.restore(
        now, server.interface.offload(now, server.key, server.out), server.options));
  }
  /// Lets the client and the new host talk, on a perfect link, until they fall silent.
  void converse() {
    for (int round = 0; round < 10; ++round) {
      now += 2s;
      client.take(new_host.flush_all());
      for (const Datagram& each : client.flush_all())
        (each.route.to == new_host.interface.address() ? new_host : server).take(each);
    }
  }
  void reset_both() {
    for (End* end : {&client, &server}) end->interface.reset(now, end->key, 0, end->out);
  }

  End new_host{now, 3, server.options};
};

TEST_F(MercuryOffload, ChannelsOnOneAddressPairAreOrderedSeparately) {
  client.send("lost");
  client.open_to(server, 8);
  server.open_to(client, 8);
  server.take(client.send("other entity"));
  EXPECT_THAT(server.heard(), ElementsAre("other entity"));
}

TEST_F(MercuryOffload, UnacknowledgedAndOverflowPacketsMoveWithTheChannel) {
  const std::vector<std::string> texts{"a", "b", "c", "d", "overflow", "still in the bundle"};
  for (const std::string& text : texts) {
    server.flush_all();
    server.say(text);
  }
  offload();
  converse();
  EXPECT_EQ(client.heard(), texts);
  EXPECT_EQ(client.channel().peer(), new_host.interface.address());
  EXPECT_EQ(client.channel().version(), 1);
}

TEST_F(MercuryOffload, HandingOverLeavesTheStateThatBytesWould) {
  for (const char* text : {"a", "b", "c", "d", "overflow"}) {
    now += 1ms;
    server.say(text);
    server.flush_all();
  }
  const Buffer state = server.interface.offload(now, server.key, server.out);
  End copied(now, 4, server.options);
  ASSERT_TRUE(copied.interface.restore(now, state, server.options));
  ASSERT_TRUE(new_host.interface.restore(now, state, server.options));

  End by_bytes(now, 5, server.options);
  End by_hand(now, 5, server.options);
  ASSERT_TRUE(by_bytes.interface.restore(now, copied.interface.offload(now, server.key, copied.out),
                                         server.options));
  SendWindow carrier(server.options);
  by_hand.interface.restore(now,
                            new_host.interface.offload(now, server.key, new_host.out, &carrier),
                            server.options, &carrier);
  EXPECT_EQ(new_host.interface.find(server.key), nullptr);
  const Buffer expected = by_bytes.interface.offload(now, server.key, by_bytes.out);
  EXPECT_GE(expected.size(), state.size());
  EXPECT_EQ(by_hand.interface.offload(now, server.key, by_hand.out), expected);
}

TEST_F(MercuryOffload, BufferedPacketsAndHalfABundleMoveToo) {
  client.say(std::string(2000, 'a'));
  const Datagrams halves = client.flush_all();
  server.take({halves.at(0), client.send("buffered")});
  client.take(server.flush());
  offload();
  new_host.take(halves.at(1));
  EXPECT_THAT(new_host.heard(), ElementsAre(std::string(2000, 'a'), "buffered"));
}

TEST_F(MercuryOffload, PacketsToTheOldHostAreRecoveredByResends) {
  offload();
  server.take(client.send("to the old host"));
  EXPECT_EQ(server.count(Outcome::no_channel), 1);
  converse();
  EXPECT_THAT(new_host.heard(), ElementsAre("to the old host"));
}

TEST_F(MercuryOffload, TheCriticalMarkMoves) {
  server.send("save", Reliability::critical);
  offload();
  EXPECT_TRUE(new_host.channel().criticals_outstanding());
  new_host.interface.resend_criticals(now, new_host.key, new_host.out);
  const Datagrams resent = new_host.output();
  EXPECT_EQ(resent.at(0).packet().version, 1);
  client.take(resent);
  EXPECT_THAT(client.heard(), ElementsAre("save"));
}

TEST_F(MercuryOffload, ALatePacketFromTheOldHostDoesNotSwitchBack) {
  const Datagram late = server.send("a");
  offload();
  client.take(new_host.flush_all());
  client.take(late);
  EXPECT_EQ(client.count(Outcome::stale), 1);
  EXPECT_EQ(client.channel().peer(), new_host.interface.address());
}

TEST_F(MercuryOffload, EveryTruncationOfTheStateIsRefused) {
  server.send("a");
  const Buffer state = server.interface.offload(now, server.key, server.out);
  for (std::size_t size = 0; size < state.size(); ++size)
    EXPECT_FALSE(new_host.interface.restore(now, Bytes(state).first(size), server.options));
}

TEST_F(MercuryOffload, AfterAResetOldVersionsAreStale) {
  const Datagram old = client.send("old");
  reset_both();
  server.take(old);
  server.take(client.send("new"));
  server.take(old);
  EXPECT_EQ(server.count(Outcome::stale), 2);
  EXPECT_THAT(server.heard(), ElementsAre("new"));
}

TEST_F(MercuryOffload, AfterAResetAPacketIsBufferedBeforeCreateChannel) {
  reset_both();
  const Datagrams sent{client.send("first"), client.send("second")};
  server.take(sent[1]);
  EXPECT_EQ(server.count(Outcome::buffered), 1);
  server.take(sent[0]);
  EXPECT_THAT(server.heard(), ElementsAre("first", "second"));
}

TEST_F(MercuryOffload, AChannelSavedWithItsWholeWindowOnTheWireIsRestored) {
  Pair wider(with(server.options, [](auto& options) { ++options.window; }), entity);
  for (const char* text : {"a", "b", "c", "d"}) wider.server.send(text);
  ASSERT_TRUE(new_host.interface.restore(
      now, wider.server.interface.offload(now, server.key, server.out), server.options));
  converse();
  EXPECT_THAT(client.heard(), ElementsAre("a", "b", "c", "d"));
}

TEST(SavedChannel, KeepsTheBytesOfFormatOne) {
  const auto options = with(ChannelOptions::external(), [](ChannelOptions& changed) {
    changed.first_sequence = changed.first_unreliable = Seq(0x20);
  });
  Pair pair(options, 7);
  pair.now = 1ms;
  pair.client.take(pair.server.send("u", Reliability::unreliable));
  pair.server.send("lost");
  pair.client.take(pair.server.send("b"));
  pair.now = 3ms;
  pair.client.send("r");
  pair.client.send("v", Reliability::unreliable);
  pair.now = 7ms;
  pair.client.send("c", Reliability::critical);
  pair.now = 15ms;

  constexpr std::string_view digits = "0123456789abcdef";
  std::string hex;
  for (const unsigned byte :
       pair.client.interface.offload(pair.now, pair.client.key, pair.client.out))
    hex += {digits[byte / 16], digits[byte % 16]};
  EXPECT_EQ(hex,
            "0107000000000000000000000002000000010021000000012100000001000120000000200000001f000000"
            "0200000000ca9a3b0000000002000000200000000000001bb7000000000004000000020100720000000050"
            "0000000020000000200000000000000021000000000000127a000000000004000000020100630000000050"
            "00000000210000002100000000000000200000000000000000000000000000000000000000000000000000"
            "00000200000000000100040000000201006200000000000000000000000000000000000000000000000000"
            "0000000000000000809fd5000000000000127a0000000000001bb70000000000");
}

}  // namespace
}  // namespace squall::mercury::story
