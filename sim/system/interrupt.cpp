#include "squall/sim/system/interrupt.hpp"

#include <atomic>
#include <csignal>
#include <cstdlib>

namespace squall::sim {
namespace {

std::atomic<bool> interrupt_seen;

}  // namespace

void catch_interrupts() {
  for (const int signal : {SIGINT, SIGTERM})
    std::signal(signal, [](int) {
      if (interrupt_seen.exchange(true)) std::_Exit(130);
    });
}

bool interrupted() { return interrupt_seen.load(std::memory_order_relaxed); }

}  // namespace squall::sim
