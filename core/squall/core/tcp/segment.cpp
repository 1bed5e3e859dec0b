#include "squall/core/tcp/segment.hpp"

#include "squall/core/endian.hpp"
#include "squall/core/internet_checksum.hpp"

namespace squall::tcp {
namespace {

constexpr std::uint8_t ack_flag = 0x10;
constexpr std::uint8_t push_flag = 0x08;
constexpr std::uint32_t timestamp_option = 0x0101080A;  // Two no-ops, kind 8, length 10.
constexpr std::uint32_t sack_option = 0x01010500;

constexpr std::size_t end_of_sack(std::size_t index) {
  return header_size + sack_option_size(index + 1);
}

std::uint16_t checksum_of(Bytes segment, const Route& route) {
  constexpr std::uint8_t ip_protocol = 6;
  return InternetChecksum::of_pseudo_header(route, ip_protocol, segment.size())
      .add(segment)
      .value();
}

}  // namespace

void encode(const Segment& segment, const Route& route, Outbox& out) {
  const std::size_t headers = header_size + segment.options_size();
  std::uint8_t* const at = out.extend(headers + segment.data.size());
  store_be(at, route.from.port);
  store_be(at + 2, route.to.port);
  store_be(at + 4, segment.sequence);
  store_be(at + 8, segment.ack);
  at[12] = static_cast<std::uint8_t>(headers / 4 << 4U);
  at[13] = segment.data.empty() || segment.more_follows ? ack_flag : ack_flag | push_flag;
  store_be(at + 14, segment.window);
  store_be(at + 16, 0U);
  store_be(at + 20, timestamp_option);
  store_be(at + 24, segment.timestamp);
  store_be(at + 28, segment.echo);
  if (segment.sack_count > 0)
    store_be(at + header_size,
             sack_option + static_cast<std::uint32_t>(segment.options_size()) - 2);
  for (std::size_t i = 0; i < segment.sack_count; ++i) {
    store_be(at + end_of_sack(i) - 8, segment.sacks[i].begin);
    store_be(at + end_of_sack(i) - 4, segment.sacks[i].end);
  }
  store_bytes(at + headers, segment.data);
  store_be(at + 16, checksum_of({at, headers + segment.data.size()}, route));
}

/// It is built where it is returned: copying fields that were only just stored stalls the
/// processor.
std::optional<Segment> decode(Bytes datagram) {
  std::optional<Segment> decoded;
  if (datagram.size() < header_size) return decoded;
  const std::uint8_t* const at = datagram.data();
  const std::size_t headers = std::size_t{at[12]} >> 4U << 2U;
  const std::size_t sacks = (std::max(headers, header_size) - header_size) / sizeof(Block);
  if (headers > datagram.size() || headers != header_size + sack_option_size(sacks)) return decoded;

  Segment& segment = decoded.emplace();
  segment.sequence = load_be<std::uint32_t>(at + 4);
  segment.ack = load_be<std::uint32_t>(at + 8);
  segment.window = load_be<std::uint16_t>(at + 14);
  segment.timestamp = load_be<std::uint32_t>(at + 24);
  segment.echo = load_be<std::uint32_t>(at + 28);
  segment.sack_count = static_cast<std::uint8_t>(sacks);
  for (std::size_t i = 0; i < segment.sack_count; ++i) {
    segment.sacks[i] = {load_be<std::uint32_t>(at + end_of_sack(i) - 8),
                        load_be<std::uint32_t>(at + end_of_sack(i) - 4)};
  }
  segment.data = datagram.subspan(headers);
  segment.more_follows = !segment.data.empty() && (at[13] & push_flag) == 0;
  return decoded;
}

bool has_valid_checksum(Bytes datagram, const Route& route) {
  return checksum_of(datagram, route) == 0;
}

}  // namespace squall::tcp
