#pragma once

#include "squall/core/basics.hpp"

namespace squall {

/// One movable deadline for each small integer id.
class TimerQueue {
 public:
  /// `never` cancels the timer.
  void set(std::uint32_t id, Time due);
  [[nodiscard]] Time earliest() const { return heap_.empty() ? never : heap_.front().due; }
  /// Replaces `ids` with the timers due by `now`, in order of id. They stay set.
  void collect_due(Time now, std::vector<std::uint32_t>& ids) const;

 private:
  struct Timer {
    Time due;
    std::uint32_t id;
  };
  void add_up_to(std::uint32_t id);
  void place(std::size_t at, Timer timer);
  void collect_from(std::size_t at, Time now, std::vector<std::uint32_t>& ids) const;

  std::vector<Timer> heap_;
  std::vector<std::uint32_t> position_;
};

}  // namespace squall
