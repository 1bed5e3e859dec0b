#include "squall/sim/base/scheduler/event_queue.hpp"

namespace squall::sim {

/// The calendar takes only what comes after the earliest, so that one is always at hand.
[[gnu::noinline]] void EventQueue::push_among_many(Appointment item) {
  if (item.due == earliest_ || !calendar_.add(item, earliest_)) heap_.push(item);
}

[[gnu::noinline]] std::uint32_t EventQueue::pop_among_many() {
  const std::uint32_t what = is_calendars_turn() ? calendar_.pop() : heap_.pop();
  earliest_ = heap_.earliest();
  calendar_.prepare(earliest_);
  if (const Appointment* const next = calendar_.ahead(0))
    earliest_ = std::min(earliest_, next->due);
  return what;
}

}  // namespace squall::sim
