#pragma once

#include <algorithm>

#include "squall/core/mercury/packet.hpp"
#include "squall/core/mercury/quirks.hpp"

namespace squall::mercury {

/// What happens to a lost packet: external resends its reliable messages, internal all of it.
enum class Policy : std::uint8_t { external, internal };

inline constexpr std::size_t min_packet_size = 48;

struct ChannelOptions {
  static constexpr ChannelOptions external() { return {}; }
  static constexpr ChannelOptions internal() {
    return {.policy = Policy::internal, .window = 4096, .max_overflow = 8192, .first_rtt = 100ms};
  }
  static constexpr ChannelOptions indexed() {
    return {.policy = Policy::internal, .window = 512, .max_overflow = 4096, .first_rtt = 100ms};
  }

  Policy policy = Policy::external;
  std::uint32_t window = 256;
  std::uint32_t max_overflow = 1024;  ///< At least 1: a piggyback's carrier may need the place.
  Duration first_rtt = 1s;

  bool local_regular = true;
  bool remote_regular = true;
  Duration tick = 10ms;
  Duration send_interval = 10ms;
  Duration min_resend_delay = 1s;
  Duration resend_check = 1s;
  Duration inactivity_timeout = never;
  bool tail_probe = true;
  bool piggyback = true;
  bool auto_switch = false;  ///< Follow an indexed channel's peer to a new address.
  std::uint32_t push_acks = 0;

  std::size_t mtu = max_packet_size;  ///< From `min_packet_size` up, less what a filter adds.
  bool checksum = true;
  Seq first_sequence{};
  Seq first_unreliable{1};
  Quirks quirks{};  ///< Set it with `behave_as`.

  /// The original has no tail probe, and no limit to overflow.
  void behave_as(Quirks version) {
    quirks = version;
    tail_probe = !version.is_original();
  }
  /// How many packets the mended channel has on the wire at most.
  [[nodiscard]] std::uint32_t places() const { return std::max(window, 2U) - 1; }
  [[nodiscard]] std::size_t capacity() const { return mtu - flags_size - footer_reserve; }
};

}  // namespace squall::mercury
