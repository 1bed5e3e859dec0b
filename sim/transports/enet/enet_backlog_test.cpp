#include "squall/sim/transports/enet/enet_backlog.hpp"

#include <gtest/gtest.h>

#include <deque>

namespace squall::sim {
namespace {

/// A peer's queue of fragments of 1000 bytes, numbered from 0.
struct EnetQueue : testing::Test {
  EnetQueue() {
    peer.mtu = 1400;
    end.next = end.previous = &end;
  }
  void add(int count) {
    for (; count > 0; --count) {
      ENetOutgoingCommand& command = commands.emplace_back();
      command.fragmentOffset = static_cast<enet_uint32>(commands.size() - 1);
      command.fragmentLength = 1000;
      command.outgoingCommandList = {&end, end.previous};
      end.previous = end.previous->next = &command.outgoingCommandList;
    }
  }
  enet_uint32 send_first() {
    ENetListNode* const first = end.next;
    end.next = first->next;
    end.next->previous = &end;
    return reinterpret_cast<ENetOutgoingCommand*>(first)->fragmentOffset;
  }
  [[nodiscard]] std::size_t shown() const {
    std::size_t count = 0;
    for (const ENetListNode* node = end.previous; node != &end; node = node->previous) ++count;
    return count;
  }

  ENetPeer peer{};
  ENetListNode& end = peer.outgoingCommands.sentinel;
  std::deque<ENetOutgoingCommand> commands;
  EnetBacklog backlog;
};

TEST_F(EnetQueue, ShowsJustOverAWindowAndKeepsTheOrder) {
  add(1000);
  for (enet_uint32 sent = 0; sent < commands.size();) {
    backlog.review(peer);
    ASSERT_EQ(shown(), std::min<std::size_t>(66, commands.size() - sent));
    if (commands.size() < 2000) add(100);
    for (int i = 0; i < 65 && sent < commands.size(); ++i) ASSERT_EQ(send_first(), sent++);
  }
  EXPECT_FALSE(backlog.give_back(peer));
}

TEST_F(EnetQueue, WithAFullWindowShowsOnlyWhatTheNextAcksCouldLetOut) {
  add(1000);
  peer.reliableDataInTransit = ENET_PROTOCOL_MAXIMUM_WINDOW_SIZE;
  backlog.review(peer);
  EXPECT_EQ(shown(), 1);
  add(1);
  backlog.expect(2 * sizeof(ENetProtocolAcknowledge), peer);
  EXPECT_EQ(shown(), 1 + 3 + 1);
  for (enet_uint32 sent = 0; sent < 3; ++sent) EXPECT_EQ(send_first(), sent);
  backlog.review(peer);
  backlog.give_back(peer);
  for (enet_uint32 sent = 3; sent <= 1000; ++sent) ASSERT_EQ(send_first(), sent);
}

TEST_F(EnetQueue, GivesAllBackToBeFreed) {
  add(1000);
  backlog.review(peer);
  EXPECT_TRUE(backlog.give_back(peer));
  EXPECT_EQ(shown(), 1000);
}

}  // namespace
}  // namespace squall::sim
