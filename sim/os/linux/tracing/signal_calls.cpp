// Signals, and waiting for children. The kernel keeps both, and is asked only when it will not
// wait.
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>

#include "squall/sim/os/linux/tracing/call_table.hpp"

namespace squall::sim::tracing {
namespace {

Outcome send_signal(Call& call) {
  const long result = call.perform();
  call.host.may_have_killed = true;
  call.host.alert_all();
  return result;
}

/// Another host is another computer. A probe with no signal may be of a child that has ended.
Outcome signal_by_id(Call& call) {
  const pid_t id = call.integer(0);
  const bool has_two_ids = call.number() == SYS_tgkill || call.number() == SYS_rt_tgsigqueueinfo;
  if (call.integer(has_two_ids ? 2 : 1) == 0) return call.idle(left_to_kernel);
  bool is_here = id == 0;
  call.host.for_each_thread([&](const Thread& thread) {
    is_here = is_here || thread.id == id || (id < -1 && getpgid(thread.id) == -id);
  });
  return is_here ? send_signal(call) : -ESRCH;
}

Outcome on_rt_sigtimedwait(Call& call) {
  if ((SignalState(call.thread).pending & call.thread.read<Word>(call[0])) != 0)
    return left_to_kernel;
  call.time_out_in(call.length_at(call[2]));
  return call.wait(-EAGAIN, -EINTR);
}

/// `has_news` is asked after the kernel has answered 0.
Outcome wait_for_child(Call& call, std::size_t options_at, Word usage, auto has_news) {
  const bool may_wait = (call[options_at] & WNOHANG) == 0;
  if (!may_wait && call.has_spun_out()) return Outcome::Kind::naps;
  // The kernel gives any news before it heeds a signal, and knows whether to begin again.
  if (may_wait && call.wait(0, left_to_kernel).kind == left_to_kernel) return left_to_kernel;
  call.arguments.at(options_at) |= WNOHANG;
  const long result = call.perform();
  if (result == 0 && may_wait && !has_news()) return Outcome::Kind::waits_to_repeat;
  if (result >= 0) call.thread.offer(usage, rusage{});
  return result;
}

Outcome on_wait4(Call& call) {
  return wait_for_child(call, 2, call[3], [] { return false; });
}

Outcome on_waitid(Call& call) {
  return wait_for_child(call, 3, call[4], [&] {
    return call[2] == 0 || call.thread.read<siginfo_t>(call[2]).si_pid != 0;
  });
}

}  // namespace

CallFamily signal_calls() {
  return {{SYS_kill, signal_by_id},
          {SYS_tkill, signal_by_id},
          {SYS_tgkill, signal_by_id},
          {SYS_rt_sigqueueinfo, signal_by_id},
          {SYS_rt_tgsigqueueinfo, signal_by_id},
          {SYS_pidfd_send_signal, send_signal},
          {SYS_pause, [](Call& call) { return call.wait(0, -EINTR); }},
          {SYS_rt_sigsuspend, [](Call& call) { return call.wait(0, left_to_kernel, call[0]); }},
          {SYS_rt_sigtimedwait, on_rt_sigtimedwait},
          {SYS_wait4, on_wait4},
          {SYS_waitid, on_waitid}};
}

}  // namespace squall::sim::tracing
