#include "squall/sim/engine/game/frame_clock.hpp"

namespace squall::sim {

FrameClock::FrameClock(const GameParts& parts, std::uint32_t client, Direction sends, double phase)
    : machine_(&parts.machines.of(client, sends)) {
  const Flow& flow = parts.spec.scenario.flows[parts.flow(sends)];
  const Computer& computer = machine_->computer();
  is_on_ticks_ = is_made_on_ticks(flow, computer);
  period_ns_ =
      is_on_ticks_
          ? static_cast<double>(flow.period_in_ticks(computer.tick) * computer.tick.count())
          : 1e9 / flow.rate;
  start_ = Time(static_cast<std::int64_t>(phase * period_ns_));
  if (!is_on_ticks_) return;
  const Time program = parts.spec.start_of_end(client, sends);
  start_ = program + round_up(start_ - start_ % computer.tick - program, computer.tick);
}

void FrameClock::schedule_next(const GameParts& parts, std::uint32_t event) {
  while (next_ > 0 && due(next_) <= parts.now()) ++next_;
  // The period is rounded, so the frame that belongs at the very end may fall just short of it.
  const Time end = parts.spec.scenario.duration;
  if (due(next_) + 1ns >= end) return;
  const Time fired = machine_->when_fired(due(next_++));
  if (fired < end) parts.events.schedule(std::max(fired, parts.now()), event);
}

}  // namespace squall::sim
