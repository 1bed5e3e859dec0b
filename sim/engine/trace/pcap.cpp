
#include "squall/core/endian.hpp"
#include "squall/core/internet_checksum.hpp"
#include "squall/sim/base/internet.hpp"
#include "squall/sim/engine/trace/trace.hpp"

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

/// A UDP datagram, or one with a header of its own, with the route's ports and a checksum to match.
Buffer ip_payload(const Route& route, Bytes bytes, std::uint8_t ip_protocol,
                  const std::optional<OwnIpHeader>& own) {
  const std::size_t added = own ? 0 : udp_header_size;
  bytes = bytes.first(std::min(bytes.size(), UINT16_MAX - ip_header_size - added));
  Buffer payload(added + bytes.size());
  std::ranges::copy_backward(bytes, payload.end());
  store_be(payload.data(), route.from.port);
  store_be(&payload[2], route.to.port);
  if (!own) store_be(&payload[4], static_cast<std::uint16_t>(payload.size()));
  std::uint8_t* const field = &payload[own ? own->checksum_at : 6];
  store_be(field, std::uint16_t{0});
  const std::uint16_t checksum =
      InternetChecksum::of_pseudo_header(route, ip_protocol, payload.size()).add(payload).value();
  // To UDP, 0 means that there is none.
  store_be(field, !own && checksum == 0 ? std::uint16_t{0xFFFF} : checksum);
  return payload;
}

void write_without_udp(std::ostream& out, Time time, const Happening& sent, const WireFormat& wire,
                       const OwnIpHeader& own) {
  Route route = sent.route;
  (sent.direction == up ? route.to : route.from).port = own.server_port;
  // What a filter added would read as the protocol's own bytes.
  if (const auto inner = wire.inner(sent.bytes)) write_pcap_packet(out, time, route, *inner, own);
}

}  // namespace

void write_pcap_header(std::ostream& out) {
  constexpr std::uint32_t nanosecond_magic = 0xA1B23C4D;
  constexpr std::uint32_t version_2_4 = 0x00040002;
  constexpr std::uint32_t raw_ip = 101;
  put_words(out, {nanosecond_magic, version_2_4, 0, 0, UINT16_MAX, raw_ip});
}

void write_pcap_packet(std::ostream& out, Time time, const Route& route, Bytes bytes,
                       const std::optional<OwnIpHeader>& own) {
  const std::uint8_t ip_protocol = own ? own->ip_protocol : std::uint8_t{IPPROTO_UDP};
  const Buffer payload = ip_payload(route, bytes, ip_protocol, own);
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
    if (protocol.envelope.own_ip_header) {
      write_without_udp(out, time, happening, protocol.wire, *protocol.envelope.own_ip_header);
    } else {
      write_pcap_packet(out, time, happening.route, happening.bytes);
    }
  };
}

}  // namespace squall::sim
