#pragma once

#include <optional>
#include <string>

#include "squall/sim/network/conditions.hpp"

namespace squall::sim {

/// For captures of a protocol that lies directly on IP. Its header starts with the two ports.
struct OwnIpHeader {
  std::uint8_t ip_protocol = 0;
  std::size_t checksum_at = 0;
  std::uint16_t server_port = 0;  ///< Shown in place of the simulated one.
};

/// Fields of `WireFormat::describe` that a one-line summary leaves out.
struct DullFields {
  std::vector<std::string> always{};
  std::vector<std::string> when_zero{"len"};
};

/// What a protocol's datagrams travel in, and how a trace or a capture shows them.
struct Envelope {
  std::size_t headers = ip_header_size + udp_header_size;
  std::uint16_t port = 7000;
  std::optional<OwnIpHeader> own_ip_header;  ///< Without one, it travels in UDP.
  DullFields dull_fields;
};

}  // namespace squall::sim
