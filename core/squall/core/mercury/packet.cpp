#include "squall/core/mercury/packet.hpp"

#include <algorithm>

namespace squall::mercury {
namespace {

constexpr std::uint16_t embedded_flags = flag::on_channel | flag::reliable | flag::number;

std::uint32_t xor_of_words(Bytes bytes) {
  std::uint64_t pairs = 0;
  std::size_t at = 0;
  for (; at + 8 <= bytes.size(); at += 8) pairs ^= load_le<std::uint64_t>(&bytes[at]);
  if (const std::size_t rest = bytes.size() - at; at > 0 && rest > 0) {
    // One load of the last eight bytes, less those already taken, is quicker than a loop.
    pairs ^= load_le<std::uint64_t>(&bytes[bytes.size() - 8]) >> (8 * (8 - rest));
  } else {
    for (std::size_t i = 0; i < rest; ++i) pairs ^= std::uint64_t{bytes[i]} << (8 * i);
  }
  return static_cast<std::uint32_t>(pairs ^ (pairs >> 32U));
}

Seq read_number(ByteReader& reader) {
  const auto value = reader.last<std::uint32_t>();
  reader.require(value <= Seq::mask);
  return Seq(value);
}

/// Takes embedded packets off the end, up to the one whose length is inverted.
template <class Visit>
void read_piggybacks(ByteReader& reader, Visit visit) {
  for (bool last = false; !last && reader.ok();) {
    const auto length = reader.last<std::int16_t>();
    last = length < 0;
    visit(reader.last_bytes(static_cast<std::size_t>(last ? ~length : length)));
  }
}

void read_acks(ByteReader& reader, Packet& packet) {
  const std::size_t count = reader.last<std::uint8_t>();
  reader.require(count > 0);
  packet.acks = reader.last_bytes(4 * count);
  for (ByteReader each(packet.acks); !each.rest().empty();) {
    reader.require(each.first<std::uint32_t>() <= Seq::mask);
  }
}

void read_fragment(ByteReader& reader, Packet& packet, Ranges ranges) {
  const auto last = reader.last<std::uint32_t>();
  packet.fragment = {read_number(reader), Seq(last)};
  packet.range_is_unwrapped = last > Seq::mask;
  const bool is_lenient = ranges == Ranges::as_the_original_sends;
  const bool is_carrier = packet.has(flag::reliable) && packet.has(flag::piggybacks);
  reader.require(packet.has(flag::number));
  reader.require(packet.has_sound_range() || (is_lenient && is_carrier));
  reader.require(last <= Seq::mask ||
                 (is_lenient && last - packet.fragment.first.value() < max_bundle_packets));
}

}  // namespace

std::size_t Packet::encoded_size() const {
  const auto size_if = [&](std::uint16_t which, std::size_t size) { return has(which) ? size : 0; };
  return flags_size + body.size() + size_if(flag::fragment, 8) + size_if(flag::requests, 2) +
         size_if(flag::number, 4) + size_if(flag::acks, acks.size() + 1) +
         size_if(flag::cumulative_ack, 4) + size_if(flag::indexed, 8) +
         size_if(flag::piggybacks, piggybacks.size()) + size_if(flag::checksum, 4);
}

void encode(const Packet& packet, Outbox& out) {
  std::uint8_t* const start = out.extend(packet.encoded_size());
  std::uint8_t* at = start;
  const auto put = [&](auto field) {
    store_le(at, field);
    at += sizeof field;
  };
  const auto put_bytes = [&](Bytes bytes) { at = store_bytes(at, bytes); };

  put(packet.flags);
  put_bytes(packet.body);
  if (packet.has(flag::fragment)) {
    put(packet.fragment.first.value());
    put(packet.written_range_end());
  }
  if (packet.has(flag::requests)) put(packet.first_request);
  if (packet.has(flag::number)) put(packet.number.value());
  if (packet.has(flag::acks)) {
    put_bytes(packet.acks);
    put(static_cast<std::uint8_t>(packet.ack_count()));
  }
  if (packet.has(flag::cumulative_ack)) put(packet.cumulative_ack.value());
  if (packet.has(flag::indexed)) {
    put(packet.version);
    put(packet.channel);
  }
  if (packet.has(flag::piggybacks)) put_bytes(packet.piggybacks);
  if (packet.has(flag::checksum)) put(xor_of_words({start, at}));
}

std::optional<Packet> decode(Bytes datagram, Checksum checksum, Ranges ranges) {
  ByteReader reader(datagram);
  // It is built where it is returned: copying fields that were only just stored stalls the
  // processor.
  std::optional<Packet> decoded(std::in_place);
  Packet& packet = *decoded;
  packet.flags = reader.first<std::uint16_t>();
  reader.require(packet.flags <= flag::all && datagram.size() <= max_packet_size);
  reader.require(packet.has(flag::checksum) || checksum != Checksum::required);
  reader.require(packet.has(flag::number) || !packet.has(flag::reliable));

  if (packet.has(flag::checksum)) {
    const auto stated = reader.last<std::uint32_t>();
    if (reader.ok() && checksum != Checksum::unchecked) {
      reader.require(stated == xor_of_words(datagram.first(datagram.size() - sizeof stated)));
    }
  }
  if (packet.has(flag::piggybacks)) {
    const Bytes before = reader.rest();
    read_piggybacks(reader, [](Bytes) {});
    packet.piggybacks = before.subspan(reader.rest().size());
  }
  if (packet.has(flag::indexed)) {
    packet.channel = reader.last<std::uint32_t>();
    packet.version = reader.last<std::uint32_t>();
    reader.require(packet.channel != 0);
  }
  if (packet.has(flag::cumulative_ack)) packet.cumulative_ack = read_number(reader);
  if (packet.has(flag::acks)) read_acks(reader, packet);
  if (packet.has(flag::number)) packet.number = read_number(reader);
  if (packet.has(flag::requests)) {
    packet.first_request = reader.last<std::uint16_t>();
    reader.require(packet.first_request >= flags_size);
  }
  if (packet.has(flag::fragment)) read_fragment(reader, packet, ranges);
  packet.body = reader.rest();
  reader.require(packet.first_request < flags_size + packet.body.size());
  if (!reader.ok()) decoded.reset();
  return decoded;
}

bool unpack_piggybacks(const Packet& carrier, std::vector<Packet>& embedded) {
  embedded.clear();
  bool ok = true;
  const auto unpack = [&](Bytes piggybacks) {
    if (piggybacks.empty()) return;
    ByteReader reader(piggybacks);
    read_piggybacks(reader, [&](Bytes bytes) {
      const auto packet = decode(bytes, Checksum::optional);
      ok =
          ok && packet && (packet->flags | flag::piggybacks) == (embedded_flags | flag::piggybacks);
      if (ok) embedded.push_back(*packet);
    });
  };
  unpack(carrier.piggybacks);
  // The list grows as it is walked, so nesting costs no stack.
  for (std::size_t next = 0; next < embedded.size();) unpack(embedded[next++].piggybacks);
  return ok;
}

void add_piggyback(Buffer& piggybacks, Seq number, Bytes messages, Bytes nested) {
  const std::size_t start = piggybacks.size();
  append_le<std::uint16_t>(piggybacks,
                           nested.empty() ? embedded_flags : embedded_flags | flag::piggybacks);
  append(piggybacks, messages);
  append_le(piggybacks, number.value());
  append(piggybacks, nested);
  const std::size_t length = piggybacks.size() - start;
  append_le(piggybacks, static_cast<std::uint16_t>(~length));
  if (start == 0) return;
  // It becomes the last one read, in place of the one whose length is inverted now.
  ByteReader earlier(Bytes(piggybacks).first(start));
  read_piggybacks(earlier, [&](Bytes packet) {
    const auto end = static_cast<std::size_t>(packet.data() - piggybacks.data()) + packet.size();
    store_le(&piggybacks[end], static_cast<std::uint16_t>(packet.size()));
  });
  std::ranges::rotate(piggybacks, piggybacks.begin() + static_cast<std::ptrdiff_t>(start));
}

}  // namespace squall::mercury
