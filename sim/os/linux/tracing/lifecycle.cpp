#include "squall/sim/os/linux/tracing/lifecycle.hpp"

#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>

#include "squall/sim/base/files.hpp"
#include "squall/sim/os/linux/system_call.hpp"
#include "squall/sim/os/linux/tracing/core_file.hpp"
#include "squall/sim/os/linux/tracing/file_calls.hpp"
#include "squall/sim/os/linux/tracing/futex_calls.hpp"
#include "squall/sim/os/linux/tracing/launch.hpp"

namespace squall::sim::tracing {

Process& Lifecycle::add_process(pid_t id) {
  Process& process = host_.processes.emplace_back(
      Process{id, Descriptor(static_cast<int>(syscall(SYS_pidfd_open, id, 0)))});
  check_call(static_cast<bool>(process.handle), "pidfd_open");
  add_thread(process, id);
  return process;
}

void Lifecycle::add_thread(Process& process, pid_t id) {
  host_.ready.push_back(&process.threads.emplace_back(id, process));
}

void Lifecycle::forget_thread(Thread& thread) {
  std::erase(host_.ready, &thread);
  if (facilities_.running == &thread) facilities_.running = nullptr;
  thread.process.threads.remove_if([gone = &thread](const Thread& each) { return &each == gone; });
}

void Lifecycle::cloned(Thread& parent, bool is_vfork) {
  constexpr std::size_t most_threads = 4096;
  Word message = 0;
  parent.control(PTRACE_GETEVENTMSG, 0, reinterpret_cast<Word>(&message));
  const auto id = static_cast<pid_t>(message);
  // An orphan that once had this id may have left its ending.
  while (!WIFSTOPPED(facilities_.stops.next_of(id))) continue;
  if (host_.processes.size() + parent.process.threads.size() > most_threads)
    throw BadInput("a program has made more threads and processes than the limit of 4096");
  if (tgkill(parent.process.id, id, 0) == 0) {
    add_thread(parent.process, id);
    return;
  }
  Process& child = add_process(id);
  if (!is_vfork) return;
  child.held_parent = parent.id;
  parent.state = Thread::State::held;
}

void Lifecycle::release_parent(Process& process) {
  const pid_t parent = std::exchange(process.held_parent, 0);
  host_.for_each_thread([&](Thread& thread) {
    if (thread.id == parent) host_.wake(thread);
  });
}

void Lifecycle::executed(Thread& thread) {
  Process& process = thread.process;
  while (process.threads.size() > 1)
    forget_thread(&process.threads.front() == &thread ? process.threads.back()
                                                      : process.threads.front());
  thread.id = process.id;
  process.files.clear();
  process.timers.clear();
  process.places_seen.clear();
  thread.polled_socket.reset();
  host_.may_have_closed = true;
  release_parent(process);
  try {
    if (!prepare_after_exec(facilities_, host_, thread))
      throw BadInput(name_of_thread(thread) +
                     " is 32-bit code; Squall runs only programs for x86-64");
  } catch (const BadAddress&) {
    throw BadInput(
        name_of_thread(thread) +
        " cannot be traced; see that its file can be read, and its arguments are not huge");
  }
}

/// A process's files can be borrowed only while its first thread lives, so that one ends last.
void Lifecycle::exit_thread(Thread& thread) {
  Process& process = thread.process;
  if (process.threads.size() == 1) {
    exit_process(thread);
    return;
  }
  if (thread.id == process.id) {
    thread.state = Thread::State::held;
    return;
  }
  thread.control(PTRACE_CONT);
  facilities_.stops.end_of(thread.id);
  forget_thread(thread);
  wake_changed_futexes(host_);
  Thread& first = process.threads.front();
  if (process.threads.size() == 1 && first.is_in_call && first.registers.orig_rax == SYS_exit)
    host_.wake(first);
}

void Lifecycle::exit_process(Thread& thread) {
  Process& process = thread.process;
  const auto status = static_cast<std::uint8_t>(thread.registers.rdi);
  if (status != 0 && process.id == host_.first_process)
    crash(process, "ended with exit status " + std::to_string(status));
  thread.control(PTRACE_CONT);
  bury(process);
}

/// A script may hide the ending of what it starts, so a fault counts in any process.
void Lifecycle::signalled(Thread& thread) {
  constexpr std::array faults{SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS};
  constexpr std::array stopping{SIGSTOP, SIGTSTP, SIGTTIN, SIGTTOU};
  const int signal = thread.signal_to_deliver;
  const bool is_fault = std::ranges::count(faults, signal) > 0;
  if (!is_fault && std::ranges::count(stopping, signal) == 0) return;
  const SignalState signals(thread);
  if (((signals.caught | signals.ignored) & SignalState::bit(signal)) == 0) {
    crash(thread.process,
          "crashed, with " + describe_ending(signal) + " in " + name_of_thread(thread));
  } else if ((signals.caught & SignalState::bit(signal)) == 0) {
    thread.signal_to_deliver = 0;
  }
}

void Lifecycle::died(Thread& thread, int status) {
  Process& process = thread.process;
  forget_thread(thread);
  if (status != 0 && process.id == host_.first_process)
    crash(process, "ended with " + describe_ending(status));
  bury(process);
}

void Lifecycle::crash(Process& process, const std::string& deed) {
  flush_lines(facilities_.world, host_, process);
  facilities_.world.fail(host_.number, ForeignFault(deed));
}

void Lifecycle::bury(Process& process) {
  while (!process.threads.empty()) {
    facilities_.stops.end_of(process.threads.back().id);
    forget_thread(process.threads.back());
  }
  flush_lines(facilities_.world, host_, process);
  release_parent(process);
  host_.processes.remove_if([gone = &process](const Process& each) { return &each == gone; });
  // Its children may have asked to be killed with it.
  host_.may_have_closed = host_.may_have_killed = true;
  host_.alert_all();
  wake_changed_futexes(host_);
  if (host_.processes.empty()) facilities_.world.end(host_.number);
}

void Lifecycle::bury_killed() {
  while (std::exchange(host_.may_have_killed, false)) {
    const auto killed = std::ranges::find_if(host_.processes, [](const Process& process) {
      return !Tracee(process.id).load_registers();
    });
    if (killed == host_.processes.end()) return;
    Thread& first = killed->threads.front();
    died(first, facilities_.stops.end_of(first.id));
  }
}

}  // namespace squall::sim::tracing
