// Timers that are files, and those that send signals.
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>

#include <csignal>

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

Outcome tell_countdown(const Call& call, const Countdown& countdown, Word address) {
  call.thread.offer(address, itimerspec{as_timespec(countdown.interval),
                                        as_timespec(left_of(countdown, call.host))});
  return 0;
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
  return tell_countdown(call, file->timer->countdown, address);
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

Outcome on_timer_create(Call& call) {
  // The start of a `sigevent`.
  struct Request {
    Word value;
    int signal;
    int how;
    pid_t thread;
  };
  const clockid_t clock = call.integer(0);
  if (clock < 0 || clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID)
    return call.refuse_call("timer_create for processor time", EINVAL);
  std::map<int, SignalTimer>& timers = call.thread.process.timers;
  const int id = timers.empty() ? 0 : timers.rbegin()->first + 1;
  const Request asked = call[1] == 0 ? Request{static_cast<Word>(id), SIGALRM, SIGEV_SIGNAL, 0}
                                     : call.thread.read<Request>(call[1]);
  call.thread.write(call[2], id);
  timers[id] = {clock, asked.how == SIGEV_NONE ? 0 : asked.signal,
                asked.how == SIGEV_THREAD_ID ? asked.thread : 0, asked.value};
  return 0;
}

Outcome use_signal_timer(Call& call) {
  std::map<int, SignalTimer>& timers = call.thread.process.timers;
  const auto found = timers.find(call.integer(0));
  if (found == timers.end()) return -EINVAL;
  SignalTimer& timer = found->second;
  if (call.number() == SYS_timer_gettime)
    return call.idle(tell_countdown(call, timer.countdown, call[1]));
  if (call.number() == SYS_timer_settime) {
    tell_countdown(call, timer.countdown, call[3]);
    const bool is_absolute = (call[1] & TIMER_ABSTIME) != 0;
    timer.countdown =
        countdown_at(call, call[2], 1ns, is_absolute ? std::optional(timer.clock) : std::nullopt);
  }
  if (call.number() == SYS_timer_delete) timers.erase(found);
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
          {SYS_timer_create, on_timer_create},
          {SYS_timer_settime, use_signal_timer},
          {SYS_timer_gettime, use_signal_timer},
          {SYS_timer_getoverrun, use_signal_timer},
          {SYS_timer_delete, use_signal_timer},
          {SYS_setitimer, on_setitimer},
          {SYS_getitimer, [](Call& call) { return tell_alarm(call, call[1]); }},
          {SYS_alarm, on_alarm}};
}

}  // namespace squall::sim::tracing
