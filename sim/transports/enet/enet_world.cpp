// ENet's operating system: these take the place of its unix.c or win32.c.
#include <utility>

#include "squall/sim/transports/enet/enet_datagram.hpp"

using squall::sim::enet_world;

// NOLINTBEGIN(*-parameter-name): ENet's own declarations name few of them.
int enet_initialize() { return 0; }
enet_uint32 enet_time_get() { return enet_world.clock; }
enet_uint32 enet_host_random_seed() { return 0; }
ENetSocket enet_socket_create(ENetSocketType /*type*/) { return squall::sim::virtual_enet_socket; }
void enet_socket_destroy(ENetSocket /*socket*/) {}
int enet_socket_set_option(ENetSocket /*socket*/, ENetSocketOption /*option*/, int /*value*/) {
  return 0;
}

// A host with no address that never waits has no use for these three.
int enet_socket_bind(ENetSocket /*socket*/, const ENetAddress* /*address*/) { return -1; }
int enet_socket_get_address(ENetSocket /*socket*/, ENetAddress* /*address*/) { return -1; }
int enet_socket_wait(ENetSocket /*socket*/, enet_uint32* /*condition*/, enet_uint32 /*timeout*/) {
  return -1;
}

int enet_socket_send(ENetSocket /*socket*/, const ENetAddress* to, const ENetBuffer* buffers,
                     size_t count) {
  for (const ENetBuffer& buffer : std::span(buffers, count))
    enet_world.out->write({static_cast<const std::uint8_t*>(buffer.data), buffer.dataLength});
  const auto size = static_cast<int>(enet_world.out->unposted().size());
  enet_world.out->post({enet_world.own, {squall::swap_bytes(to->host), to->port}});
  return size;
}

int enet_socket_receive(ENetSocket /*socket*/, ENetAddress* from, ENetBuffer* buffers,
                        size_t /*count*/) {
  const squall::Bytes datagram = std::exchange(enet_world.incoming, {});
  if (datagram.size() > buffers->dataLength) return 0;
  auto* const bytes = static_cast<std::uint8_t*>(buffers->data);
  squall::store_bytes(bytes, datagram);
  // A host has one peer, at index 0, whatever ID it goes by on the wire.
  if (squall::sim::enet_peer_of(datagram) != squall::sim::no_enet_peer) {
    bytes[0] &= 0xF0U;
    bytes[1] = 0;
  }
  *from = squall::sim::to_enet(enet_world.sender);
  return static_cast<int>(datagram.size());
}
// NOLINTEND(*-parameter-name)
