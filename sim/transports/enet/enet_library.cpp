#include "squall/sim/transports/enet/enet_library.hpp"

#include <arpa/inet.h>
#include <dlfcn.h>

#include <utility>

#include "squall/sim/os/library_image.hpp"
#include "squall/sim/transports/enet/enet_datagram.hpp"

namespace squall::sim {
namespace {

constexpr const char* enet_soname = "libenet.so.7";

int send_to_world(ENetSocket /*socket*/, const ENetAddress* to, const ENetBuffer* buffers,
                  size_t count) {
  for (const ENetBuffer& buffer : std::span(buffers, count)) {
    enet_world.out->write({static_cast<const std::uint8_t*>(buffer.data), buffer.dataLength});
  }
  const auto size = static_cast<int>(enet_world.out->unposted().size());
  enet_world.out->post({enet_world.own, {ntohl(to->host), to->port}});
  return size;
}

int receive_from_world(ENetSocket /*socket*/, ENetAddress* from, ENetBuffer* buffers,
                       size_t /*count*/) {
  const Bytes datagram = std::exchange(enet_world.incoming, {});
  if (datagram.size() > buffers->dataLength) return 0;
  auto* const bytes = static_cast<std::uint8_t*>(buffers->data);
  store_bytes(bytes, datagram);
  // A host has one peer, at index 0, whatever ID it goes by on the wire.
  if (enet_peer_of(datagram) != no_enet_peer) {
    bytes[0] &= 0xF0U;
    bytes[1] = 0;
  }
  *from = to_enet(enet_world.sender);
  return static_cast<int>(datagram.size());
}

/// The library calls its own functions through their symbols, so it will call `function` instead.
void replace_function(const LibraryImage& image, std::string_view name, auto* function) {
  for (LibraryImage::Symbol& symbol : image.symbols()) {
    if (image.name_of(symbol) != name) continue;
    symbol.st_shndx = SHN_ABS;
    symbol.st_value = reinterpret_cast<std::uintptr_t>(function);
  }
}

LibraryImage enet_in_world() {
  const std::unique_ptr<void, int (*)(void*)> original(open_library(enet_soname), dlclose);
  LibraryImage image(file_of_library(original.get()));
  replace_function(image, "enet_time_get", +[] { return enet_world.clock; });
  replace_function(image, "enet_host_random_seed", +[] { return enet_uint32{0}; });
  replace_function(
      image, "enet_socket_create", +[](ENetSocketType) { return virtual_enet_socket; });
  replace_function(
      image, "enet_socket_set_option", +[](ENetSocket, ENetSocketOption, int) { return 0; });
  replace_function(image, "enet_socket_destroy", +[](ENetSocket) {});
  replace_function(image, "enet_socket_send", send_to_world);
  replace_function(image, "enet_socket_receive", receive_from_world);
  return image;
}

EnetLibrary load_enet() {
  void* const handle = enet_in_world().load();
  const auto find = [handle]<class Function>(Function*& function, const std::string& name) {
    function = reinterpret_cast<Function*>(dlsym(handle, name.c_str()));
    if (function == nullptr) throw BadInput("has no " + name);
  };
  EnetLibrary library{};
  find(library.host_create, "enet_host_create");
  find(library.host_destroy, "enet_host_destroy");
  find(library.host_connect, "enet_host_connect");
  find(library.host_service, "enet_host_service");
  find(library.host_flush, "enet_host_flush");
  find(library.packet_create, "enet_packet_create");
  find(library.packet_destroy, "enet_packet_destroy");
  find(library.peer_send, "enet_peer_send");
  find(library.peer_reset, "enet_peer_reset");
  find(library.peer_disconnect_now, "enet_peer_disconnect_now");
  find(library.peer_timeout, "enet_peer_timeout");
  find(library.peer_ping_interval, "enet_peer_ping_interval");
  find(library.peer_throttle_configure, "enet_peer_throttle_configure");
  find(library.command_size, "enet_protocol_command_size");
  return library;
}

}  // namespace

const EnetLibrary& libenet() {
  static const EnetLibrary library = blaming(enet_soname, load_enet);
  return library;
}

ENetAddress to_enet(const Address& address) { return {htonl(address.host), address.port}; }

}  // namespace squall::sim
