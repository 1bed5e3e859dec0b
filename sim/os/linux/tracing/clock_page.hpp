// Most programs read the clock without a system call, through the kernel's vDSO. That is made to
// read a page which the tracer writes, so the commonest call of all costs no stop.
#pragma once

#include <ctime>

#include "squall/sim/os/linux/tracing/stops.hpp"

namespace squall::sim::tracing {

struct ClockPage {
  /// Where programs have it, after a page of code. It is low enough for short instructions, and
  /// where no sanitizer has its shadow.
  static constexpr std::uint32_t code_address = 0x70000000;
  static constexpr std::uint32_t code_size = 4096;
  static constexpr clockid_t clocks = CLOCK_TAI + 1;

  Time reading;           ///< Each read adds a nanosecond, so that no two are the same.
  std::int64_t patience;  ///< Each takes one off. With none left, it is a system call.
  std::array<Duration, clocks> offsets;
  int empty_socket;  ///< For `shorten_empty_reads`: a descriptor that would give EAGAIN, or -1.
};

/// For an enclosure, whose files are private. It lasts as long as the process.
ClockPage& make_clock_page();
/// Writes over seven bytes of code, with a jump into the page of code that spoils only %rax.
void jump_to_page(const Tracee& thread, Word from, std::size_t offset);
/// For a thread that is stopped after `exec`, with a `syscall` at `code`. Its vDSO is at `vdso`.
void attach_clock_page(Stops& stops, Tracee& thread, Word code, Word vdso);

}  // namespace squall::sim::tracing
