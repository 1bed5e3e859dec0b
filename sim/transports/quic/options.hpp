#pragma once

#include "squall/core/basics.hpp"

namespace squall::sim::quic {

/// Every QUIC path must carry datagrams of this size.
inline constexpr std::size_t least_mtu = 1200;
inline constexpr std::size_t most_mtu = 9000;
inline constexpr std::uint32_t most_channels = 256;
inline constexpr std::size_t largest_message = 1U << 20U;

enum class Congestion : std::uint8_t { reno, cubic, bbr, bbr2 };
enum class Migration : std::uint8_t { rebinding, probing, active };

/// One end's. The defaults are ngtcp2's, or its example client's where the library has none.
struct Options {
  std::uint32_t channels = 0;
  std::size_t certificate_size = 2500;
  Migration migration = Migration::probing;

  Congestion congestion = Congestion::cubic;
  Duration max_ack_delay = 25ms;
  std::size_t ack_threshold = 2;
  Duration initial_rtt = 333ms;
  std::size_t mtu = 1452;
  bool mtu_discovery = true;
  Duration handshake_timeout = 10s;
  Duration idle_timeout = 30s;
  Duration keep_alive = 0s;
  std::uint64_t stream_window = 6U << 20U;
  std::uint64_t connection_window = 15U << 20U;
  std::uint64_t max_window = 0;
  bool flush_on_send = true;
  std::size_t datagram_queue = 256;
  bool streams_go_first = false;
  bool datagram_probe = true;
};

}  // namespace squall::sim::quic
