// Making sockets, and their addresses and options. UDP is ours. Local sockets are the kernel's,
// within one host. Nothing else is allowed.
#include "squall/sim/os/linux/tracing/socket_calls.hpp"

#include <netinet/in.h>
#include <sys/syscall.h>
#include <sys/un.h>

#include <algorithm>

#include "squall/sim/os/linux/tracing/call_table.hpp"
#include "squall/sim/os/linux/tracing/file_calls.hpp"

namespace squall::sim::tracing {
namespace {

Buffer read_name(const Call& call, Extent name) {
  return call.thread.read_all<std::uint8_t>(
      name.address, std::min<Word>(static_cast<socklen_t>(name.size), sizeof(sockaddr_storage)));
}

int family_of(Bytes name) { return name.size() < 2 ? -1 : load_le<std::uint16_t>(name.data()); }

/// A path is made whole. An abstract name begins with a zero.
std::string local_name_in(const Call& call, Bytes name) {
  std::string text(name.begin() + 2, name.end());
  if (text.empty() || text[0] == '\0') return text;
  std::error_code ignored;
  const auto here =
      std::filesystem::read_symlink("/proc/" + std::to_string(call.thread.id) + "/cwd", ignored);
  return (here / text.substr(0, text.find('\0'))).lexically_normal();
}

long refuse_address(const Call& call, int error, const char* deed, const SocketAddress& address) {
  call.facilities.world.warn(call.host.number, Oddity::address_refused,
                             deed + spell_address(address));
  return -error;
}

bool is_taken(const GuestHost& host, const UdpSocket& socket) {
  return std::ranges::any_of(host.stand_ins, [&](const auto& each) {
    const UdpSocket* const other = each.second.socket.get();
    return other != nullptr && other != &socket && socket.conflicts_with(*other);
  });
}

/// Runtimes make a TCP socket just to learn of IPv6, so one is refused only when it is used.
Outcome on_socket(Call& call) {
  const int family = call.integer(0);
  const int type = call.integer(1) & 0xF;
  const int protocol = call.integer(2);
  const bool is_ip = family == AF_INET || family == AF_INET6;
  if (family == AF_UNIX || family == AF_NETLINK || (is_ip && type == SOCK_STREAM))
    return left_to_kernel;
  if (!is_ip || type != SOCK_DGRAM || (protocol != 0 && protocol != IPPROTO_UDP))
    return call.refuse_call("socket for another protocol than UDP", EPROTONOSUPPORT);
  return call.open_stand_in(call.integer(1), [&](Descriptor ours) {
    return OpenFile{.kind = OpenFile::Kind::udp,
                    .socket = std::make_shared<UdpSocket>(std::move(ours), family == AF_INET6,
                                                          call.host.socket_buffer)};
  });
}

Outcome bind_udp(Call& call, UdpSocket& socket) {
  const Buffer name = read_name(call, {call[1], call[2]});
  const auto address = from_sockaddr(name);
  if (!address || socket.local.port != 0) return -EINVAL;
  if ((family_of(name) == AF_INET6) != socket.is_v6) return -EAFNOSUPPORT;
  if (!address->is_any() && !address->is_loopback())
    return call.idle(refuse_address(call, EADDRNOTAVAIL, "tried to bind ", *address));
  call.host.forget_closed();
  const SocketAddress before = std::exchange(socket.local, *address);
  bind_to_any_port(call, socket);
  if (!is_taken(call.host, socket)) return 0;
  socket.local = before;
  return -EADDRINUSE;
}

Outcome bind_other(Call& call) {
  if (const Buffer name = read_name(call, {call[1], call[2]}); family_of(name) == AF_UNIX)
    call.host.local_names.insert(local_name_in(call, name));
  return left_to_kernel;
}

Outcome connect_udp(Call& call, UdpSocket& socket) {
  if (family_of(read_name(call, {call[1], call[2]})) == AF_UNSPEC) {
    socket.peer.reset();
    return 0;
  }
  SocketAddress peer;
  if (const long error = read_destination(call, socket, {call[1], call[2]}, peer))
    return call.idle(error);
  socket.peer = peer;
  bind_to_any_port(call, socket);
  return 0;
}

Outcome connect_other(Call& call) {
  if (const auto address = from_sockaddr(read_name(call, {call[1], call[2]})))
    return call.refuse(ECONNREFUSED, Oddity::tcp_refused,
                       "tried to connect by TCP to " + spell_address(*address));
  const long error = refuse_local_name(call, {call[1], call[2]});
  return error == 0 ? left_to_kernel : call.idle(error);
}

Outcome on_listen(Call& call) {
  const auto file = call.file(call.integer(0));
  if (file && file->socket) return -EOPNOTSUPP;
  int family = AF_UNIX;
  socklen_t size = sizeof family;
  if (file) getsockopt(file->copy.get(), SOL_SOCKET, SO_DOMAIN, &family, &size);
  return family == AF_UNIX ? left_to_kernel
                           : call.refuse(EOPNOTSUPP, Oddity::tcp_refused, "tried to listen by TCP");
}

Outcome on_accept(Call& call) {
  const auto file = call.file(call.integer(0));
  return file && file->socket ? -EOPNOTSUPP : when_ready(call, file, POLLIN);
}

Outcome tell_address(Call& call, const UdpSocket& socket, const SocketAddress& address) {
  const auto room = call.thread.read<socklen_t>(call[2]);
  call.thread.write(call[2], write_address(call, socket, address, {call[1], room}));
  return 0;
}

Outcome tell_own_name(Call& call, UdpSocket& socket) {
  return tell_address(call, socket,
                      socket.peer ? socket.address_towards(*socket.peer) : socket.local);
}

Outcome tell_peer_name(Call& call, UdpSocket& socket) {
  return socket.peer ? tell_address(call, socket, *socket.peer) : -ENOTCONN;
}

/// Any is taken, and given back. Those that bear on the simulation are read where they do.
Outcome set_option(Call& call, UdpSocket& socket) {
  constexpr Word longest = 256;
  const int level = call.integer(1);
  int name = call.integer(2);
  if (level == IPPROTO_IPV6 && !socket.is_v6) return -ENOPROTOOPT;
  Buffer value = call.thread.read_all<std::uint8_t>(
      call[3], std::min<Word>(static_cast<socklen_t>(call[4]), longest));
  if (level == SOL_SOCKET && name == SO_RCVBUFFORCE) name = SO_RCVBUF;
  if (level == SOL_SOCKET && (name == SO_RCVBUF || name == SO_SNDBUF)) {
    if (value.size() < sizeof(int)) return -EINVAL;
    // Linux doubles it, for its bookkeeping.
    store_le(value.data(), 2 * std::clamp(load_le<std::uint32_t>(value.data()), 1152U, 1U << 29U));
  }
  socket.options[{level, name}] = std::move(value);
  return 0;
}

Outcome get_option(Call& call, UdpSocket& socket) {
  const auto found = socket.options.find({call.integer(1), call.integer(2)});
  Buffer value = found == socket.options.end() ? Buffer() : found->second;
  value.resize(std::min<std::size_t>(std::max(value.size(), sizeof(int)),
                                     call.thread.read<socklen_t>(call[4])));
  call.thread.write_bytes(call[3], value.data(), value.size());
  call.thread.write(call[4], static_cast<socklen_t>(value.size()));
  return 0;
}

/// It is how programs wake a thread that waits to read, even if it gives an error.
Outcome shut_down(Call& call, UdpSocket& socket) {
  if (call.integer(1) != SHUT_WR) {
    socket.is_shut_down = true;
    socket.bell.ring();
  }
  return socket.peer ? 0 : -ENOTCONN;
}

Outcome leave_to_kernel(Call& /*call*/) { return left_to_kernel; }

template <Outcome (*OnUdp)(Call&, UdpSocket&), CallHandler OnOther = leave_to_kernel>
Outcome by_socket(Call& call) {
  const auto file = call.file(call.integer(0));
  return file && file->socket ? OnUdp(call, *file->socket) : OnOther(call);
}

}  // namespace

long read_destination(const Call& call, const UdpSocket& socket, Extent name, SocketAddress& to) {
  const Buffer bytes = read_name(call, name);
  const auto address = from_sockaddr(bytes);
  if (!address) return -EINVAL;
  if (family_of(bytes) == AF_INET6 && !socket.is_v6) return -EAFNOSUPPORT;
  if (address->is_v4() && socket.option(IPPROTO_IPV6, IPV6_V6ONLY) != 0) return -ENETUNREACH;
  to = address->is_any() ? address->loopback(address->port) : *address;
  return call.facilities.world.reaches(call.host.number, to)
             ? 0
             : refuse_address(call, ENETUNREACH, "tried to send to ", to);
}

/// No two hosts are given the same port, as on one computer.
void bind_to_any_port(const Call& call, UdpSocket& socket) {
  constexpr std::uint16_t first = 49'152;
  constexpr std::uint16_t count = 16'384;
  if (socket.local.port != 0) return;
  for (int tries = 0; tries == 0 || (tries < count && is_taken(call.host, socket)); ++tries)
    socket.local.port = static_cast<std::uint16_t>(first + ++call.facilities.last_port % count);
}

socklen_t write_address(const Call& call, const UdpSocket& socket, const SocketAddress& address,
                        Extent name) {
  const Buffer bytes = to_sockaddr(address, socket.is_v6);
  call.thread.scatter(bytes, {&name, 1});
  return static_cast<socklen_t>(bytes.size());
}

/// The machine's own services, such as its resolver, would reach the real network and clock.
long refuse_local_name(const Call& call, Extent name) {
  const Buffer bytes = read_name(call, name);
  if (family_of(bytes) != AF_UNIX) return 0;
  const std::string path = local_name_in(call, bytes);
  if (call.host.local_names.contains(path)) return 0;
  if (path.empty() || path[0] == '\0') return -ECONNREFUSED;
  // The C library tries some, and does as well without.
  if (std::error_code ignored;
      std::filesystem::exists(path, ignored) && !path.ends_with("nscd/socket"))
    call.facilities.world.warn(
        call.host.number, Oddity::address_refused,
        "tried the local socket " + std::filesystem::path(path).filename().string());
  return -ENOENT;
}

CallFamily socket_calls() {
  return {{SYS_socket, on_socket},
          {SYS_bind, by_socket<bind_udp, bind_other>},
          {SYS_connect, by_socket<connect_udp, connect_other>},
          {SYS_listen, on_listen},
          {SYS_accept, on_accept},
          {SYS_accept4, on_accept},
          {SYS_getsockname, by_socket<tell_own_name>},
          {SYS_getpeername, by_socket<tell_peer_name>},
          {SYS_setsockopt, by_socket<set_option>},
          {SYS_getsockopt, by_socket<get_option>},
          {SYS_shutdown, by_socket<shut_down>}};
}

}  // namespace squall::sim::tracing
