#include "squall/sim/system/interrupt.hpp"

#include <sys/mman.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <new>

#include "squall/sim/system/system_call.hpp"

namespace squall::sim {
namespace {

using InterruptClock = std::chrono::steady_clock;

/// `timeout` signals its child and then its whole group, which is one request heard twice.
constexpr std::chrono::milliseconds echo_window{200};

constexpr InterruptClock::time_point not_interrupted{};
using Moment = std::atomic<InterruptClock::time_point>;
Moment never_interrupted;
Moment* first_interrupt = &never_interrupted;
thread_local TimeLimit::Moment threads_time_ends = TimeLimit::none;

void on_interrupt(int /*signal*/) {
  const auto now = InterruptClock::now();
  auto first = not_interrupted;
  if (!first_interrupt->compare_exchange_strong(first, now) && now - first > echo_window)
    std::_Exit(130);
}

}  // namespace

void catch_interrupts() {
  // Forked children see it too, though the signal may come to this process alone.
  void* const shared =
      mmap(nullptr, sizeof(Moment), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  check_call(shared != MAP_FAILED, "mmap");
  first_interrupt = new (shared) Moment(not_interrupted);
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, on_interrupt);
}

bool interrupted() {
  return first_interrupt->load(std::memory_order_relaxed) != not_interrupted ||
         (threads_time_ends != TimeLimit::none && InterruptClock::now() >= threads_time_ends);
}

TimeLimit::TimeLimit(Moment ends) { threads_time_ends = ends; }

TimeLimit::~TimeLimit() { threads_time_ends = none; }

}  // namespace squall::sim
