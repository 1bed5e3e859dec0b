#pragma once

#include "squall/core/outbox.hpp"
#include "squall/sim/network/conditions.hpp"

namespace squall::sim {

enum class Drop : std::uint8_t {
  no,
  oversize,
  queue,
  loss,
  script,
  egress,
  address,
  outage,
  socket,
  policer
};

inline const char* name_of(Drop drop) {
  constexpr std::array names{"",       "oversize", "queue",  "loss",   "script",
                             "egress", "address",  "outage", "socket", "policer"};
  return names.at(static_cast<std::size_t>(drop));
}

struct Copy {
  static constexpr std::uint32_t intact = UINT32_MAX;
  void damage(MutableBytes bytes) const {
    if (flipped_bit != intact)
      bytes[flipped_bit / 8] ^= static_cast<std::uint8_t>(1U << (flipped_bit % 8));
  }

  Time arrives = never;
  std::uint32_t flipped_bit = intact;
};

/// What the network does to a datagram. The stages fill it in as the datagram passes them.
struct Fate {
  [[nodiscard]] std::span<const Copy> arrivals() const {
    return std::span(copies).first(copy_count);
  }

  std::uint64_t number = 0;  ///< The datagram's place in its direction, from 1.
  Drop drop = Drop::no;
  std::uint8_t copy_count = 0;
  std::uint16_t more_fragments = 0;  ///< Each has an IP header of its own.
  std::array<Copy, 2> copies{};
  /// How much of the first copy's delay was spent behind datagrams that drew a longer one.
  Duration kept_in_order{};
};

/// Whose datagram it is.
struct Label {
  std::uint32_t client = 0;
  Direction direction = up;
  Resend resend = Resend::no;
  Route route{};
};

class SettlingOrder;

/// A datagram that the network holds.
struct Datagram {
  Label label;
  Time sent{};
  Fate fate;
  Buffer bytes;
  SettlingOrder* order = nullptr;  ///< Null if its fate is settled as it is sent.
  std::uint32_t competitor = 0;    ///< Its sender's number, from 1, if it is not the game's.
  std::uint32_t slot = 0;
  std::uint32_t pieces =
      0;  ///< Its packets that are among the stages; later, its copies in flight.
};

/// One copy of a datagram, at the end of its path.
struct Arrival {
  Label label;
  Time sent{};
  std::uint64_t number = 0;
  Bytes bytes{};
  bool is_intact = true;
  bool is_first = true;  ///< No other copy has landed before it.
};

}  // namespace squall::sim
