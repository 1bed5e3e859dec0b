// The tests that look for bugs instead of checking examples: RapidCheck properties, fuzzers, and
// transports broken on purpose to prove that each monitor can fire.
#pragma once

#include "squall/sim/transports/protocol.hpp"

namespace squall::properties {

/// Each strikes once, at the fifth message or datagram, or else from there on.
enum class Defect : std::uint8_t {
  none,
  loses_a_message,
  delivers_twice,
  swaps_two_messages,
  flips_a_bit,
  invents_a_message,
  exceeds_its_mtu,
  understates_its_window,
  resends_for_ever,
  closes_unasked,
  rejects_midway,
  times_out_early,
  stalls,
};

/// Wraps a sound protocol's ends so that they have the defect.
void break_protocol(sim::Protocol& protocol, Defect defect);

}  // namespace squall::properties
