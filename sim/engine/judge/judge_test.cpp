#include "squall/sim/engine/judge/judge.hpp"

#include <gmock/gmock.h>

namespace squall::sim {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Key;

/// A judge of one client, with no transport or network: the test tells it what happened.
struct JudgeAlone : testing::Test {
  static Scenario make_scenario() {
    Scenario made;
    made.groups.resize(1);
    made.flows.resize(1);
    return made;
  }
  static Protocol make_protocol() {
    Protocol made;
    made.known_promises = {Promises{.mtu = 100}, Promises{.mtu = 100}};
    return made;
  }
  Buffer offer(SendResult result = SendResult::accepted) {
    const Offer made{{.created = clock.now(), .size = 20}};
    const Bytes bytes = judge.messages().compose(made).bytes;
    judge.messages().offered(made, result);
    return {bytes.begin(), bytes.end()};
  }
  std::size_t deliver(const Buffer& bytes) {
    return judge.messages().delivered(0, up, 0, bytes, never).size();
  }
  void end_drain() {
    clock.advance(scenario.duration + scenario.drain);
    judge.stop_measuring(0ns);
  }
  reports::Tally conclude() {
    if (judge.is_measuring()) end_drain();
    return judge.conclude();
  }

  Scenario scenario = make_scenario();
  Protocol protocol = make_protocol();
  Scheduler clock{0ns};
  Judge judge{{scenario, protocol, 7}, clock};
};

TEST_F(JudgeAlone, EachMessageHasOneOutcome) {
  const Buffer in_time = offer();
  const Buffer late = offer();
  offer();
  offer(SendResult::refused);
  clock.advance(60ms);
  EXPECT_EQ(deliver(in_time), 1);
  end_drain();
  EXPECT_EQ(deliver(late), 1);
  const reports::Tally tally = conclude();
  const reports::Messages& messages = tally.all.messages;
  const reports::Remainder rest = tally.all.remainder;
  EXPECT_THAT(
      (std::array{messages.sent, messages.delivered, messages.refused, rest.late, rest.lost}),
      ElementsAre(4, 1, 1, 1, 1));
  EXPECT_THAT((std::array{tally.all.within[0].count, tally.all.within[1].count}),
              ElementsAre(0, 1));
  EXPECT_THAT(tally.failed_runs, ElementsAre(Key("delivery")));
}

TEST_F(JudgeAlone, ARepeatIsNotHandedToTheApplication) {
  const Buffer message = offer();
  deliver(message);
  EXPECT_EQ(deliver(message), 0);
  EXPECT_THAT(conclude().failed_runs, ElementsAre(Key("once")));
}

TEST_F(JudgeAlone, ACloseThatWasAskedForExcusesWhatIsOwed) {
  offer();
  offer(SendResult::not_ready);
  judge.commanded({.effects = {.ends_session = true}}, {});
  judge.noticed(0, up, {Notice::Kind::closed}, 0ns);
  EXPECT_EQ(judge.messages().owed_bytes(), 0);
  const reports::Tally tally = conclude();
  EXPECT_THAT(tally.failed_runs, IsEmpty());
  EXPECT_THAT((std::array{tally.all.messages.abandoned, tally.all.messages.refused,
                          tally.sessions().survived}),
              ElementsAre(1, 1, 1));
}

TEST_F(JudgeAlone, OneThatWasNotIsAViolation) {
  judge.noticed(0, down, {Notice::Kind::closed}, 0ns);
  EXPECT_THAT(conclude().failed_runs, ElementsAre(Key("liveness")));
}

TEST_F(JudgeAlone, ADatagramIsCountedByWhenItWasSentThoughItsFateComesLater) {
  clock.advance(scenario.duration + 1s);
  for (const Time sent : {scenario.duration - 1ns, scenario.duration})
    judge.wire().settled({{}, sent, {.drop = Drop::queue}, Buffer(101)});
  const reports::Tally tally = conclude();
  EXPECT_EQ(tally.wire.dropped_queue, 1);
  EXPECT_THAT(tally.failed_runs, ElementsAre(Key("mtu")));
}

TEST_F(JudgeAlone, ADeliveryForNobodyIsBlamedOnDamageToAnyClient) {
  scenario.groups[0].count = 2;
  Record record({scenario, protocol, 7}, clock, {}, true);
  record.standings[1].damaged = true;
  MessageJudge(record).delivered(9, up, 0, Buffer(5), never);
  EXPECT_THAT(record.meter.tally().violations.at(0).detail, testing::HasSubstr("went unnoticed"));
}

TEST_F(JudgeAlone, WaitsLongForWhatIsOwedButNotForEver) {
  offer();
  end_drain();
  EXPECT_TRUE(judge.awaits(10min));
  EXPECT_FALSE(judge.awaits(1h));
}

}  // namespace
}  // namespace squall::sim
