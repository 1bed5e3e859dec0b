#include "squall/sim/engine/game/flows.hpp"

#include <gmock/gmock.h>

#include "squall/sim/engine/game/event_commands.hpp"

namespace squall::sim {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

/// Two clients, to whom the server sends messages of 1, 2 and 3 bytes, and who answer with 9.
struct TwoClients : testing::Test {
  static Scenario make_scenario() {
    Scenario made;
    made.groups = {{.count = 2}};
    made.flows = {{.name = "state",
                   .direction = down,
                   .broadcast = true,
                   .reply = 9,
                   .listed = {{1s, 1}, {2s, 2}, {3s, 3}}}};
    made.server.computer.stalls = {{2500ms, 1s}};
    return made;
  }
  Offer take_offer() {
    const Offer* const offer = offers.next_offer();
    return offer == nullptr ? Offer() : *offer;
  }
  /// Gives each offer this answer, and lists the sizes that client 0's transport was shown.
  std::vector<std::uint32_t> answer_all(SendResult result) {
    std::vector<std::uint32_t> shown;
    while (const Offer* offer = offers.next_offer()) {
      const bool is_behind = offers.is_behind_others(*offer);
      if (!is_behind && offer->client == 0) shown.push_back(offer->entry.size);
      const SendResult outcome = offers.answer(*offer, is_behind ? SendResult::not_ready : result);
      if (offer->client == 0) last_outcome = outcome;
    }
    return shown;
  }
  std::vector<std::uint32_t> create(SendResult result) {
    scheduler.advance(scheduler.next_time());
    const std::uint32_t event = scheduler.take_event().number;
    flows.create(event);
    auto shown = answer_all(result);
    flows.schedule_next(event);
    return shown;
  }

  Scenario scenario = make_scenario();
  Protocol protocol;
  Scheduler scheduler{0ns};
  Machines machines{{scenario, protocol, 1}};
  OfferQueue offers{ClientRange{0, 2}};
  RunSpec spec{scenario, protocol, 1};
  Pacer pacer{{spec, {scheduler, 1}, machines, offers}};
  Flows flows{{spec, {scheduler, 0}, machines, offers}, pacer};
  SendResult last_outcome = SendResult::accepted;
};

TEST_F(TwoClients, AFrozenServerCreatesItsMessagesWhenItThaws) {
  for (const std::uint32_t size : {1U, 2U, 3U})
    EXPECT_THAT(create(SendResult::accepted), ElementsAre(size));
  EXPECT_EQ(scheduler.now(), 3500ms);
  EXPECT_EQ(scheduler.next_time(), never);
}

TEST_F(TwoClients, MessagesWaitForTheirSessionInOrderAndBeforeAnyNewer) {
  EXPECT_THAT(create(SendResult::not_ready), ElementsAre(1));
  EXPECT_THAT(create(SendResult::accepted), IsEmpty());
  flows.create(0);
  offers.heed(0, down, {Notice::Kind::opened});
  EXPECT_THAT(answer_all(SendResult::accepted), ElementsAre(1, 2, 3));
}

TEST_F(TwoClients, ATransportThatIsNotReadyAfterAllIsNotAskedForEver) {
  create(SendResult::not_ready);
  offers.heed(0, down, {Notice::Kind::opened});
  const Offer offer = take_offer();
  EXPECT_TRUE(offer.has_waited);
  offers.answer(offer, SendResult::not_ready);
  offers.heed(0, down, {Notice::Kind::opened});
  EXPECT_FALSE(offers.next_offer());
}

TEST_F(TwoClients, NothingWaitsForASessionThatIsOver) {
  create(SendResult::not_ready);
  offers.heed(0, up, {Notice::Kind::rejected});
  EXPECT_THAT(create(SendResult::not_ready), ElementsAre(2));
  EXPECT_EQ(last_outcome, SendResult::refused);
}

TEST_F(TwoClients, AMessageIsAnsweredButItsReplyIsNot) {
  flows.receive(1, {.created = 1s});
  const Offer reply = take_offer();
  EXPECT_EQ(std::tuple(reply.client, reply.direction, reply.entry.size, reply.entry.created),
            std::tuple(1, up, 9, 1s));
  flows.receive(1, reply.entry);
  EXPECT_FALSE(offers.next_offer());
}

TEST(EventCommands, RepeatsAnEventForEachChannelOfItsShareOfAGroup) {
  Scenario scenario;
  scenario.duration = 3s;
  scenario.groups = {{.count = 1}, {.count = 4}};
  scenario.events = {{.at = 1s, .every = 1s, .group = 1, .share = 0.5}};
  Protocol protocol;
  protocol.channels = 2;
  protocol.commands = {scenario.events[0].command.kind};
  Scheduler scheduler(0ns);
  EventCommands agenda({scenario, protocol, 1}, {scheduler, 0});
  for (const std::uint32_t second : {1U, 2U}) {
    EXPECT_EQ(scheduler.next_time(), second * 1s);
    std::vector<std::pair<Peer, std::uint32_t>> reached;
    for (const Command& command : agenda.commands_for(scheduler.take_event().number)) {
      EXPECT_EQ(command.serial, second);
      reached.emplace_back(command.peer, command.channel);
    }
    EXPECT_THAT(reached, ElementsAre(Pair(2, 1), Pair(2, 2), Pair(4, 1), Pair(4, 2)));
    agenda.schedule_next(0);
  }
  EXPECT_EQ(scheduler.next_time(), never);
}

}  // namespace
}  // namespace squall::sim
