#include "squall/sim/engine/host/host.hpp"

#include <gmock/gmock.h>

namespace squall::sim {
namespace {

using testing::ElementsAre;

/// Asks to be woken once, at the time that a test gives it.
class Sleeper final : public Transport {
 public:
  SendResult send(Time /*now*/, const Message& /*message*/, Outbox& /*out*/) override {
    return SendResult::accepted;
  }
  void receive(Time /*now*/, const Route& /*route*/, Bytes /*datagram*/, Outbox& /*out*/) override {
  }
  void tick(Time now, Outbox& /*out*/) override {
    ticks.push_back(now);
    wake = never;
  }
  [[nodiscard]] Time next_wake() const override { return wake; }
  [[nodiscard]] Promises promises() const override { return {}; }

  Time wake = never;
  std::vector<Time> ticks;
};

/// A host that started 3 ms before time 0.
struct Running {
  explicit Running(Machine* machine = nullptr, bool in_kernel = false, Inbox* inbox = nullptr)
      : host(std::unique_ptr<Transport>(sleeper), scheduler,
             {.in_kernel = in_kernel,
              .start = -3ms,
              .tick = 10ms,
              .machine = machine,
              .inbox = inbox}) {}
  void ask_for(Time wake) {
    sleeper->wake = wake;
    host.receive({}, {}, out);
  }
  void ring() {
    scheduler.advance(scheduler.next_time());
    host.tick(out);
  }

  Scheduler scheduler{0ns};
  Sleeper* sleeper = new Sleeper;
  Host host;
  Outbox out;
};

TEST(Host, TicksOnItsOwnClockAndOnlyWhenAsked) {
  Running running;
  EXPECT_EQ(running.scheduler.next_time(), never);
  running.ask_for(11ms);
  EXPECT_EQ(running.scheduler.next_time(), 17ms);
  running.ring();
  EXPECT_THAT(running.sleeper->ticks, ElementsAre(20ms));
  EXPECT_EQ(running.scheduler.next_time(), never);
  running.ask_for(0ms);
  EXPECT_EQ(running.scheduler.next_time(), 27ms) << "no tick comes twice";
}

TEST(Host, StillOwesTheTickThatItIsLateFor) {
  const Computer late{.lateness = Delay::fixed(25ms)};
  Machine machine(late, never, Random(1));
  Running running(&machine);
  running.ask_for(10ms);
  running.scheduler.advance(30ms);
  running.ask_for(10ms);
  running.ring();
  EXPECT_THAT(running.sleeper->ticks, ElementsAre(35ms));
  EXPECT_EQ(machine.longest_lateness(), 25ms);
}

TEST(Host, InAStallNeitherReadsNorTicksButForTheKernel) {
  const Computer stalled{.stalls = {Period{0s, 1s}, Period{500ms, 1s}}};
  Machine machine(stalled, 1h, Random(1));
  for (const bool in_kernel : {false, true}) {
    Running running(&machine, in_kernel);
    running.ask_for(10ms);
    EXPECT_EQ(running.host.is_listening(), in_kernel);
    EXPECT_EQ(running.host.next_look(), 1500ms);
    EXPECT_EQ(running.scheduler.next_time(), in_kernel ? 7ms : 1500ms);
  }
  EXPECT_EQ(Machine(stalled, 700ms, Random(1)).when_running(0s), 700ms);
}

TEST(Host, ALateTickReadsTheSocketAndThenServicesTheTransport) {
  const Computer late{.lateness = Delay::fixed(4ms), .reads = Computer::reads_all};
  Machine machine(late, never, Random(1));
  Inbox inbox(machine, -3ms);
  Running running(&machine, false, &inbox);
  running.scheduler.advance(9ms);
  EXPECT_EQ(running.host.admit(100), 11ms) << "the tick of 7 ms has yet to come";
  running.scheduler.advance(11ms);
  running.ask_for(14ms);
  running.host.finish_reading();
  EXPECT_EQ(running.scheduler.next_time(), 11ms);
}

}  // namespace
}  // namespace squall::sim
