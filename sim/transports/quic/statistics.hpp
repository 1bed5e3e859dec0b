#pragma once

#include "squall/core/transport.hpp"

namespace squall::sim::quic {

/// Of one end, over all its connections.
struct Statistics {
  [[nodiscard]] Counters counters() const {
    return {{"datagram_deadlocks", datagram_deadlocks},
            {"datagram_probes", datagram_probes},
            {"datagrams_displaced", datagrams_displaced},
            {"datagrams_too_large", datagrams_too_large},
            {"flow_control_waits", flow_control_waits},
            {"handshake_timeouts", handshake_timeouts},
            {"paths_validated", paths_validated},
            {"probe_timeouts", probe_timeouts},
            {"protocol_errors", protocol_errors},
            {"undecryptable_packets", undecryptable_packets}};
  }

  std::uint64_t datagram_deadlocks = 0;
  std::uint64_t datagram_probes = 0;
  std::uint64_t datagrams_displaced = 0;
  std::uint64_t datagrams_too_large = 0;
  std::uint64_t flow_control_waits = 0;
  std::uint64_t handshake_timeouts = 0;
  std::uint64_t paths_validated = 0;
  std::uint64_t probe_timeouts = 0;
  std::uint64_t protocol_errors = 0;
  std::uint64_t undecryptable_packets = 0;
};

}  // namespace squall::sim::quic
