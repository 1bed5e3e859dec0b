#include <netinet/in.h>

#include "squall/core/endian.hpp"
#include "squall/core/internet_checksum.hpp"
#include "squall/sim/trace/trace.hpp"

namespace squall::sim {
namespace {

void put(std::ostream& out, Bytes bytes) {
  out.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
}

void put_words(std::ostream& out, std::initializer_list<std::uint32_t> words) {
  Buffer bytes;
  for (const std::uint32_t word : words) append_le(bytes, word);
  put(out, bytes);
}

/// A TCP segment or UDP datagram, with the route's ports and a checksum to match.
Buffer ip_payload(const Route& route, Bytes bytes, std::uint8_t ip_protocol) {
  const bool is_tcp = ip_protocol == IPPROTO_TCP;
  Buffer payload(is_tcp ? 0 : udp_header_size);
  bytes = bytes.first(std::min(bytes.size(), UINT16_MAX - ip_header_size - payload.size()));
  payload.insert(payload.end(), bytes.begin(), bytes.end());
  store_be(payload.data(), route.from.port);
  store_be(&payload[2], route.to.port);
  if (!is_tcp) store_be(&payload[4], static_cast<std::uint16_t>(payload.size()));
  std::uint8_t* const field = &payload[is_tcp ? 16 : 6];
  store_be(field, std::uint16_t{0});
  const std::uint16_t checksum =
      InternetChecksum::of_pseudo_header(route, ip_protocol, payload.size()).add(payload).value();
  // To UDP, 0 means that there is none.
  store_be(field, !is_tcp && checksum == 0 ? std::uint16_t{0xFFFF} : checksum);
  return payload;
}

/// Wireshark takes the simulated port for Gryphon's. That port is part of every digest, so it
/// stays.
void write_tcp_segment(std::ostream& out, Time time, const Happening& sent, std::size_t trailer) {
  constexpr std::uint16_t unclaimed_port = 29902;
  Route route = sent.route;
  (sent.direction == up ? route.to : route.from).port = unclaimed_port;
  // A filter's trailer would read as bytes of the stream.
  write_pcap_packet(out, time, route, sent.bytes.first(sent.bytes.size() - trailer), true);
}

}  // namespace

void write_pcap_header(std::ostream& out) {
  constexpr std::uint32_t nanosecond_magic = 0xA1B23C4D;
  constexpr std::uint32_t version_2_4 = 0x00040002;
  constexpr std::uint32_t raw_ip = 101;
  put_words(out, {nanosecond_magic, version_2_4, 0, 0, UINT16_MAX, raw_ip});
}

void write_pcap_packet(std::ostream& out, Time time, const Route& route, Bytes bytes, bool is_tcp) {
  const std::uint8_t ip_protocol = is_tcp ? IPPROTO_TCP : IPPROTO_UDP;
  const Buffer payload = ip_payload(route, bytes, ip_protocol);
  const auto size = static_cast<std::uint16_t>(ip_header_size + payload.size());
  std::array<std::uint8_t, ip_header_size> header{0x45};
  store_be(&header[2], size);
  header[8] = 64;
  header[9] = ip_protocol;
  store_be(&header[12], route.from.host);
  store_be(&header[16], route.to.host);
  store_be(&header[10], InternetChecksum().add(header).value());

  put_words(out, {static_cast<std::uint32_t>(time / 1s),
                  static_cast<std::uint32_t>((time % 1s).count()), size, size});
  put(out, header);
  put(out, payload);
}

Observer write_capture(std::ostream& out, const Protocol& protocol) {
  write_pcap_header(out);
  return [&out, &protocol](const Happening& happening) {
    if (happening.kind != Happening::Kind::sent) return;
    // Hosts start up to a second before time 0, and a capture has no negative times.
    const Time time = happening.time + 1s;
    if (protocol.headers == ip_header_size) {
      write_tcp_segment(out, time, happening, protocol.wire.trailer);
    } else {
      write_pcap_packet(out, time, happening.route, happening.bytes);
    }
  };
}

}  // namespace squall::sim
