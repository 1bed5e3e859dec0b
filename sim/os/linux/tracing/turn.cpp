#include "squall/sim/os/linux/tracing/turn.hpp"

#include <fmt/format.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <csignal>

#include "squall/sim/base/units.hpp"
#include "squall/sim/os/linux/tracing/call_table.hpp"
#include "squall/sim/os/linux/tracing/core_file.hpp"
#include "squall/sim/os/linux/tracing/instructions.hpp"
#include "squall/sim/os/linux/tracing/lifecycle.hpp"

namespace squall::sim::tracing {
namespace {

class Turn {
 public:
  Turn(Facilities& facilities, GuestHost& host, Thread& thread)
      : facilities_(facilities), host_(host), thread_(thread) {}

  void take() {
    facilities_.running = &thread_;
    while (goes_on()) {
      if (thread_.is_in_call) {
        settle_call();
      } else if (host_.is_worn_out()) {
        host_.ready.push_front(&thread_);
        return;
      } else {
        run_to_next_stop();
      }
      lifecycle_.bury_killed();
    }
  }

 private:
  [[nodiscard]] bool goes_on() const {
    return facilities_.running != nullptr && thread_.state == Thread::State::ready && !has_yielded_;
  }

  /// Computing takes no time, so a thread that waits by asking again and again would wait for ever.
  /// The longer it has done so, the longer its naps. A datagram ends one.
  void nap() {
    constexpr std::int64_t patience_after = 1024;
    const Duration length = std::clamp<Duration>(thread_.spun / 8, GuestHost::timer_slack, 1ms);
    thread_.state = Thread::State::naps;
    thread_.nap_ends = host_.now + length;
    thread_.patience = patience_after;
    thread_.spun += length;
  }

  void settle_call() {
    using enum Outcome::Kind;
    Call call(facilities_, host_, thread_);
    if (call.number() == SYS_exit_group || call.number() == SYS_exit) {
      call.number() == SYS_exit ? lifecycle_.exit_thread(thread_)
                                : lifecycle_.exit_process(thread_);
      return;
    }
    const Outcome outcome = handle(call);
    if (outcome.kind == waits || outcome.kind == waits_to_repeat)
      thread_.state = Thread::State::waits;
    if (outcome.kind == waits) return;
    thread_.wait = {};
    if (outcome.kind == naps) {
      nap();
      return;
    }
    thread_.is_in_call = false;
    if (outcome.kind == waits_to_repeat) {
      constexpr Word size_of_syscall = 2;
      thread_.registers.rip -= size_of_syscall;
      thread_.answer(call.number());
    } else if (outcome.kind != left_to_kernel) {
      thread_.answer(outcome.result);
    }
    if (outcome.kind != yields) return;
    has_yielded_ = true;
    host_.wake_due();
    host_.ready.push_back(&thread_);
  }

  void run_to_next_stop() {
    ClockPage& clock = facilities_.clock;
    clock.reading = host_.reading;
    clock.patience = thread_.patience;
    const bool is_empty = thread_.polled_socket && !thread_.polled_socket->is_readable();
    clock.empty_socket = is_empty ? thread_.polled_descriptor : -1;
    thread_.control(PTRACE_CONT, 0, static_cast<Word>(std::exchange(thread_.signal_to_deliver, 0)));
    const int status = facilities_.stops.next_of(thread_.id, thread_.process.id);
    // The page is the program's to spoil.
    host_.reading = std::clamp(clock.reading, host_.reading, host_.reading + 1ms);
    thread_.patience = std::clamp<std::int64_t>(clock.patience, -1, thread_.patience);
    if (!WIFSTOPPED(status)) {
      lifecycle_.died(thread_, status);
      return;
    }
    switch (const int event = status >> 16) {
      case PTRACE_EVENT_SECCOMP:
        thread_.is_in_call = thread_.load_registers();
        return;
      case PTRACE_EVENT_CLONE:
      case PTRACE_EVENT_FORK:
      case PTRACE_EVENT_VFORK:
        lifecycle_.cloned(thread_, event == PTRACE_EVENT_VFORK);
        return;
      case PTRACE_EVENT_EXEC:
        lifecycle_.executed(thread_);
        return;
      default:
        take_signal(WSTOPSIG(status));
    }
  }

  void take_signal(int signal) {
    const Call asker(facilities_, host_, thread_);
    Instruction instruction = Instruction::other;
    try {
      if (signal == SIGSEGV)
        instruction =
            emulate_instruction(thread_, ++host_.reading + asker.offset_of(CLOCK_BOOTTIME));
    } catch (const BadAddress&) {
      instruction = Instruction::other;
    }
    if (instruction == Instruction::reads_clock && asker.has_spun_out(Call::weight_of_reading))
      nap();
    if (instruction != Instruction::other) return;
    thread_.signal_to_deliver = signal;
    lifecycle_.signalled(thread_);
  }

  Facilities& facilities_;
  GuestHost& host_;
  Thread& thread_;
  Lifecycle lifecycle_{facilities_, host_};
  bool has_yielded_ = false;
};

}  // namespace

void give_turn(Facilities& facilities, GuestHost& host, Thread& thread) {
  Turn(facilities, host, thread).take();
}

std::string tell_of_hang(Stops& stops, Thread& thread, Duration waited) {
  const std::string state = thread.about("syscall");
  const bool is_blocked = std::isdigit(static_cast<unsigned char>(state[0])) != 0;
  tgkill(thread.process.id, thread.id, SIGSTOP);
  try {
    stops.next_of(thread.id);
    thread.load_registers();
  } catch (const Unresponsive&) {
    thread.registers.rip = 0;
  }
  if (is_blocked)
    return fmt::format("has {} blocked in {} for {} of real time, on what Squall cannot see",
                       name_of_thread(thread), name_of_call(std::stol(state)), spell(waited));
  const std::string file = file_of_code(thread);
  return fmt::format(
      "has {} spinning{} for {} of real time, with no call that lets time pass or another thread "
      "run; if it is only computing, raise \"hang_after\"",
      name_of_thread(thread), file.empty() ? "" : " in " + file, spell(waited));
}

}  // namespace squall::sim::tracing
