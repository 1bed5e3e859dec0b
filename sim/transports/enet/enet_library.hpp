// ENet, with an `EnetWorld` for its socket and clock. It is built in from its source, or else is
// the system's. The program exports none of its names, so a plug-in's ENet is left alone.
#pragma once

#include <enet/enet.h>

#include "squall/core/transport.hpp"

namespace squall::sim {

/// What ENet's socket and clock see during one call into it.
struct EnetWorld {
  std::uint32_t clock = 0;
  Address own{};
  Address sender{};
  Bytes incoming{};
  Outbox* out = nullptr;
};
inline thread_local EnetWorld enet_world;

/// No real descriptor has this number.
inline constexpr ENetSocket virtual_enet_socket = INT32_MAX;

struct EnetLibrary {
  decltype(&enet_host_create) host_create;
  decltype(&enet_host_destroy) host_destroy;
  decltype(&enet_host_connect) host_connect;
  decltype(&enet_host_service) host_service;
  decltype(&enet_host_flush) host_flush;
  decltype(&enet_packet_create) packet_create;
  decltype(&enet_packet_destroy) packet_destroy;
  decltype(&enet_peer_send) peer_send;
  decltype(&enet_peer_reset) peer_reset;
  decltype(&enet_peer_disconnect_now) peer_disconnect_now;
  decltype(&enet_peer_timeout) peer_timeout;
  decltype(&enet_peer_ping_interval) peer_ping_interval;
  decltype(&enet_peer_throttle_configure) peer_throttle_configure;
  decltype(&enet_protocol_command_size) command_size;
  decltype(&enet_linked_version) linked_version;
};

/// Loads it on the first call. Throws `BadInput`.
const EnetLibrary& libenet();

ENetAddress to_enet(const Address& address);

}  // namespace squall::sim
