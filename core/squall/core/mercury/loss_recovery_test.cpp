#include "squall/core/mercury/loss_recovery.hpp"

#include <gmock/gmock.h>

namespace squall::mercury {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

constexpr Duration resend_delay = 1s;

Loss hole(std::uint32_t number) { return {Seq(number), Resend::hole}; }
Loss timed_out(std::uint32_t number) { return {Seq(number), Resend::timeout}; }
Loss whole(std::uint32_t number, Resend why) { return {Seq(number), why, false}; }

Cargo bare_carrier() {
  Cargo cargo;
  cargo.piggybacks = {1};
  return cargo;
}

/// A window of 16, so that one check resends two packets. Whatever is found lost is resent whole.
struct Flight {
  explicit Flight(bool remote_regular, bool tail_probe = true)
      : recovery({.window = 16,
                  .remote_regular = remote_regular,
                  .min_resend_delay = resend_delay,
                  .tail_probe = tail_probe}) {}

  void launch(Cargo cargo) {
    window.push(cargo);
    const Seq number = window.launch(now);
    recovery.on_launched(now, number == window.oldest());
  }
  void launch(int count) {
    for (; count > 0; --count) launch(Cargo());
  }
  void acknowledge(std::uint32_t number) {
    Buffer acks;
    append_le(acks, number);
    window.apply_acks(now, {.flags = flag::acks, .acks = acks});
    recovery.on_higher_ack(window);
  }
  std::vector<Loss> resend(std::span<const Loss> losses) {
    for (const Loss& loss : losses) {
      window.relaunch(now, loss.number);
      recovery.on_resent_whole(now);
    }
    return {losses.begin(), losses.end()};
  }
  std::vector<Loss> check() { return resend(recovery.find_losses(now, window)); }
  Probe probe() { return recovery.choose_probe(now, window, true); }
  [[nodiscard]] bool is_due() const { return recovery.is_due(now, window); }
  void wait_for_timeout() { now += resend_delay + 1ns; }
  void probe_in_vain(std::uint32_t times) {
    for (; times > 0; --times) {
      wait_for_timeout();
      EXPECT_EQ(probe(), Probe::empty_packet);
      launch(1);
    }
  }

  Time now{};
  SendWindow window{Seq(), 16, 16, 10ms};
  LossRecovery recovery;
};

Flight to_regular_peer() { return Flight(true); }
Flight to_irregular_peer() { return Flight(false); }

TEST(LossRecovery, AnAckInOrderShowsNoHole) {
  Flight flight = to_regular_peer();
  flight.launch(3);
  flight.acknowledge(0);
  EXPECT_FALSE(flight.is_due());
}

TEST(LossRecovery, AHoleIsLostAgainOnlyOnceAPacketSentAfterItsResendArrives) {
  Flight flight = to_regular_peer();
  flight.launch(3);
  flight.acknowledge(1);
  EXPECT_TRUE(flight.is_due());
  EXPECT_THAT(flight.check(), ElementsAre(hole(0)));
  EXPECT_FALSE(flight.is_due());
  flight.acknowledge(2);
  EXPECT_THAT(flight.check(), IsEmpty());
  flight.launch(2);
  flight.acknowledge(4);
  EXPECT_THAT(flight.check(), ElementsAre(hole(0), hole(3)));
}

TEST(LossRecovery, HolesBeyondAnEighthOfTheWindowWaitForTheNextCheck) {
  Flight flight = to_regular_peer();
  flight.launch(4);
  flight.acknowledge(3);
  EXPECT_THAT(flight.check(), ElementsAre(hole(0), hole(1)));
  EXPECT_TRUE(flight.is_due());
  EXPECT_THAT(flight.check(), ElementsAre(hole(2)));
  EXPECT_FALSE(flight.is_due());
}

TEST(LossRecovery, WithAnIrregularPeerEachPacketTimesOutByItsOwnAge) {
  Flight flight = to_irregular_peer();
  flight.launch(1);
  flight.now = 300ms;
  flight.launch(1);
  flight.now = resend_delay;
  EXPECT_FALSE(flight.is_due());
  flight.now += 1ns;
  EXPECT_THAT(flight.check(), ElementsAre(timed_out(0)));
  EXPECT_EQ(flight.recovery.next_timeout(flight.window), 300ms + resend_delay + 1ns);
  flight.wait_for_timeout();
  EXPECT_EQ(flight.probe(), Probe::none);
}

TEST(LossRecovery, ASlowPathTimesOutAfterTwoRoundTrips) {
  Flight flight = to_irregular_peer();
  flight.window = SendWindow(Seq(), 16, 16, 3s);
  EXPECT_EQ(flight.recovery.next_timeout(flight.window), never);
  flight.launch(1);
  EXPECT_EQ(flight.recovery.next_timeout(flight.window), 6s + 1ns);
}

TEST(LossRecovery, ARegularPeerIsProbedATimeoutAfterTheLastPacket) {
  Flight flight = to_regular_peer();
  flight.launch(1);
  flight.now = 300ms;
  flight.launch(1);
  flight.now += resend_delay;
  EXPECT_EQ(flight.probe(), Probe::none);
  flight.now += 1ns;
  EXPECT_THAT(flight.check(), IsEmpty());
  EXPECT_EQ(flight.recovery.choose_probe(flight.now, flight.window, false), Probe::none);
  EXPECT_EQ(flight.probe(), Probe::empty_packet);
}

TEST(LossRecovery, WithoutTailProbesARegularPeerIsWaitedForForEver) {
  Flight flight(true, false);
  flight.launch(1);
  EXPECT_EQ(flight.recovery.next_timeout(flight.window), never);
}

TEST(LossRecovery, AFullWindowIsProbedWithItsOldestPacket) {
  Flight flight = to_regular_peer();
  flight.launch(16);
  flight.wait_for_timeout();
  EXPECT_EQ(flight.probe(), Probe::oldest_packet);
}

TEST(LossRecovery, ACreateChannelPacketIsItsOwnProbeHoweverManyFollowIt) {
  Flight flight = to_regular_peer();
  Cargo creation;
  creation.flags = flag::create_channel;
  flight.launch(creation);
  flight.wait_for_timeout();
  flight.launch(1);
  EXPECT_EQ(flight.probe(), Probe::oldest_packet);
}

TEST(LossRecovery, StuckWithARegularPeerItResendsTheOldestAndEveryCarrier) {
  Flight flight = to_regular_peer();
  flight.launch(3);
  flight.launch(bare_carrier());
  flight.probe_in_vain(StuckRule::max_unanswered_timeouts);
  flight.wait_for_timeout();
  EXPECT_EQ(flight.probe(), Probe::all_that_may_help);
  EXPECT_THAT(
      flight.resend(flight.recovery.find_what_may_help(flight.window)),
      ElementsAre(whole(0, Resend::probe), whole(1, Resend::probe), whole(3, Resend::probe)));
}

TEST(LossRecovery, OnlyAnAnswerToTheLatestProbeEndsTheSilence) {
  for (const auto& [answered, next] :
       {std::pair(2U, Probe::all_that_may_help), std::pair(3U, Probe::empty_packet)}) {
    Flight flight = to_regular_peer();
    flight.launch(1);
    flight.probe_in_vain(StuckRule::max_unanswered_timeouts);
    flight.acknowledge(answered);
    flight.wait_for_timeout();
    EXPECT_EQ(flight.probe(), next);
  }
}

TEST(LossRecovery, StuckWithAnIrregularPeerItResendsCarriersBeyondItsBudget) {
  Flight flight = to_irregular_peer();
  flight.launch(3);
  flight.launch(bare_carrier());
  Cargo with_unreliable = bare_carrier();
  with_unreliable.strippable.push_back({0, 0, false});
  flight.launch(with_unreliable);
  for (std::uint32_t i = 0; i < StuckRule::max_unanswered_timeouts; ++i) {
    flight.wait_for_timeout();
    EXPECT_THAT(flight.check(), ElementsAre(timed_out(0), timed_out(1)));
  }
  flight.wait_for_timeout();
  EXPECT_THAT(flight.check(),
              ElementsAre(timed_out(0), timed_out(1), whole(3, Resend::timeout), timed_out(4)));
}

TEST(LossRecovery, ChecksWithinOneTimeoutCountAsOne) {
  Flight flight = to_irregular_peer();
  flight.launch(10);
  flight.launch(bare_carrier());
  flight.wait_for_timeout();
  for (std::uint32_t first = 0; first < 10; first += 2)
    EXPECT_THAT(flight.check(), ElementsAre(timed_out(first), timed_out(first + 1)));
}

}  // namespace
}  // namespace squall::mercury
