#pragma once

#include <chrono>

namespace squall::sim {

/// Thrown out of a run that was asked to stop.
struct Interrupted {};

/// From now on, SIGINT and SIGTERM only make `interrupted` true. A second one ends the process,
/// unless it comes too soon after the first to be a separate request.
void catch_interrupts();
bool interrupted();

/// While it lives, `interrupted` is also true on this thread once the time is up.
class TimeLimit {
 public:
  using Moment = std::chrono::steady_clock::time_point;
  static constexpr Moment none = Moment::max();

  explicit TimeLimit(Moment ends);
  TimeLimit(const TimeLimit&) = delete;
  TimeLimit& operator=(const TimeLimit&) = delete;
  ~TimeLimit();
};

}  // namespace squall::sim
