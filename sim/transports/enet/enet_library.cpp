#include "squall/sim/transports/enet/enet_library.hpp"

#include "squall/core/endian.hpp"

#if SQUALL_HAS_ENET_SOURCE
#define SQUALL_ENET_FUNCTION(name) &(name)
#else
#include "squall/sim/transports/enet/system/enet_copy.hpp"
#define SQUALL_ENET_FUNCTION(name) \
  reinterpret_cast<decltype(&(name))>(function_of_system_enet(#name))
#endif

namespace squall::sim {

const EnetLibrary& libenet() {
  static const EnetLibrary library{
      SQUALL_ENET_FUNCTION(enet_host_create),
      SQUALL_ENET_FUNCTION(enet_host_destroy),
      SQUALL_ENET_FUNCTION(enet_host_connect),
      SQUALL_ENET_FUNCTION(enet_host_service),
      SQUALL_ENET_FUNCTION(enet_host_flush),
      SQUALL_ENET_FUNCTION(enet_packet_create),
      SQUALL_ENET_FUNCTION(enet_packet_destroy),
      SQUALL_ENET_FUNCTION(enet_peer_send),
      SQUALL_ENET_FUNCTION(enet_peer_reset),
      SQUALL_ENET_FUNCTION(enet_peer_disconnect_now),
      SQUALL_ENET_FUNCTION(enet_peer_timeout),
      SQUALL_ENET_FUNCTION(enet_peer_ping_interval),
      SQUALL_ENET_FUNCTION(enet_peer_throttle_configure),
      SQUALL_ENET_FUNCTION(enet_protocol_command_size),
      SQUALL_ENET_FUNCTION(enet_linked_version),
  };
  return library;
}

ENetAddress to_enet(const Address& address) { return {swap_bytes(address.host), address.port}; }

}  // namespace squall::sim
