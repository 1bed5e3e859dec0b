#pragma once

#include "squall/sim/base/keys.hpp"
#include "squall/sim/network/conditions.hpp"

namespace squall::sim {

/// The arguments of `enet_peer_throttle_configure`. Steps are in 32nds of the messages.
struct EnetThrottle {
  Duration interval = 5s;
  std::uint32_t acceleration = 2;
  std::uint32_t deceleration = 2;
  bool operator==(const EnetThrottle&) const = default;
};

/// The arguments of `enet_peer_timeout`.
struct EnetTimeout {
  std::uint32_t limit = 32;
  Duration minimum = 5s;
  Duration maximum = 30s;
  bool operator==(const EnetTimeout&) const = default;
};
inline constexpr Duration longest_enet_timeout = 10min;

/// ENet's constants, for a build that lacks its header.
struct EnetLimits {
  std::uint32_t least_mtu = 576;
  std::uint32_t most_mtu = 4096;
  std::uint32_t most_channels = 255;
  std::uint32_t throttle_scale = 32;
  std::uint32_t largest_window = 65536;
  std::uint32_t fragment_headers = 28;
  bool operator==(const EnetLimits&) const = default;
};
inline constexpr EnetLimits enet_limits;
/// In fragments. On every call, ENet walks over all the small ones that its window might take.
inline constexpr std::size_t most_queued_in_enet = 4096;

struct EnetOptions {
  /// ENet sends a larger message in fragments, which are always sequenced.
  [[nodiscard]] std::size_t largest_unfragmented() const;

  std::uint32_t channels = 0;  ///< With 0, it has one, which takes every flow.
  EnetThrottle throttle;
  EnetTimeout timeout;
  Duration ping_interval = 500ms;
  std::uint32_t mtu = 1400;
  bool unsequenced = false;
  bool flush_on_send = false;
  std::uint32_t clock_start = 1000;
  // In bytes a second; 0 for no limit.
  std::uint32_t incoming_bandwidth = 0;
  std::uint32_t outgoing_bandwidth = 0;
};

BothWays<EnetOptions> declare_enet_options(Keys& keys);
/// The same settings, in C.
std::string enet_calls(const BothWays<EnetOptions>& ends);

}  // namespace squall::sim
