#include "squall/sim/system/interrupt.hpp"

#include <atomic>
#include <csignal>

namespace squall::sim {
namespace {

std::atomic<bool> interrupt_seen;

}  // namespace

void catch_interrupts() {
  for (const int signal : {SIGINT, SIGTERM})
    std::signal(signal, [](int) { interrupt_seen = true; });
}

bool interrupted() { return interrupt_seen.load(std::memory_order_relaxed); }

}  // namespace squall::sim
