#pragma once

#include "squall/sim/base/scheduler/scheduler.hpp"
#include "squall/sim/scenario/run_spec.hpp"

namespace squall::sim {

/// Turns the scenario's events into commands, each for one channel of one client.
class EventCommands {
 public:
  /// The numbers of `occasions` are those of the scenario's events.
  EventCommands(const RunSpec& spec, Scheduler::Port occasions);

  [[nodiscard]] std::vector<Command> commands_for(std::uint32_t event);
  /// Follows `commands_for`, once those have been given.
  void schedule_next(std::uint32_t event);

 private:
  RunSpec spec_;
  Scheduler::Port occasions_;
  std::vector<std::uint32_t> round_;
  std::vector<Time> next_;  ///< By event.
  std::uint32_t serial_ = 0;
};

}  // namespace squall::sim
