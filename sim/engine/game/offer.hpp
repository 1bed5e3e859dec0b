#pragma once

#include "squall/sim/network/conditions.hpp"

namespace squall::sim {

/// One message of the application's. Its bytes follow from this, and are kept nowhere.
struct Entry {
  Time created{};
  std::uint64_t number = 0;  ///< In its lane of a ledger, from 0, once a transport has accepted it.
  std::uint32_t size = 0;
  std::uint8_t flow = 0;
  bool is_reply = false;
  bool awaited = false;  ///< Promised to arrive, and not excused since.
  bool settled : 1 = false;
  bool answers_late : 1 = false;  ///< A reply to a message that came after the drain.
  bool is_ack : 1 = false;        ///< A reply that only acknowledges.
  // These three are for the flows that are packed.
  bool is_packed : 1 = false;
  bool more_follows : 1 = false;  ///< Another piece of the same message does.
  std::uint32_t serial = 0;       ///< Of the newest of the game's messages that it carries.
  std::uint32_t note = 0;         ///< The game's own.
};

/// A message on its way to a transport.
struct Offer {
  Entry entry;
  std::uint32_t client = 0;
  Direction direction = up;
  bool has_waited = false;  ///< It is the first of those that the transport was not ready for.
  bool is_on_tick = false;  ///< Its transport is serviced next.
};

}  // namespace squall::sim
