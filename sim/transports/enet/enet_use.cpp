#include "squall/sim/transports/enet/enet_use.hpp"

#include "squall/sim/transports/ends.hpp"
#include "squall/sim/transports/enet/enet_transport.hpp"

namespace squall::sim {

static_assert(EnetThrottle() == EnetThrottle{int{ENET_PEER_PACKET_THROTTLE_INTERVAL} * 1ms,
                                             ENET_PEER_PACKET_THROTTLE_ACCELERATION,
                                             ENET_PEER_PACKET_THROTTLE_DECELERATION});
static_assert(EnetTimeout() == EnetTimeout{ENET_PEER_TIMEOUT_LIMIT,
                                           int{ENET_PEER_TIMEOUT_MINIMUM} * 1ms,
                                           int{ENET_PEER_TIMEOUT_MAXIMUM} * 1ms});
static_assert(EnetOptions().ping_interval == int{ENET_PEER_PING_INTERVAL} * 1ms);
static_assert(EnetLimits() ==
              EnetLimits{ENET_PROTOCOL_MINIMUM_MTU, ENET_PROTOCOL_MAXIMUM_MTU,
                         ENET_PROTOCOL_MAXIMUM_CHANNEL_COUNT, ENET_PEER_PACKET_THROTTLE_SCALE,
                         ENET_PROTOCOL_MAXIMUM_WINDOW_SIZE,
                         sizeof(ENetProtocolHeader) + sizeof(ENetProtocolSendFragment)});

std::array<unsigned, 3> version_of_enet() {
  const ENetVersion version = libenet().linked_version();
  return {ENET_VERSION_GET_MAJOR(version), ENET_VERSION_GET_MINOR(version),
          ENET_VERSION_GET_PATCH(version)};
}

Protocol::Factory enet_factory(const BothWays<EnetOptions>& ends) {
  return [ends](const Placement& placement) {
    return std::make_unique<EnetTransport>(end_at(ends, placement), placement);
  };
}

}  // namespace squall::sim
