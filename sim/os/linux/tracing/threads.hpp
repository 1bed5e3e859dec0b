// What is known of a host's processes and their threads.
#pragma once

#include <list>
#include <set>

#include "squall/sim/os/linux/tracing/open_file.hpp"
#include "squall/sim/os/linux/tracing/tracee.hpp"

namespace squall::sim::tracing {

struct Process;

/// What a thread's call waits for. When any of it comes, the call is looked at again.
struct Wait {
  struct Watch {
    std::shared_ptr<OpenFile> file;
    int events;
  };

  bool has_begun = false;
  Time until = never;
  std::vector<Watch> watches{};
  Word futex = 0;  ///< Its address, until it is woken.
  std::uint32_t futex_value = 0;
  std::uint32_t futex_bits = 0;
  std::uint64_t futex_turn = 0;
  bool is_futex_shared = false;
  std::size_t progress = 0;   ///< Of a call that is done in parts.
  Time enough_after = never;  ///< From when such a call is content with the parts that it has.
};

struct Thread : Tracee {
  /// One that `naps` is charged for a spin. One that is `held` waits for its child's `exec`, or is
  /// a first thread that has ended before the others.
  enum class State : std::uint8_t { ready, waits, naps, held };
  /// A read of the clock takes one, and a call that finds nothing to do takes more.
  static constexpr std::int64_t full_patience = 16'384;

  Thread(pid_t own_id, Process& of) : Tracee(own_id), process(of) {}

  /// It has done something, or has really waited.
  void stop_spinning() {
    patience = full_patience;
    spun = 0ns;
  }

  Process& process;
  State state = State::ready;
  bool is_in_call = false;
  Wait wait;
  Time nap_ends{};
  std::int64_t patience = full_patience;
  Duration spun{};
  bool may_have_signals = false;
  int signal_to_deliver = 0;
  int polled_descriptor = -1;  ///< The last that it found empty, of those that do not block.
  std::shared_ptr<UdpSocket> polled_socket;
};

/// One of `timer_create`.
struct SignalTimer {
  clockid_t clock = 0;
  int signal = 0;    ///< 0 if it sends none.
  pid_t thread = 0;  ///< 0 for the whole process.
  Word value = 0;
  Countdown countdown{};
};

struct Process {
  pid_t id;
  Descriptor handle;
  std::list<Thread> threads{};
  std::map<int, std::shared_ptr<OpenFile>> files{};  ///< Those that have been looked at.
  std::map<int, std::string> begun_lines{};          ///< By descriptor.
  pid_t held_parent = 0;                             ///< The thread that made it by `vfork`.
  Countdown alarm{};
  std::map<int, SignalTimer> timers{};
  std::set<Word> places_seen{};  ///< By `shorten_empty_reads`.
};

}  // namespace squall::sim::tracing
