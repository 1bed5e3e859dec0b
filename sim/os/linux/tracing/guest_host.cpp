#include "squall/sim/os/linux/tracing/guest_host.hpp"

#include <sys/syscall.h>

#include <algorithm>
#include <csignal>

namespace squall::sim::tracing {
namespace {

void send_signal_of(const SignalTimer& timer, int id, pid_t process) {
  siginfo_t cause{};
  cause.si_signo = timer.signal;
  cause.si_code = SI_TIMER;
  cause.si_timerid = id;
  cause.si_value = std::bit_cast<sigval>(timer.value);
  timer.thread == 0 ? syscall(SYS_rt_sigqueueinfo, process, timer.signal, &cause)
                    : syscall(SYS_rt_tgsigqueueinfo, process, timer.thread, timer.signal, &cause);
}

}  // namespace

void GuestHost::wake(Thread& thread) {
  if (thread.state == Thread::State::ready) return;
  thread.state = Thread::State::ready;
  ready.push_back(&thread);
}

void GuestHost::alert_all() {
  for_each_thread([&](Thread& thread) {
    thread.may_have_signals = true;
    if (thread.state == Thread::State::waits) wake(thread);
  });
}

void GuestHost::wake_due() {
  const auto is_ready = [](const Wait::Watch& each) { return each.file->events(each.events) != 0; };
  for_each_thread([&](Thread& thread) {
    if ((thread.state == Thread::State::naps && thread.nap_ends <= now) ||
        (thread.state == Thread::State::waits &&
         (thread.wait.until <= now || std::ranges::any_of(thread.wait.watches, is_ready))))
      wake(thread);
  });
}

Time GuestHost::next_wake() {
  Time next = never;
  for_each_thread([&](const Thread& thread) {
    if (thread.state == Thread::State::waits) next = std::min(next, thread.wait.until);
    if (thread.state == Thread::State::naps) next = std::min(next, thread.nap_ends);
  });
  const auto consider = [&](const Countdown& each) {
    next = std::min(next, std::max(each.due, now + timer_slack));
  };
  for (const Process& process : processes) {
    consider(process.alarm);
    for (const auto& [id, timer] : process.timers) consider(timer.countdown);
  }
  for (const auto& [inode, file] : stand_ins) {
    if (file.timer && file.timer->expirations == 0) consider(file.timer->countdown);
  }
  return next;
}

Time GuestHost::deadline_in(Duration length) const {
  if (length == never) return never;
  return length <= 0ns ? now : reading + std::max(length, timer_slack);
}

void GuestHost::advance_to(Time time) {
  if (time != now) stops_since_rest = 0;
  now = time;
  reading = std::max(reading, time);
  fire_timers();
}

/// Threads that only ever wake each other, or one that only sends, would stop the clock for good.
bool GuestHost::is_worn_out() {
  constexpr std::uint64_t most_stops = 20'000;
  constexpr Duration cost_of_a_call = 1us;
  if (++stops_since_rest <= most_stops) return false;
  busy_until = now + most_stops * cost_of_a_call;
  return true;
}

void GuestHost::fire_timers() {
  for (const auto& [inode, file] : stand_ins) {
    if (!file.timer || file.timer->countdown.due > now) continue;
    file.timer->expirations += file.timer->countdown.take_expirations(now);
    file.timer->bell.ring();
  }
  for (Process& process : processes) {
    for (auto& [id, timer] : process.timers) {
      if (timer.countdown.take_expirations(now) == 0 || timer.signal == 0) continue;
      send_signal_of(timer, id, process.id);
      alert_all();
    }
    if (process.alarm.take_expirations(now) == 0) continue;
    kill(process.id, SIGALRM);
    alert_all();
  }
}

void GuestHost::forget_closed() {
  if (!std::exchange(may_have_closed, false)) return;
  std::erase_if(stand_ins, [](const auto& each) {
    const OpenFile& file = each.second;
    return (file.socket ? file.socket->bell : file.timer->bell).is_abandoned();
  });
}

UdpSocket* GuestHost::socket_for(const SocketAddress& to, const SocketAddress* from) {
  forget_closed();
  UdpSocket* best = nullptr;
  int best_fit = 1;
  std::uint64_t equals = 0;
  for (const auto& [inode, file] : stand_ins) {
    UdpSocket* const socket = file.socket.get();
    if (socket == nullptr || (socket->peer && from != nullptr && socket->peer != *from)) continue;
    const int fit = socket->fit(to) * (socket->peer ? 4 : 1);
    if (fit < best_fit) continue;
    equals = fit == best_fit ? equals + 1 : 1;
    best_fit = fit;
    // Those that share a port take an even part of the senders each. Otherwise the newest has all.
    if (from == nullptr || socket->option(SOL_SOCKET, SO_REUSEPORT) == 0 ||
        Random(from->last_word()).numbered(from->port).numbered(equals).below(equals) == 0)
      best = socket;
  }
  return best;
}

Buffer GuestHost::random_bytes(std::size_t count) {
  Buffer bytes;
  while (bytes.size() < count) append_le(bytes, random.bits());
  bytes.resize(count);
  return bytes;
}

}  // namespace squall::sim::tracing
