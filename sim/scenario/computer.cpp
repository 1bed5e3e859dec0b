#include "squall/sim/scenario/computer.hpp"

#include "squall/sim/scenario/delay_keys.hpp"
#include "squall/sim/scenario/link_keys.hpp"

namespace squall::sim {
namespace {

void declare_stalls(const Value& value, std::vector<Period>& stalls) {
  if (value) stalls.clear();
  const auto declare_stall = [&](const Value& item) {
    item.object(
        [&](Keys& own) {
          declare_period(own, stalls.emplace_back());
          check_period(own, stalls.back());
        },
        "stall");
  };
  if (value.is_object()) declare_stall(value);
  if (value.describing() || !value.is_object()) value.list(0, 256, declare_stall);
}

void declare_reads(const Value& value, std::uint32_t& reads) {
  if (value.is_word()) {
    bool on_ticks = false;
    value.choice(on_ticks, {"on_arrival", "each_tick"});
    reads = on_ticks ? Computer::reads_all : Computer::reads_on_arrival;
  }
  if (value.describing() || !value.is_word()) value.integer(reads, 1, 1'000'000);
}

}  // namespace

void declare_computer(Keys& keys, Computer& computer) {
  const Value tick = keys.optional("tick", "In place of the scenario's `tick`.");
  tick.duration(computer.tick, 100us, 10s);
  if (tick) computer.ticks_are_frames = true;
  keys.optional("lateness", "Delays each of its ticks.").into(computer.lateness, declare_lateness);
  declare_stalls(
      keys.optional("stalls", "Times when it is frozen: datagrams, timers and its messages wait."),
      computer.stalls);
  declare_reads(
      keys.optional("reads",
                    "When it reads its socket: `on_arrival` by default, on each tick, or "
                    "at most so many datagrams on each. A read of TCP takes all there is."),
      computer.reads);
  declare_bytes_or_unlimited(
      keys.optional("socket_buffer",
                    "The bytes of datagrams that may wait to be read; more are dropped. By default "
                    "`unlimited`, as it always is for TCP."),
      computer.socket_buffer, 1);
}

}  // namespace squall::sim
