#pragma once

#include "squall/sim/scenario/scenario.hpp"

namespace squall::sim {

/// Reads one entry of `events`, once the scenario's transports and groups are known.
void declare_event(const Value& value, const Scenario& scenario, Event& event);
void declare_group_name(const Value& value, const Scenario& scenario,
                        std::optional<std::size_t>& group);
/// Fails unless the scenario's transports have the channel.
void check_channel(const Value& value, const Scenario& scenario, std::uint32_t channel);
/// Empty if some transport can do it.
std::string why_none_can(const Scenario& scenario, const Event& event);

}  // namespace squall::sim
