// Clocks and sleeps.
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/times.h>

#include "squall/sim/os/linux/tracing/call_table.hpp"

namespace squall::sim::tracing {
namespace {

Outcome with_reading(Call& call, clockid_t clock, auto tell) {
  if (call.has_spun_out(Call::weight_of_reading)) return Outcome::Kind::naps;
  return tell(++call.host.reading + call.offset_of(clock));
}

Outcome on_clock_gettime(Call& call) {
  return with_reading(call, call.integer(0), [&](Duration time) {
    call.thread.write(call[1], as_timespec(time));
    return 0;
  });
}

Outcome on_gettimeofday(Call& call) {
  return with_reading(call, CLOCK_REALTIME, [&](Duration time) {
    call.thread.offer(call[0], as_timeval(time));
    call.thread.offer(call[1], std::array<int, 2>{});
    return 0;
  });
}

Outcome on_time(Call& call) {
  return with_reading(call, CLOCK_REALTIME, [&](Duration time) {
    call.thread.offer(call[0], time / 1s);
    return time / 1s;
  });
}

Outcome on_times(Call& call) {
  return with_reading(call, CLOCK_MONOTONIC, [&](Duration time) {
    call.thread.offer(call[0], tms{});
    return time / 10ms;
  });
}

Outcome sleep_for(Call& call, Duration length, Word remainder) {
  call.time_out_in(length);
  const Outcome outcome = call.wait(0, -EINTR);
  if (outcome.result == -EINTR)
    call.thread.offer(remainder,
                      as_timespec(std::min<Time>(call.thread.wait.until, call.host.now + 876'000h) -
                                  call.host.now));
  return outcome;
}

Outcome on_nanosleep(Call& call) { return sleep_for(call, call.length_at(call[0]), call[1]); }

Outcome on_clock_nanosleep(Call& call) {
  const Duration time = call.thread.wait.has_begun ? never : call.length_at(call[2]);
  return (call[1] & TIMER_ABSTIME) == 0
             ? sleep_for(call, time, call[3])
             : sleep_for(call, call.time_until(call.integer(0), time), 0);
}

}  // namespace

CallFamily time_calls() {
  return {{SYS_clock_gettime, on_clock_gettime},
          {SYS_gettimeofday, on_gettimeofday},
          {SYS_time, on_time},
          {SYS_times, on_times},
          {SYS_nanosleep, on_nanosleep},
          {SYS_clock_nanosleep, on_clock_nanosleep},
          {SYS_sched_yield, [](Call& call) { return call.idle(Outcome::Kind::yields); }}};
}

}  // namespace squall::sim::tracing
