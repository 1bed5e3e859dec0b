// A long case sends enough messages, and datagrams, to wrap a 16-bit number. All else in it is
// mild, so that any transport gets that far, at a cost that follows from the count.
#pragma once

#include "squall/sim/experiments/hunt/case_seed.hpp"
#include "squall/sim/scenario/scenario.hpp"

namespace squall::sim {

inline constexpr Duration longest_short_case = 8s;

/// Sets its duration, link and traffic. `bare` has the ticks and the transport.
void draw_long_case(const CaseSeed& case_seed, const Scenario& bare, Json& document);

/// About how many messages its flows create by their rates.
std::uint64_t unlisted_messages(const Scenario& scenario);
/// Whether it has too many messages to list them, or to tell their story.
bool is_long(const Scenario& scenario);

}  // namespace squall::sim
