#include "squall/sim/engine/host/machine.hpp"

#include <algorithm>

namespace squall::sim {

Time Machine::when_fired(Time due) {
  if (!computer_.lateness) return when_running(due);
  Random own = random_.numbered(static_cast<std::uint64_t>(due.count()));
  const Duration late = computer_.lateness->draw(own);
  longest_lateness_ = std::max(longest_lateness_, late);
  return when_running(due + late);
}

Time Machine::after_stalls(Time time) {
  if (time >= last_stall_.first && time <= last_stall_.second) return last_stall_.second;
  const Time asked = time;
  for (bool stalled = true; stalled && time < sound_from_;) {
    stalled = false;
    for (const Period& stall : stalls_) {
      const auto [holds, changes] = stall.state_at(time);
      if (holds && time < sound_from_) time = std::min(changes, sound_from_);
      stalled = stalled || holds;
    }
  }
  if (time > asked) last_stall_ = {asked, time};
  return time;
}

}  // namespace squall::sim
