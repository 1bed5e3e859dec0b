#include "squall/sim/os/shared_core.hpp"

#include <cstddef>

namespace squall::sim {

SharedCore::SharedCore(pid_t other) : other_(other) {
  sched_getaffinity(0, sizeof allowed_, &allowed_);
}

/// Now and then both are set free for a few turns, so that the kernel can move them off a busy
/// core.
void SharedCore::take_turn() {
  constexpr std::uint32_t round = 4096;
  constexpr std::uint32_t free_turns = 8;
  const std::uint32_t turn = ++turns_ % round;
  if (turn == 0) confine(allowed_);
  if (turn != free_turns) return;
  cpu_set_t here{};
  CPU_SET(static_cast<std::size_t>(sched_getcpu()), &here);
  confine(here);
}

void SharedCore::confine(const cpu_set_t& cores) const {
  sched_setaffinity(0, sizeof cores, &cores);
  sched_setaffinity(other_, sizeof cores, &cores);
}

}  // namespace squall::sim
