// A host runs one transport: it gives it its own clock, and ticks it when it asks, as far as the
// `Machine` under it allows. It knows nothing of links or flows. `Hosts` are those of one run.
#pragma once

#include <memory>

#include "squall/core/transport.hpp"
#include "squall/sim/base/scheduler/scheduler.hpp"
#include "squall/sim/engine/host/inbox.hpp"
#include "squall/sim/engine/host/unread.hpp"

namespace squall::sim {

class alignas(32) Host {
 public:
  static constexpr std::uint32_t many = UINT32_MAX;

  struct Setup {
    std::uint32_t alarm = 0;   ///< Its id in the scheduler. When that rings, call `tick`.
    std::uint32_t client = 0;  ///< Whose end it is, or `many`.
    Direction sends = up;
    bool in_kernel = false;   ///< It is never late and runs on in a stall, but its game does not.
    bool every_tick = false;  ///< Skips no idle tick, which must change nothing.
    bool has_alarms = false;  ///< Its transport may ask to run between ticks.
    Time start{};             ///< When its clock read 0.
    Duration tick = 10ms;
    Machine* machine = nullptr;  ///< Null for a punctual one.
    Inbox* inbox = nullptr;      ///< Null if the game reads all on arrival, unless it is stalled.
  };

  Host(std::unique_ptr<Transport> transport, Scheduler& scheduler, const Setup& setup);

  SendResult send(const Message& message, Outbox& out);
  void receive(const Route& route, Bytes datagram, Outbox& out);
  /// Its next tick comes no sooner than `pause`, unless another call comes first.
  void tick(Outbox& out, Duration pause = 0ns);
  void command(const Command& command, Outbox& out);
  /// Its transport is gone, counters and all.
  void shut_down();
  void skip_idle_ticks() { setup_.every_tick = false; }

  /// Whether a datagram that comes now goes straight to `receive`. If not, it is for `admit`.
  [[nodiscard]] bool is_listening() const {
    const Time now = scheduler_->now();
    return now >= setup_.start &&
           (setup_.in_kernel || (setup_.inbox == nullptr && when_running(now) == now));
  }
  /// When it reads a datagram that comes now, or nothing if its socket has no room.
  std::optional<Time> admit(std::size_t bytes);
  /// Follows the `receive` of a datagram that had to wait.
  void finish_reading();
  /// Follows the `send` of a message that was made on a tick, which may have been late.
  void finish_frame();

  /// Null unless what the transport hands up must wait for the game.
  Unread* unread() { return unread_.get(); }
  [[nodiscard]] Time next_look() const;

  [[nodiscard]] std::uint32_t alarm() const { return setup_.alarm; }
  [[nodiscard]] Direction sends() const { return setup_.sends; }
  /// Whose end it is, given whom its transport names.
  [[nodiscard]] std::uint32_t client(std::uint32_t named) const {
    return setup_.client == many ? named : setup_.client;
  }
  /// A tick that is late for one client's sake is late for the others too, and all of a server's
  /// clients share its socket.
  [[nodiscard]] bool couples_clients() const {
    return setup_.sends == down &&
           (setup_.client == many || (setup_.inbox != nullptr && !setup_.in_kernel)) &&
           (setup_.machine != nullptr || (setup_.inbox != nullptr && setup_.inbox->is_limited()));
  }
  [[nodiscard]] Counters counters() const { return transport_->counters(); }
  /// For its hints alone.
  [[nodiscard]] const Transport& transport() const { return *transport_; }

 private:
  [[nodiscard]] Time clock() const { return scheduler_->now() - setup_.start; }
  [[nodiscard]] Time when_running(Time time) const {
    return setup_.machine == nullptr ? time : setup_.machine->when_running(time);
  }
  [[nodiscard]] Time next_wake() const { return setup_.every_tick ? 0ns : transport_->next_wake(); }
  void set_alarm();
  bool plan_tick(Duration pause = 0ns);
  [[nodiscard]] Time earliest_due() const;

  std::unique_ptr<Transport> transport_;
  Scheduler* scheduler_;
  Setup setup_;
  Time slot_ = never;      ///< The tick that it waits for, by its own clock.
  Time tick_due_ = never;  ///< When that will run, by the scheduler's.
  Time last_slot_ = -1ns;
  std::unique_ptr<Unread> unread_;
};

}  // namespace squall::sim
