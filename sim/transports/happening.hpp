#pragma once

#include <functional>

#include "squall/core/transport.hpp"
#include "squall/sim/network/datagram.hpp"
#include "squall/sim/transports/numbered_data.hpp"

namespace squall::sim {

/// One event of a run, for whoever watches. Watching changes nothing.
struct Happening {
  enum class Kind : std::uint8_t {
    created,
    refused,
    sent,
    arrived,
    turned_away,
    delivered,
    notice,
    command,
    violation,
    settling,
    printed,  ///< A line, by a program.
    core_dumped
  };
  Kind kind = Kind::created;
  Time time{};
  std::uint32_t client = 0;
  Direction direction = up;  ///< For a notice, a line or a core, that in which its end sends.

  // Of a datagram. That it was sent is told once its fate is settled. For one that arrives, `fate`
  // holds only the number, and why it was turned away.
  Route route{};
  Fate fate{};
  Resend resend = Resend::no;
  std::span<const NumberedData> data{};  ///< Of one that is sent, if its format is known.

  // Of a message.
  std::uint32_t flow = 0;
  std::uint32_t size = 0;
  std::optional<std::uint64_t> number{};
  Time created{};
  bool is_reply = false;

  Bytes bytes{};  ///< A datagram's or a core's; or else text.
  [[nodiscard]] std::string_view text() const {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
  }
};

using Observer = std::function<void(const Happening&)>;

inline Bytes bytes_of(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

}  // namespace squall::sim
