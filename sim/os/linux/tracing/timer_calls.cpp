// Timers that are files, and the one that sends SIGALRM.
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>

#include "squall/sim/os/linux/tracing/call_table.hpp"

namespace squall::sim::tracing {
namespace {

Duration left_of(const Countdown& countdown, const GuestHost& host) {
  return countdown.due == never ? 0ns : std::max(countdown.due - host.reading, 1ns);
}

/// From an `itimerspec`, or an `itimerval`. With a `clock`, its first time is by that.
Countdown countdown_at(const Call& call, Word address, Duration unit,
                       std::optional<clockid_t> clock = {}) {
  const Duration interval = call.length_at(address, unit);
  const Duration first = call.length_at(address + sizeof(timespec), unit);
  if (first == 0ns || first == never) return {};
  return {call.host.reading + (clock ? call.time_until(*clock, first) : first),
          interval == never ? 0ns : interval};
}

Outcome on_timerfd_create(Call& call) {
  return call.open_stand_in(call.integer(1), [&](Descriptor ours) {
    return OpenFile{.kind = OpenFile::Kind::timer,
                    .timer = std::make_shared<TimerFile>(
                        TimerFile{Doorbell(std::move(ours)), call.integer(0)})};
  });
}

Outcome tell_timer(Call& call, Word address) {
  const auto file = call.file(call.integer(0));
  if (!file || !file->timer) return file ? -EINVAL : -EBADF;
  const Countdown& countdown = file->timer->countdown;
  call.thread.offer(address, itimerspec{as_timespec(countdown.interval),
                                        as_timespec(left_of(countdown, call.host))});
  return 0;
}

Outcome on_timerfd_settime(Call& call) {
  if (const Outcome told = tell_timer(call, call[3]); told.result != 0) return told;
  const auto file = call.file(call.integer(0));
  TimerFile& timer = *file->timer;
  const bool is_absolute = (call[1] & TFD_TIMER_ABSTIME) != 0;
  timer.countdown =
      countdown_at(call, call[2], 1ns, is_absolute ? std::optional(timer.clock) : std::nullopt);
  timer.expirations = 0;
  timer.bell.silence(file->copy);
  call.host.fire_timers();
  return 0;
}

Outcome tell_alarm(Call& call, Word address) {
  if (call.integer(0) != ITIMER_REAL)
    return call.refuse_call("setitimer for processor time", EINVAL);
  const Countdown& alarm = call.thread.process.alarm;
  call.thread.offer(address,
                    itimerval{as_timeval(alarm.interval), as_timeval(left_of(alarm, call.host))});
  return 0;
}

Outcome on_setitimer(Call& call) {
  const Outcome told = tell_alarm(call, call[2]);
  if (call.integer(0) == ITIMER_REAL)
    call.thread.process.alarm = call[1] == 0 ? Countdown() : countdown_at(call, call[1], 1us);
  return told;
}

Outcome on_alarm(Call& call) {
  Countdown& alarm = call.thread.process.alarm;
  const Duration left = left_of(alarm, call.host);
  const auto seconds = static_cast<std::uint32_t>(call[0]);
  alarm = {seconds == 0 ? never : call.host.reading + seconds * 1s};
  return (left + 1s - 1ns) / 1s;
}

}  // namespace

CallFamily timer_calls() {
  return {{SYS_timerfd_create, on_timerfd_create},
          {SYS_timerfd_settime, on_timerfd_settime},
          {SYS_timerfd_gettime, [](Call& call) { return tell_timer(call, call[1]); }},
          {SYS_setitimer, on_setitimer},
          {SYS_getitimer, [](Call& call) { return tell_alarm(call, call[1]); }},
          {SYS_alarm, on_alarm}};
}

}  // namespace squall::sim::tracing
