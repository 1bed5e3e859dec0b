#pragma once

#include "squall/sim/scenario/scenario.hpp"

namespace squall::sim {

/// A scenario with one thing taken away.
struct Suspect {
  std::string key;
  std::string name;
  std::string taken_away;
  Scenario without;
  std::optional<std::size_t> flow{};  ///< If the thing is a flow.
};

/// All that the scenario has of the things that can slow a message.
std::vector<Suspect> suspects_in(const Scenario& scenario);

/// With nothing but the least delay of each path, and computers that never falter.
Scenario on_perfect_link(Scenario scenario);
/// Nothing if no tick is longer than the one that it would be given.
std::optional<Scenario> with_short_ticks(Scenario scenario);
/// With each message sent at once, and only once, in place of the transport.
Scenario with_bare_datagrams(Scenario scenario);

}  // namespace squall::sim
