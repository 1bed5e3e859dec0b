#include "squall/core/mercury/story_test.hpp"

namespace squall::mercury::story {
namespace {

Buffer encoded(const Packet& packet) {
  Outbox out;
  encode(packet, out);
  return {out.unposted().begin(), out.unposted().end()};
}

TEST(Seq, ComparesAcrossTheWrap) {
  EXPECT_TRUE(Seq(Seq::mask).before(Seq(0)));
  EXPECT_FALSE(Seq(0).before(Seq(Seq::mask)));
  EXPECT_FALSE(Seq(5).before(Seq(5)));
  EXPECT_TRUE(Seq(0).before(Seq((1U << 27U) - 1)));
  EXPECT_FALSE(Seq(0).before(Seq(1U << 27U)));
}

TEST(MercuryPacket, HasItsFootersInOrder) {
  const Buffer acks{9, 0, 0, 0};
  const Packet packet{.flags = flag::all & ~flag::piggybacks & ~flag::checksum,
                      .first_request = 2,
                      .number = Seq(5),
                      .cumulative_ack = Seq(7),
                      .fragment = {Seq(4), Seq(6)},
                      .channel = 3,
                      .version = 8,
                      .body = bytes_of("A"),
                      .acks = acks};
  EXPECT_THAT(encoded(packet), ElementsAre(0xFD, 0x06, 'A', 4, 0, 0, 0, 6, 0, 0, 0, 2, 0, 5, 0, 0,
                                           0, 9, 0, 0, 0, 1, 7, 0, 0, 0, 8, 0, 0, 0, 3, 0, 0, 0));
}

TEST(MercuryPacket, ChecksumIsTheXorOfItsWords) {
  EXPECT_THAT(encoded({.flags = flag::checksum, .body = Buffer{1, 2, 4, 8, 16}}),
              ElementsAre(0, 1, 1, 2, 4, 8, 16, 4, 9, 17, 2));
}

TEST(MercuryPacket, TheOldestPiggybackIsReadFirstAndTheLastHasItsLengthInverted) {
  Buffer piggybacks;
  add_piggyback(piggybacks, Seq(1), bytes_of("A"), {});
  add_piggyback(piggybacks, Seq(2), bytes_of("B"), {});
  EXPECT_THAT(piggybacks,
              ElementsAre(0x58, 0, 'B', 2, 0, 0, 0, 0xF8, 0xFF, 0x58, 0, 'A', 1, 0, 0, 0, 7, 0));
}

TEST(MercuryPacket, EachKindOfMalformedPacketIsCorrupt) {
  const std::uint16_t fragment = flag::fragment | flag::number;
  const std::map<std::string, Buffer> malformed{
      {"unknown flag", {0x00, 0x08}},
      {"short footer", {0x40, 0x00, 1, 2, 3}},
      {"bad checksum", {0x00, 0x01, 0, 0, 0, 0}},
      {"no ACKs", {0x04, 0x00, 0}},
      {"number over 28 bits", {0x40, 0x00, 0, 0, 0, 0x10}},
      {"ACK over 28 bits", {0x04, 0x00, 0, 0, 0, 0x10, 1}},
      {"reliable without a number", {0x10, 0x00}},
      {"one fragment",
       encoded({.flags = fragment, .number = Seq(3), .fragment = {Seq(3), Seq(3)}})},
      {"outside its range",
       encoded({.flags = fragment, .number = Seq(5), .fragment = {Seq(3), Seq(4)}})}};
  for (const auto& [what, bytes] : malformed)
    EXPECT_FALSE(decode(bytes, Checksum::optional)) << what;
  EXPECT_TRUE(decode(encoded({.flags = fragment, .number = Seq(4), .fragment = {Seq(3), Seq(4)}}),
                     Checksum::optional));
}

TEST(MercuryMessage, EveryLengthFormCarriesItsMessage) {
  Pair pair;
  for (const MessageId id : std::array<MessageId, 5>{1, 2, 3, 4, fixed_message})
    pair.client.say("abc", Reliability::reliable, id);
  const Datagram sent = pair.client.flush();
  EXPECT_EQ(sent.packet().body.size(), 5 * 4 + 1 + 2 + 3 + 4);
  pair.server.take(sent);
  EXPECT_EQ(pair.server.heard(), std::vector<std::string>(5, "abc"));
}

TEST(MercuryMessage, AWrongFixedSizeOrAnUnknownIdIsRefused) {
  Pair pair;
  EXPECT_FALSE(pair.client.say("abcd", Reliability::reliable, fixed_message));
  EXPECT_FALSE(pair.client.say("abc", Reliability::reliable, 77));
}

TEST(MercuryMessage, ALengthThatDoesNotFitTakesThePlaceOfTheFirstFourBytes) {
  Pair pair;
  const std::string text = "head" + std::string(251, '.');
  pair.client.say(text, Reliability::reliable, 1);
  const Datagram sent = pair.client.flush();
  EXPECT_THAT(sent.packet().body.first(7), ElementsAre(1, 0xFF, 255, 0, 0, 0, '.'));
  EXPECT_THAT(sent.packet().body.last(4), ElementsAre('h', 'e', 'a', 'd'));
  pair.server.take(sent);
  EXPECT_THAT(pair.server.heard(), ElementsAre(text));
}

TEST(MercuryMessage, TheFourMovedBytesNeverSpanPackets) {
  Pair pair;
  const std::string text = "head" + std::string(1435, '.');
  pair.client.say(text, Reliability::reliable, 1);
  const Datagrams sent = pair.client.flush_all();
  EXPECT_THAT(sent.at(1).packet().body, testing::ElementsAreArray(bytes_of("head")));
  pair.server.take(sent);
  EXPECT_THAT(pair.server.heard(), ElementsAre(text));
}

TEST(MercuryMessage, AHeaderNeverSpansPackets) {
  Pair pair;
  const std::string filler(pair.client.options.capacity() - 3 - 2, 'x');
  pair.client.say(filler);
  pair.client.say("next");
  const Datagrams sent = pair.client.flush_all();
  ASSERT_THAT(sent, SizeIs(2));
  EXPECT_EQ(sent[1].packet().body.size(), 3 + 4);
  pair.server.take(sent);
  EXPECT_THAT(pair.server.heard(), ElementsAre(filler, "next"));
}

}  // namespace
}  // namespace squall::mercury::story
