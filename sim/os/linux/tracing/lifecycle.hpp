#pragma once

#include "squall/sim/os/linux/tracing/call.hpp"

namespace squall::sim::tracing {

/// Keeps a host's processes and threads in step with the kernel's, as they begin and end. Each
/// change is complete before another thread runs, so the real scheduler never shows.
class Lifecycle {
 public:
  Lifecycle(Facilities& facilities, GuestHost& host) : facilities_(facilities), host_(host) {}

  Process& add_process(pid_t id);
  /// For a thread that is stopped at the event of that.
  void cloned(Thread& parent, bool is_vfork);
  void executed(Thread& thread);
  /// For one that is stopped in `exit`, or in `exit_group`.
  void exit_thread(Thread& thread);
  void exit_process(Thread& thread);
  /// For one that is about to take a signal.
  void signalled(Thread& thread);
  /// One of its threads has reported this ending.
  void died(Thread& thread, int status);
  /// Takes the endings of the processes that have been sent SIGKILL.
  void bury_killed();

 private:
  void add_thread(Process& process, pid_t id);
  void forget_thread(Thread& thread);
  void bury(Process& process);
  void release_parent(Process& process);
  void crash(Process& process, const std::string& deed);

  Facilities& facilities_;
  GuestHost& host_;
};

}  // namespace squall::sim::tracing
