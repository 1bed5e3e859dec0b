#pragma once

#include <map>

#include "squall/sim/os/linux/tracing/tracee.hpp"

namespace squall::sim::tracing {

/// A thread has neither stopped nor ended in the time allowed.
struct Unresponsive {};

/// Waits for traced threads to stop or end, and keeps what others report meanwhile.
class Stops {
 public:
  /// It takes this process's alarm signal. `patience` is by the real clock.
  explicit Stops(Duration patience);

  /// Gives a status, as `waitpid` does. A thread that calls `exec` takes its `process`'s id. All
  /// these throw `Unresponsive`.
  int next_of(pid_t thread, pid_t process = 0);
  /// Of a thread that has been killed.
  int end_of(pid_t thread);

  /// Has the kernel make this call in place of the one that the thread is stopped in.
  long perform(Tracee& thread, long call, const CallArguments& arguments);
  /// Has a thread that is stopped after a call make another, by a `syscall` that is at `code`.
  long inject(Tracee& thread, Word code, long call, const CallArguments& arguments);
  /// Runs it to the next start or end of a call. False if it has ended instead.
  bool step_call(Tracee& thread);

 private:
  long finish_call(Tracee& thread, const user_regs_struct& before, bool has_begun);

  std::int64_t most_ticks_;
  std::map<pid_t, int> early_;
};

}  // namespace squall::sim::tracing
