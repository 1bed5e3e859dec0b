#include "squall/sim/os/linux/tracing/udp_socket.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>

#include <cstring>

namespace squall::sim::tracing {
namespace {

template <class T>
T value_in(Bytes bytes) {
  T value{};
  if (!bytes.empty()) std::memcpy(&value, bytes.data(), std::min(bytes.size(), sizeof value));
  return value;
}

template <class T>
Buffer bytes_of_value(const T& value) {
  const auto* const first = reinterpret_cast<const std::uint8_t*>(&value);
  return {first, first + sizeof value};
}

}  // namespace

UdpSocket::UdpSocket(Descriptor ours, bool of_v6, std::optional<std::size_t> limit)
    : bell(std::move(ours)),
      is_v6(of_v6),
      local(of_v6 ? SocketAddress() : SocketAddress::v4(0, 0)),
      limit_(limit) {
  constexpr int usual_buffer = 212'992;
  for (const auto& [level, name, value] : {std::array<int, 3>{SOL_SOCKET, SO_TYPE, SOCK_DGRAM},
                                           {SOL_SOCKET, SO_DOMAIN, of_v6 ? AF_INET6 : AF_INET},
                                           {SOL_SOCKET, SO_PROTOCOL, IPPROTO_UDP},
                                           {SOL_SOCKET, SO_RCVBUF, usual_buffer},
                                           {SOL_SOCKET, SO_SNDBUF, usual_buffer},
                                           {IPPROTO_IP, IP_TTL, 64},
                                           {IPPROTO_IP, IP_MTU, 1500},
                                           {IPPROTO_IPV6, IPV6_UNICAST_HOPS, 64},
                                           {IPPROTO_IPV6, IPV6_MTU, 1500}})
    options[{level, name}] = bytes_of_value(value);
  for (const int name : {SO_RCVTIMEO, SO_SNDTIMEO})
    options[{SOL_SOCKET, name}] = bytes_of_value(timeval{});
}

int UdpSocket::option(int level, int name) const {
  const auto found = options.find({level, name});
  return found == options.end() ? 0 : value_in<int>(found->second);
}

Duration UdpSocket::receive_timeout() const {
  const auto [seconds, microseconds] = value_in<timeval>(options.at({SOL_SOCKET, SO_RCVTIMEO}));
  const bool is_endless = (seconds == 0 && microseconds == 0) || seconds > INT32_MAX;
  return is_endless ? never : std::max(seconds, 0L) * 1s + microseconds % 1'000'000 * 1us;
}

int UdpSocket::fit(const SocketAddress& to) const {
  if (local.port != to.port || local.port == 0) return 0;
  if (!local.is_any()) return local == to ? 3 : 0;
  if (local.is_v4() == to.is_v4()) return 2;
  return to.is_v4() && option(IPPROTO_IPV6, IPV6_V6ONLY) == 0 ? 1 : 0;
}

bool UdpSocket::conflicts_with(const UdpSocket& other) const {
  const auto both_allow = [&](int name) {
    return option(SOL_SOCKET, name) != 0 && other.option(SOL_SOCKET, name) != 0;
  };
  return (fit(other.local) > 0 || other.fit(local) > 0) && !both_allow(SO_REUSEADDR) &&
         !both_allow(SO_REUSEPORT);
}

/// Linux also charges for what it keeps beside the bytes.
std::size_t UdpSocket::cost_of(const Waiting& datagram) const {
  constexpr std::size_t bookkeeping = 768;
  return datagram.bytes.size() + (limit_ ? 0 : bookkeeping);
}

bool UdpSocket::admit(Waiting datagram) {
  const std::size_t room = limit_.value_or(option(SOL_SOCKET, SO_RCVBUF));
  if (!queue_.empty() && queued_ + cost_of(datagram) > room) return false;
  queued_ += cost_of(datagram);
  queue_.push_back(std::move(datagram));
  bell.ring();
  return true;
}

void UdpSocket::pop(const Descriptor& theirs) {
  queued_ -= cost_of(queue_.front());
  queue_.pop_front();
  if (!is_readable()) bell.silence(theirs);
}

Buffer to_sockaddr(const SocketAddress& address, bool as_v6) {
  if (!as_v6)
    return bytes_of_value(
        sockaddr_in{AF_INET, htons(address.port), {htonl(address.last_word())}, {}});
  return bytes_of_value(
      sockaddr_in6{AF_INET6, htons(address.port), 0, std::bit_cast<in6_addr>(address.ip), 0});
}

std::optional<SocketAddress> from_sockaddr(Bytes bytes) {
  const auto v4 = value_in<sockaddr_in>(bytes);
  if (v4.sin_family == AF_INET && bytes.size() >= sizeof v4)
    return SocketAddress::v4(ntohl(v4.sin_addr.s_addr), ntohs(v4.sin_port));
  const auto v6 = value_in<sockaddr_in6>(bytes);
  if (v6.sin6_family != AF_INET6 || bytes.size() < offsetof(sockaddr_in6, sin6_scope_id))
    return std::nullopt;
  return SocketAddress{std::bit_cast<std::array<std::uint8_t, 16>>(v6.sin6_addr),
                       ntohs(v6.sin6_port)};
}

std::string spell_address(const SocketAddress& address) {
  std::array<char, INET6_ADDRSTRLEN> text{};
  const bool is_v4 = address.is_v4();
  inet_ntop(is_v4 ? AF_INET : AF_INET6, &address.ip.at(is_v4 ? 12 : 0), text.data(), text.size());
  return fmt::format(fmt::runtime(is_v4 ? "{}:{}" : "[{}]:{}"), text.data(), address.port);
}

}  // namespace squall::sim::tracing
