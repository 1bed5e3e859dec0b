// A system call that a thread is stopped in. Its handler gives an `Outcome`. One that must wait is
// called again whenever something may have changed, so it keeps its place in the thread's `Wait`.
#pragma once

#include "squall/sim/os/linux/tracing/clock_page.hpp"
#include "squall/sim/os/linux/tracing/guest_host.hpp"

namespace squall::sim::tracing {

struct Outcome {
  /// One that `waits_to_repeat` has been tried by the kernel, and is made afresh when it is woken.
  enum class Kind : std::uint8_t { answered, left_to_kernel, waits, waits_to_repeat, naps, yields };

  /// A result, or an error as a negative number.
  Outcome(std::integral auto answer) : result(static_cast<long>(answer)) {}
  Outcome(Kind other) : kind(other) {}

  Kind kind = Kind::answered;
  long result = 0;
};
inline constexpr Outcome::Kind left_to_kernel = Outcome::Kind::left_to_kernel;

/// What all hosts share.
struct Facilities {
  ProgramWorld& world;
  Stops stops;
  ClockPage& clock;
  dev_t terminal = 0;
  Thread* running = nullptr;    ///< Null once it has ended.
  Descriptor doorbell_maker{};  ///< A local socket that listens.
  std::uint16_t last_port = 0;
  std::vector<Buffer> detours{};  ///< Those that `shorten_empty_reads` has made.
};

class Call {
 public:
  /// What a thread's patience pays for a read of the clock that stops it, and for any other call.
  static constexpr std::int64_t weight_of_reading = 32;
  static constexpr std::int64_t weight_of_call = 256;

  Call(Facilities& shared, GuestHost& on, Thread& by)
      : facilities(shared), host(on), thread(by), arguments(by.arguments()) {}

  [[nodiscard]] long number() const { return static_cast<long>(thread.registers.orig_rax); }
  Word operator[](std::size_t place) const { return arguments.at(place); }
  [[nodiscard]] int integer(std::size_t place) const { return static_cast<int>((*this)[place]); }

  /// Null if there is none.
  [[nodiscard]] std::shared_ptr<OpenFile> file(int descriptor) const;
  /// Gives the program a descriptor, for which `make` is given the other end. `flags` are `open`'s.
  Outcome open_stand_in(int flags, const std::function<OpenFile(Descriptor ours)>& make);
  /// Has the kernel make it now, with the arguments as they have been changed.
  long perform() { return facilities.stops.perform(thread, number(), arguments); }

  /// What a clock adds to the host's `reading`.
  [[nodiscard]] Duration offset_of(clockid_t clock) const;
  [[nodiscard]] Duration time_until(clockid_t clock, Duration time) const;
  /// Of a `timespec`, or a `timeval`. `never` for a null pointer.
  [[nodiscard]] Duration length_at(Word address, Duration unit = 1ns) const;

  /// Has no effect once the wait has begun.
  void time_out_in(Duration length);
  void watch(const std::shared_ptr<OpenFile>& file, int events);
  /// Waits, unless the time is up or a signal has come. `mask` may point to the signals to block.
  Outcome wait(Outcome timed_out, Outcome interrupted, Word mask = 0);
  /// For a call that finds nothing to do. After many, time must pass before it is looked at again.
  [[nodiscard]] bool has_spun_out(std::int64_t weight = weight_of_call) const;
  [[nodiscard]] Outcome idle(Outcome outcome) const {
    return has_spun_out() ? Outcome::Kind::naps : outcome;
  }

  /// Warns, and gives the error.
  [[nodiscard]] Outcome refuse(int error, Oddity oddity, const std::string& deed) const;
  [[nodiscard]] Outcome refuse_call(const std::string& name, int error = ENOSYS) const;

  Facilities& facilities;
  GuestHost& host;
  Thread& thread;
  CallArguments arguments;

 private:
  [[nodiscard]] bool has_signal(Word mask) const;
};

timespec as_timespec(Duration length);
timeval as_timeval(Duration length);

}  // namespace squall::sim::tracing
