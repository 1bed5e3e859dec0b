#include "squall/core/endian.hpp"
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

}  // namespace

void write_pcap_header(std::ostream& out) {
  constexpr std::uint32_t nanosecond_magic = 0xA1B23C4D;
  constexpr std::uint32_t version_2_4 = 0x00040002;
  constexpr std::uint32_t raw_ip = 101;
  put_words(out, {nanosecond_magic, version_2_4, 0, 0, UINT16_MAX, raw_ip});
}

void write_pcap_packet(std::ostream& out, Time time, const Route& route, Bytes bytes, bool is_tcp) {
  const std::size_t headers = ip_header_size + (is_tcp ? 0 : udp_header_size);
  bytes = bytes.first(std::min(bytes.size(), UINT16_MAX - headers));
  const auto size = static_cast<std::uint16_t>(headers + bytes.size());
  std::array<std::uint8_t, ip_header_size + udp_header_size> header{0x45};
  store_be(&header[2], size);
  header[8] = 64;
  header[9] = is_tcp ? 6 : 17;
  store_be(&header[12], route.from.host);
  store_be(&header[16], route.to.host);
  std::uint32_t sum = 0;
  for (std::size_t at = 0; at < ip_header_size; at += 2) sum += load_be<std::uint16_t>(&header[at]);
  store_be(&header[10], static_cast<std::uint16_t>(0xFFFF - (sum - 1) % 0xFFFF - 1));
  store_be(&header[20], route.from.port);
  store_be(&header[22], route.to.port);
  store_be(&header[24], static_cast<std::uint16_t>(size - ip_header_size));

  put_words(out, {static_cast<std::uint32_t>(time / 1s),
                  static_cast<std::uint32_t>((time % 1s).count()), size, size});
  put(out, Bytes(header).first(headers));
  put(out, bytes);
}

Observer write_capture(std::ostream& out, const Protocol& protocol) {
  write_pcap_header(out);
  return [&out, is_tcp = protocol.headers == ip_header_size](const Happening& happening) {
    // Hosts start up to a second before time 0, and a capture has no negative times.
    if (happening.kind == Happening::Kind::sent)
      write_pcap_packet(out, happening.time + 1s, happening.route, happening.bytes, is_tcp);
  };
}

}  // namespace squall::sim
