// Locks and condition variables.
#include "squall/sim/os/linux/tracing/futex_calls.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>

#include <algorithm>

#include "squall/sim/os/linux/tracing/call_table.hpp"

namespace squall::sim::tracing {
namespace {

constexpr std::uint32_t every_bit = FUTEX_BITSET_MATCH_ANY;

bool is_shared_futex(const Call& call) { return (call[1] & FUTEX_PRIVATE_FLAG) == 0; }

/// The longest waiting first.
std::vector<Thread*> waiters_on(const Call& call, std::uint32_t bits) {
  std::vector<Thread*> waiters;
  for (Thread& thread : call.thread.process.threads) {
    if (thread.wait.has_begun && thread.wait.futex == call[0] &&
        (thread.wait.futex_bits & bits) != 0)
      waiters.push_back(&thread);
  }
  std::ranges::sort(waiters, {}, [](const Thread* each) { return each->wait.futex_turn; });
  return waiters;
}

void release_waiter(GuestHost& host, Thread& thread) {
  thread.wait.futex = 0;
  host.wake(thread);
}

/// Of those after the first `most`, so many `more` are moved to another futex.
long wake_waiters(Call& call, std::uint32_t bits, long most, long more = 0) {
  long count = 0;
  for (Thread* thread : waiters_on(call, bits)) {
    if (count == most + more) break;
    if (count++ < most) {
      release_waiter(call.host, *thread);
    } else {
      thread->wait.futex = call[4];
    }
  }
  if (is_shared_futex(call)) wake_changed_futexes(call.host);
  return count;
}

void queue_on_futex(Call& call, std::uint32_t value, std::uint32_t bits) {
  Wait& wait = call.thread.wait;
  wait.futex = call[0];
  wait.futex_value = value;
  wait.futex_bits = bits;
  wait.futex_turn = ++call.host.futex_turns;
  wait.is_futex_shared = is_shared_futex(call);
}

Outcome wait_on_futex(Call& call, std::uint32_t bits, std::optional<clockid_t> clock) {
  if (!call.thread.wait.has_begun) {
    const auto value = static_cast<std::uint32_t>(call[2]);
    if (call.thread.read<std::uint32_t>(call[0]) != value) return call.idle(-EAGAIN);
    const Duration time = call.length_at(call[3]);
    call.time_out_in(clock ? call.time_until(*clock, time) : time);
    queue_on_futex(call, value, bits);
  }
  return call.thread.wait.futex == 0 ? 0 : call.wait(-ETIMEDOUT, -EINTR);
}

/// With one thread running at a time, there is no priority to inherit.
Outcome lock_inheriting(Call& call, bool may_wait) {
  const auto value = call.thread.read<std::uint32_t>(call[0]);
  const auto own = static_cast<std::uint32_t>(call.thread.id);
  if ((value & FUTEX_TID_MASK) == own) return -EDEADLK;
  if ((value & FUTEX_TID_MASK) == 0) {
    call.thread.write(call[0], value | own);
    return 0;
  }
  if (!may_wait) return call.idle(-EAGAIN);
  call.thread.write(call[0], value | FUTEX_WAITERS);
  call.time_out_in(call.time_until(CLOCK_REALTIME, call.length_at(call[3])));
  queue_on_futex(call, value | FUTEX_WAITERS, every_bit);
  return call.wait(-ETIMEDOUT, left_to_kernel);
}

Outcome on_futex(Call& call) {
  const auto bits = static_cast<std::uint32_t>(call[5]);
  const long most = std::max(call.integer(2), 1);
  const int operation = call.integer(1) & FUTEX_CMD_MASK;
  switch (operation) {
    case FUTEX_WAIT:
      return wait_on_futex(call, every_bit, {});
    case FUTEX_WAIT_BITSET:
      return wait_on_futex(
          call, bits, (call[1] & FUTEX_CLOCK_REALTIME) == 0 ? CLOCK_MONOTONIC : CLOCK_REALTIME);
    case FUTEX_WAKE:
      return wake_waiters(call, every_bit, most);
    case FUTEX_WAKE_BITSET:
      return wake_waiters(call, bits, most);
    case FUTEX_CMP_REQUEUE:
      if (call.thread.read<std::uint32_t>(call[0]) != bits) return -EAGAIN;
      [[fallthrough]];
    case FUTEX_REQUEUE:
      return wake_waiters(call, every_bit, call.integer(2), call.integer(3));
    case FUTEX_LOCK_PI:
    case FUTEX_TRYLOCK_PI:
      return lock_inheriting(call, operation == FUTEX_LOCK_PI);
    case FUTEX_UNLOCK_PI:
      call.thread.write(call[0], std::uint32_t{0});
      wake_waiters(call, every_bit, INT32_MAX);
      return 0;
    default:
      return call.refuse_call("futex with operation " + std::to_string(operation));
  }
}

}  // namespace

void wake_changed_futexes(GuestHost& host) {
  host.for_each_thread([&](Thread& thread) {
    const Wait& wait = thread.wait;
    if (!wait.has_begun || wait.futex == 0 || !wait.is_futex_shared) return;
    try {
      if (thread.read<std::uint32_t>(wait.futex) != wait.futex_value) release_waiter(host, thread);
    } catch (const BadAddress&) {
      release_waiter(host, thread);
    }
  });
}

CallFamily futex_calls() { return {{SYS_futex, on_futex}}; }

}  // namespace squall::sim::tracing
