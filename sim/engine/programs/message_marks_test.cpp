#include "squall/sim/engine/programs/message_marks.hpp"

#include <gmock/gmock.h>

namespace squall::sim {
namespace {

/// Two clients, which the server has heard from before time 0.
class PrintedMarks : public testing::Test {
 protected:
  static constexpr std::uint32_t server = 2;
  using Told = std::tuple<std::uint32_t, Time, Time>;

  PrintedMarks() {
    for (const std::uint32_t client : {0U, 1U}) marks_.arrived(client, up, -2ms, -1ms);
  }
  void print(std::uint32_t host, Time time, const std::string& mark) {
    EXPECT_EQ(marks_.read(host, time, "squall: " + mark), "");
  }
  void carry(std::uint32_t client, Direction direction, Time sent, Time arrives,
             const std::string& mark) {
    marks_.arrived(client, direction, sent, arrives);
    print(direction == up ? server : client, arrives, mark);
  }
  /// Each one's client, and when it was sent and got.
  std::vector<Told> messages() {
    std::vector<Told> told;
    for (const auto& each : marks_.messages([&](const std::string& flow) { unsent_ = flow; }))
      told.emplace_back(each.client, each.sent, each.got);
    return told;
  }

  MessageMarks marks_{2};
  std::string unsent_;
};

TEST_F(PrintedMarks, TheSameIdFromTwoClientsGoesToTheOneWhoseDatagramCame) {
  print(0, 0ms, "sent input 1");
  print(1, 5ms, "sent input 1");
  carry(0, up, 0ms, 90ms, "got input 1");
  EXPECT_THAT(messages(), testing::ElementsAre(Told{0, 0ms, 90ms}, Told{1, 5ms, never}));
}

TEST_F(PrintedMarks, OneSendingThatSeveralGetIsAMessageToEach) {
  print(server, 0ms, "sent state 1");
  carry(0, down, 0ms, 20ms, "got state 1");
  carry(1, down, 0ms, 30ms, "got state 1");
  print(server, 50ms, "sent state 2");
  carry(1, down, 50ms, 80ms, "got state 2");
  EXPECT_THAT(messages(), testing::UnorderedElementsAre(Told{0, 0ms, 20ms}, Told{1, 0ms, 30ms},
                                                        Told{0, 50ms, never}, Told{1, 50ms, 80ms}));
}

TEST_F(PrintedMarks, AMessageThatNobodyGetsIsThatOfTheClientWhoLostADatagram) {
  print(server, 0ms, "sent chat a");
  print(server, 0ms, "sent chat b");
  marks_.dropped_on_way_down(1, 0ms);
  carry(0, down, 0ms, 20ms, "got chat a");
  EXPECT_THAT(messages(), testing::ElementsAre(Told{0, 0ms, 20ms}, Told{1, 0ms, never}));
}

TEST_F(PrintedMarks, AnIdThatComesRoundAgainIsANewMessage) {
  print(0, 0ms, "sent input 7");
  print(0, 5s, "sent input 7");
  carry(0, up, 5s, 5020ms, "got input 7");
  print(0, 9s, "sent input 7");
  carry(0, up, 9s, 9020ms, "got input 7");
  EXPECT_THAT(messages(),
              testing::ElementsAre(Told{0, 0s, never}, Told{0, 5s, 5020ms}, Told{0, 9s, 9020ms}));
}

TEST_F(PrintedMarks, WhatIsUnderWayWhenAClientLeavesIsNotLost) {
  print(0, 0ms, "sent ping 1");
  carry(0, down, 20ms, 40ms, "got ping 1");
  print(0, 50ms, "sent ping 2");
  marks_.ended(0, 60ms);
  EXPECT_THAT(messages(), testing::ElementsAre(Told{0, 0ms, 40ms}));
}

TEST_F(PrintedMarks, OnesThatCannotBeReadAreTold) {
  EXPECT_EQ(marks_.read(0, 0ms, "squall: sent input"), "printed a mark with no ID");
  print(server, 0ms, "got input 1");
  EXPECT_THAT(messages(), testing::IsEmpty());
  EXPECT_EQ(unsent_, "input");
}

}  // namespace
}  // namespace squall::sim
