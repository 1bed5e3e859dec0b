#include "squall/sim/os/shared_core.hpp"

#include <sched.h>

#include <cstddef>

namespace squall::sim {
namespace {

/// As they were before any thread was bound.
const cpu_set_t& allowed_cores() {
  static const cpu_set_t allowed = [] {
    cpu_set_t cores{};
    sched_getaffinity(0, sizeof cores, &cores);
    return cores;
  }();
  return allowed;
}

void confine(std::int64_t other, const cpu_set_t& cores) {
  sched_setaffinity(0, sizeof cores, &cores);
  sched_setaffinity(static_cast<pid_t>(other), sizeof cores, &cores);
}

}  // namespace

void SharedCore::set_free() const { confine(other_, allowed_cores()); }

void SharedCore::bind_to_this_core() const {
  allowed_cores();
  cpu_set_t here{};
  CPU_SET(static_cast<std::size_t>(sched_getcpu()), &here);
  confine(other_, here);
}

}  // namespace squall::sim
