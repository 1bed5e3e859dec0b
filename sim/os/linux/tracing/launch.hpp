#pragma once

#include "squall/sim/os/linux/tracing/call.hpp"

namespace squall::sim::tracing {

/// Starts programs in an enclosure whose files are private.
class Launcher {
 public:
  Launcher();

  /// That of their output. On a terminal, a program's library writes each line as it is printed.
  [[nodiscard]] dev_t terminal() const;
  /// It is traced and stopped, and has yet to call `exec`. Throws `BadInput`.
  pid_t launch(const ProgramStart& start, Stops& stops) const;

 private:
  [[noreturn]] void be_program(const ProgramStart& start) const;

  Descriptor keyboard_;
  Descriptor screen_;
  std::array<Descriptor, 2> input_;  ///< A pipe that never ends, and never has anything in it.
  Word most_files_ = 0;
};

/// Takes the real clock and real chance from a thread that is stopped at the event of its `exec`.
/// False if it is not a program for x86-64.
bool prepare_after_exec(Facilities& facilities, GuestHost& host, Tracee& thread);

}  // namespace squall::sim::tracing
