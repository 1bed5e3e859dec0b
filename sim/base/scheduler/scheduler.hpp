// The clock, and what is due when. An event is a number that only its owner understands, and an
// alarm is a deadline that can be moved. Whoever drives the scheduler says what time it is, so the
// same one serves the virtual clock and a real one.
#pragma once

#include <cassert>

#include "squall/core/timer_queue.hpp"
#include "squall/sim/base/scheduler/event_queue.hpp"

namespace squall::sim {

class Scheduler {
 public:
  static constexpr unsigned owner_bits = 5;
  struct Event {
    std::uint32_t owner;
    std::uint32_t number;
  };

  /// One owner's way to schedule its events.
  class Port {
   public:
    Port(Scheduler& scheduler, std::uint32_t owner) : scheduler_(&scheduler), owner_(owner) {
      assert(owner >> owner_bits == 0);
    }
    [[nodiscard]] Time now() const { return scheduler_->now_; }
    [[nodiscard]] std::uint32_t owner() const { return owner_; }
    void schedule(Time at, std::uint32_t number) const {
      assert(at != never && number >> (32 - owner_bits) == 0);
      scheduler_->events_.push(at, number << owner_bits | owner_);
    }

   private:
    Scheduler* scheduler_;
    std::uint32_t owner_;
  };

  explicit Scheduler(Time start) : now_(start) {}

  [[nodiscard]] Time now() const { return now_; }
  [[nodiscard]] Time next_time() const { return std::min(events_.earliest(), alarms_.earliest()); }
  void advance(Time now) {
    assert(now >= now_);
    now_ = now;
  }

  /// `never` cancels it. An alarm stays set after it has rung.
  void set_alarm(std::uint32_t id, Time due) { alarms_.set(id, due); }

  /// Alarms come last at an instant, so that skipping an idle one cannot reorder anything.
  [[nodiscard]] bool event_is_next() const { return events_.earliest() <= alarms_.earliest(); }
  Event take_event() { return unpack(events_.pop()); }
  /// The earliest alarms, in order of id. Valid until the next call.
  std::span<const std::uint32_t> ringing_alarms() {
    alarms_.collect_due(alarms_.earliest(), ringing_);
    return ringing_;
  }

  // For looking ahead, in a crowd.
  [[nodiscard]] std::optional<Event> event_ahead(std::size_t steps) const {
    const auto item = events_.ahead(steps);
    return item ? std::optional(unpack(*item)) : std::nullopt;
  }
  /// As far as `EventQueue::some` has them.
  void visit_events_before(Time end, auto visit) const {
    for (const Appointment& each : events_.some()) {
      if (each.due < end) visit(unpack(each.what));
    }
  }
  [[nodiscard]] const TimerQueue& alarms() const { return alarms_; }

 private:
  static Event unpack(std::uint32_t item) {
    return {item & ((1U << owner_bits) - 1), item >> owner_bits};
  }

  Time now_;
  EventQueue events_;
  TimerQueue alarms_;
  std::vector<std::uint32_t> ringing_;
};

}  // namespace squall::sim
