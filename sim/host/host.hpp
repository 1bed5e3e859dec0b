// A host runs one transport: it gives it its own clock, and ticks it when it asks, as far as the
// `Machine` under it allows. It knows nothing of links or flows. `Hosts` are those of one run.
#pragma once

#include <memory>

#include "squall/core/transport.hpp"
#include "squall/sim/host/machine.hpp"
#include "squall/sim/scheduler/scheduler.hpp"

namespace squall::sim {

class Host {
 public:
  static constexpr std::uint32_t many = UINT32_MAX;

  struct Setup {
    std::uint32_t alarm = 0;   ///< Its id in the scheduler. When that rings, call `tick`.
    std::uint32_t client = 0;  ///< Whose end it is, or `many`.
    Direction sends = up;
    bool kernel_timers = false;  ///< They are never late, and run on in a stall.
    bool every_tick = false;     ///< Skips no idle tick, which must change nothing.
    Time start{};                ///< When its clock read 0.
    Duration tick = 10ms;
    Machine* machine = nullptr;  ///< Null for an ideal one.
  };

  Host(std::unique_ptr<Transport> transport, Scheduler& scheduler, const Setup& setup);

  SendResult send(const Message& message, Outbox& out);
  void receive(const Route& route, Bytes datagram, Outbox& out);
  void tick(Outbox& out);
  void command(const Command& command, Outbox& out);
  void skip_idle_ticks() { setup_.every_tick = false; }

  /// When it can read a datagram that comes now.
  [[nodiscard]] Time when_listening() const {
    const Time started = std::max(scheduler_->now(), setup_.start);
    return setup_.machine == nullptr ? started : setup_.machine->when_running(started);
  }
  [[nodiscard]] Direction sends() const { return setup_.sends; }
  /// Whose end it is, given whom its transport names.
  [[nodiscard]] std::uint32_t client(std::uint32_t named) const {
    return setup_.client == many ? named : setup_.client;
  }
  /// A tick that is late for one client's sake is late for the others too.
  [[nodiscard]] bool couples_clients() const {
    return setup_.client == many && setup_.machine != nullptr;
  }
  [[nodiscard]] Counters counters() const { return transport_->counters(); }

 private:
  [[nodiscard]] Time clock() const { return scheduler_->now() - setup_.start; }
  void set_alarm();

  std::unique_ptr<Transport> transport_;
  Scheduler* scheduler_;
  Setup setup_;
  Time slot_ = never;  ///< The tick that it waits for, by its own clock.
  Time last_slot_ = -1ns;
};

}  // namespace squall::sim
