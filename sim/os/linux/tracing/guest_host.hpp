#pragma once

#include <set>

#include <algorithm>
#include "squall/sim/base/programs.hpp"
#include "squall/sim/base/random.hpp"
#include "squall/sim/os/linux/tracing/threads.hpp"

namespace squall::sim::tracing {

/// One simulated computer: the processes of one command, and what they share.
struct GuestHost {
  /// Linux lets a timer be this late, so no wait is shorter.
  static constexpr Duration timer_slack = 50us;

  void for_each_thread(auto visit) {
    std::ranges::for_each(processes,
                          [&](Process& process) { std::ranges::for_each(process.threads, visit); });
  }
  void wake(Thread& thread);
  /// Has every thread that waits look again, since a signal may have come or a child ended.
  void alert_all();
  /// Wakes those whose time or files are ready.
  void wake_due();
  [[nodiscard]] Time next_wake();
  /// `now` if it has passed by the program's own clock.
  [[nodiscard]] Time deadline_in(Duration length) const;
  void advance_to(Time time);
  void fire_timers();
  /// Counts a stop. After very many with no time passing, the host must rest until `busy_until`.
  bool is_worn_out();

  /// Forgets the sockets and timers that no process has any more.
  void forget_closed();
  /// Null if none takes it. With no sender, connected sockets count too.
  UdpSocket* socket_for(const SocketAddress& to, const SocketAddress* from);
  [[nodiscard]] Buffer random_bytes(std::size_t count);

  std::uint32_t number = 0;
  Random random{0};
  std::optional<std::size_t> socket_buffer{};
  Time now{};
  Time reading = Time::min();  ///< The clock as it was last read, which may be a little ahead.

  std::uint64_t stops_since_rest = 0;
  Time busy_until = Time::min();

  pid_t first_process = 0;
  std::list<Process> processes{};
  std::deque<Thread*> ready{};
  std::uint64_t futex_turns = 0;
  bool may_have_killed = false;

  /// In order of making, each with the inode of the program's end.
  std::vector<std::pair<ino_t, OpenFile>> stand_ins{};
  bool may_have_closed = false;
  std::set<std::string> local_names{};  ///< Of the local sockets that it has bound.
};

}  // namespace squall::sim::tracing
