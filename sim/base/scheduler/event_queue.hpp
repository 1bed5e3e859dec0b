#pragma once

#include <optional>

#include "squall/sim/base/scheduler/calendar.hpp"
#include "squall/sim/base/scheduler/event_heap.hpp"

namespace squall::sim {

/// Numbers, each due at some time. Those of one instant come out in the order they went in. A heap
/// is quickest for a few, and takes whatever the calendar does not.
class EventQueue {
 public:
  [[nodiscard]] Time earliest() const { return earliest_; }
  /// One that comes out after about so many others, if that is known.
  [[nodiscard]] std::optional<std::uint32_t> ahead(std::size_t steps) const {
    const Appointment* const item = calendar_.ahead(steps);
    return item == nullptr ? std::nullopt : std::optional(item->what);
  }
  /// In no order. They are all that there are, unless there are many.
  [[nodiscard]] std::span<const Appointment> some() const { return heap_.items(); }

  void push(Time due, std::uint32_t what) {
    const Appointment item{due, pushed_++, what};
    earliest_ = std::min(earliest_, due);
    if (heap_.size() < few && calendar_.empty()) [[likely]] {
      heap_.push(item);
    } else {
      push_among_many(item);
    }
  }

  std::uint32_t pop() {
    if (!calendar_.empty()) [[unlikely]]
      return pop_among_many();
    const std::uint32_t what = heap_.pop();
    earliest_ = heap_.earliest();
    return what;
  }

 private:
  static constexpr std::size_t few = 256;

  [[nodiscard]] bool is_calendars_turn() const {
    const Appointment* const item = calendar_.ahead(0);
    return item != nullptr && (heap_.empty() || item->before(heap_.front()));
  }
  void push_among_many(Appointment item);
  std::uint32_t pop_among_many();

  Time earliest_ = never;
  std::uint32_t pushed_ = 0;
  EventHeap heap_;
  Calendar calendar_;
};

}  // namespace squall::sim
