#include "squall/sim/os/linux/tracing/stops.hpp"

#include <sys/ptrace.h>
#include <sys/time.h>
#include <sys/wait.h>

#include <csignal>

#include "squall/sim/os/linux/system_call.hpp"

namespace squall::sim::tracing {
namespace {

/// Ticks are counted, and no clock is read, so that a suspended job does not look hung.
constexpr std::chrono::microseconds watchdog_tick = 100ms;

}  // namespace

Stops::Stops(Duration patience) : most_ticks_(patience / watchdog_tick) {
  struct sigaction interrupting{};
  interrupting.sa_handler = [](int /*signal*/) {};
  sigaction(SIGALRM, &interrupting, nullptr);
  const itimerval ticking{{0, watchdog_tick.count()}, {0, watchdog_tick.count()}};
  setitimer(ITIMER_REAL, &ticking, nullptr);
}

int Stops::next_of(pid_t thread, pid_t process) {
  if (const auto kept = early_.extract(thread)) return kept.mapped();
  for (std::int64_t ticks = 0; ticks <= most_ticks_;) {
    int status = 0;
    // A process's first thread reports its end only when the others' have been taken.
    const pid_t id = waitpid(-1, &status, __WALL);
    check_call(id > 0 || errno == EINTR, "waitpid");
    if (id == thread || (id == process && status >> 16 == PTRACE_EVENT_EXEC)) return status;
    if (id > 0) early_[id] = status;
    ticks += id > 0 ? 0 : 1;
  }
  throw Unresponsive();
}

int Stops::end_of(pid_t thread) {
  int status = next_of(thread);
  while (WIFSTOPPED(status)) status = next_of(thread);
  return status;
}

bool Stops::step_call(Tracee& thread) {
  constexpr int at_call = SIGTRAP | 0x80;
  for (;;) {
    thread.control(PTRACE_SYSCALL);
    const int status = next_of(thread.id);
    if (WIFSTOPPED(status) && WSTOPSIG(status) == at_call) return true;
    if (WIFSTOPPED(status)) continue;
    early_[thread.id] = status;
    return false;
  }
}

long Stops::finish_call(Tracee& thread, const user_regs_struct& before, bool has_begun) {
  thread.store_registers();
  const bool lives = (has_begun || step_call(thread)) && step_call(thread);
  const long result =
      lives && thread.load_registers() ? static_cast<long>(thread.registers.rax) : -EINTR;
  thread.registers = before;
  return result;
}

long Stops::perform(Tracee& thread, long call, const CallArguments& arguments) {
  const user_regs_struct before = thread.registers;
  thread.registers.orig_rax = static_cast<Word>(call);
  thread.set_arguments(arguments);
  return finish_call(thread, before, true);
}

long Stops::inject(Tracee& thread, Word code, long call, const CallArguments& arguments) {
  const user_regs_struct before = thread.registers;
  thread.registers.rip = code;
  thread.registers.rax = static_cast<Word>(call);
  thread.set_arguments(arguments);
  return finish_call(thread, before, false);
}

}  // namespace squall::sim::tracing
