// The random parts of a hunt's case, each as a scenario writes it.
#pragma once

#include "squall/sim/base/document.hpp"
#include "squall/sim/experiments/hunt/case_seed.hpp"
#include "squall/sim/transports/protocol.hpp"

namespace squall::sim {

/// What a case may do to its transport.
struct CaseBounds {
  Duration duration;
  Duration longest_blackout;
  bool may_corrupt;
  std::int64_t mtu;
  const Protocol& protocol;
};

/// Adds the link, computers, clients, traffic and events.
void draw_world(const CaseSeed& case_seed, const CaseBounds& bounds, Json& document);
/// After that, for half of the cases: the user's game, beside the flows or in their place.
void draw_game(const CaseSeed& case_seed, Json game, Json& document);
Json draw_filters(Draws draws);
/// Milliseconds to add to a host's clock, so that it passes a wrap within `duration`.
std::int64_t draw_clock_start(Draws& draws, Duration head_start, Duration duration);

/// A case with several clients has a group for each.
inline constexpr std::size_t max_case_clients = 4;
std::string group_of_client(std::size_t client);

}  // namespace squall::sim
