#include "squall/core/kcp/kcp.hpp"

#include <gmock/gmock.h>

namespace squall::kcp {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

struct KcpPair : testing::Test {
  KcpPair() {
    for (Kcp* end : {&sender, &receiver}) end->set_nodelay(1, 10, 2, 1);
  }
  [[nodiscard]] std::vector<Buffer> update(Kcp& end) const {
    Outbox out;
    end.update(now, {out});
    std::vector<Buffer> datagrams;
    for (const auto& each : out.datagrams())
      datagrams.emplace_back(out.bytes(each).begin(), out.bytes(each).end());
    return datagrams;
  }
  /// Sends a message in a datagram of its own, one interval later.
  Buffer send(std::uint8_t byte) {
    now += 10;
    sender.send(Buffer{byte});
    return update(sender).at(0);
  }
  void deliver_and_ack(const Buffer& datagram) {
    receiver.input(datagram);
    now += 10;
    for (const Buffer& ack : update(receiver)) sender.input(ack);
  }
  /// When, in the next `length` ms, the sender sends anything.
  std::vector<std::uint32_t> sending_times(std::uint32_t length) {
    std::vector<std::uint32_t> times;
    for (const std::uint32_t end = now + length; now != end;) {
      now += 10;
      if (!update(sender).empty()) times.push_back(now);
    }
    return times;
  }

  std::uint32_t now = 0;
  Kcp sender{0x11223344};
  Kcp receiver{0x11223344};
};

TEST_F(KcpPair, ASegmentHasUpstreamsLayout) {
  EXPECT_THAT(send(0xAB), ElementsAre(0x44, 0x33, 0x22, 0x11, 81, 0, 128, 0, 10, 0, 0, 0, 0, 0, 0,
                                      0, 0, 0, 0, 0, 1, 0, 0, 0, 0xAB));
}

TEST_F(KcpPair, FragmentsAreJoinedInAnyOrder) {
  sender.send(Buffer(3000, 7));
  const auto datagrams = update(sender);
  ASSERT_THAT(datagrams, SizeIs(3));
  for (const std::size_t index : {2U, 0U}) receiver.input(datagrams[index]);
  EXPECT_FALSE(receiver.receive());
  receiver.input(datagrams[1]);
  EXPECT_THAT(receiver.receive(), testing::Optional(testing::ElementsAreArray(Buffer(3000, 7))));
}

TEST_F(KcpPair, AMessageMayHave127Fragments) {
  EXPECT_TRUE(sender.send(Buffer(max_fragments * sender.mss())));
  EXPECT_FALSE(sender.send(Buffer(max_fragments * sender.mss() + 1)));
}

TEST_F(KcpPair, NodelayBacksOffByHalves) {
  send(1);
  EXPECT_THAT(sending_times(1000), ElementsAre(210, 510, 960));
}

TEST_F(KcpPair, WithoutNodelayTheWaitDoubles) {
  sender.set_nodelay(0, 10, 0, 1);
  send(1);
  EXPECT_THAT(sending_times(1500), ElementsAre(240, 640, 1440));
}

TEST_F(KcpPair, TwoSkipsBringAFastResend) {
  send(1);
  deliver_and_ack(send(2));
  EXPECT_THAT(update(sender), IsEmpty());
  deliver_and_ack(send(3));
  EXPECT_THAT(update(sender), SizeIs(1));
  EXPECT_EQ(sender.fast_resends(), 1);
}

TEST_F(KcpPair, TheSendWindowHoldsTheRestBack) {
  sender.set_windows(2, 0);
  for (int i = 0; i < 3; ++i) sender.send(Buffer(sender.mss()));
  const auto datagrams = update(sender);
  EXPECT_THAT(datagrams, SizeIs(2));
  deliver_and_ack(datagrams[0]);
  EXPECT_THAT(update(sender), SizeIs(1));
}

TEST_F(KcpPair, TheReceiveWindowEndsAt128Segments) {
  Buffer datagram = send(1);
  for (const auto& [number, acks] : {std::pair(128U, 0U), std::pair(127U, 1U)}) {
    store_le(&datagram[offsetof(Header, number)], number);
    receiver.input(datagram);
    now += 10;
    EXPECT_THAT(update(receiver), SizeIs(acks));
  }
}

TEST_F(KcpPair, BadInputHasUpstreamsCodes) {
  const Buffer sound = send(1);
  const auto with_byte = [&](std::size_t at, std::uint8_t value) {
    Buffer changed = sound;
    changed[at] = value;
    return receiver.input(changed);
  };
  EXPECT_EQ(with_byte(0, 0), InputResult::foreign);
  EXPECT_EQ(with_byte(20, 2), InputResult::truncated);
  EXPECT_EQ(with_byte(4, 80), InputResult::unknown_kind);
  EXPECT_FALSE(receiver.receive());
}

TEST_F(KcpPair, TimersSurviveTheClocksWrap) {
  now = UINT32_MAX - 109;
  send(1);
  EXPECT_THAT(sending_times(300), ElementsAre(100));
}

TEST_F(KcpPair, StreamModeJoinsSmallMessages) {
  sender.set_stream(true);
  sender.send(Buffer{1});
  receiver.input(send(2));
  EXPECT_THAT(receiver.receive(), testing::Optional(ElementsAre(1, 2)));
}

}  // namespace
}  // namespace squall::kcp
