#include "squall/sim/system/interrupt.hpp"

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdlib>

namespace squall::sim {
namespace {

using InterruptClock = std::chrono::steady_clock;

/// `timeout` signals its child and then its whole group, which is one request heard twice.
constexpr std::chrono::milliseconds echo_window{200};

constexpr InterruptClock::time_point not_interrupted{};
std::atomic<InterruptClock::time_point> first_interrupt;

void on_interrupt(int /*signal*/) {
  const auto now = InterruptClock::now();
  auto first = not_interrupted;
  if (!first_interrupt.compare_exchange_strong(first, now) && now - first > echo_window)
    std::_Exit(130);
}

}  // namespace

void catch_interrupts() {
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, on_interrupt);
}

bool interrupted() { return first_interrupt.load(std::memory_order_relaxed) != not_interrupted; }

}  // namespace squall::sim
