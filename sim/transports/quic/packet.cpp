#include "squall/sim/transports/quic/packet.hpp"

#include <algorithm>

#include "squall/sim/transports/quic/options.hpp"

namespace squall::sim::quic {
namespace {

/// A frame of which only the name matters: so many varints, and then so many bytes.
struct PlainFrame {
  std::uint64_t type;
  const char* name;
  int varints = 0;
  std::size_t bytes = 0;
};

constexpr std::array<PlainFrame, 10> plain_frames{{
    {0x01, "ping"},
    {0x10, "max_data", 1},
    {0x11, "max_stream_data", 2},
    {0x14, "data_blocked", 1},
    {0x15, "stream_data_blocked", 2},
    {0x18, "new_connection_id", 2, 1 + id_size + 16},
    {0x19, "retire_connection_id", 1},
    {0x1a, "path_challenge", 0, 8},
    {0x1b, "path_response", 0, 8},
    {0x1e, "handshake_done"},
}};

Bytes take_counted(ByteReader& reader) { return reader.first_bytes(read_varint(reader)); }

void read_plain(ByteReader& frames, std::uint64_t type, Frame& frame) {
  const auto plain = std::ranges::find(plain_frames, type, &PlainFrame::type);
  if (!frames.require(plain != plain_frames.end())) return;
  frame.name = plain->name;
  for (int i = 0; i < plain->varints; ++i) read_varint(frames);
  frames.first_bytes(plain->bytes);
}

void read_close(ByteReader& frames, Frame& frame) {
  frame.name = "connection_close";
  frame.error = read_varint(frames);
  read_varint(frames);
  take_counted(frames);
}

void read_padding(ByteReader& frames, Frame& frame) {
  const Bytes rest = frames.rest();
  const auto end = std::ranges::find_if(rest, [](std::uint8_t byte) { return byte != 0; });
  frame.name = "padding";
  frame.length = 1 + frames.first_bytes(static_cast<std::size_t>(end - rest.begin())).size();
}

void read_ack(ByteReader& frames, bool has_ecn, Frame& frame) {
  frame.name = "ack";
  frame.largest_acked = read_varint(frames);
  read_varint(frames);
  frame.ack_gaps = read_varint(frames);
  for (std::uint64_t left = 1 + 2 * frame.ack_gaps + (has_ecn ? 3 : 0); left > 0 && frames.ok();
       --left)
    read_varint(frames);
}

void read_stream(ByteReader& frames, std::uint64_t type, Frame& frame) {
  const std::size_t stream = stream_with(read_varint(frames));
  frames.require(stream <= most_channels);
  frame.name = "stream";
  frame.track = static_cast<std::uint32_t>(Frame::first_stream_track + stream);
  if ((type & 4U) != 0) frame.offset = read_varint(frames);
  frame.length =
      frames.first_bytes((type & 2U) != 0 ? read_varint(frames) : frames.rest().size()).size();
}

}  // namespace

Varint::Varint(std::size_t value) : size_(value < 64 ? 1 : 2) {
  if (value >= 1U << 14U) size_ = 4;
  store_be(bytes_.data(), static_cast<std::uint32_t>(value | size_ / 2 << (8 * size_ - 2)));
}

std::optional<Packet> take_packet(ByteReader& datagram) {
  std::optional<Packet> taken;
  if (datagram.rest().empty()) return taken;
  Packet& packet = taken.emplace();
  const auto first = datagram.first<std::uint8_t>();
  const bool is_long = (first & 0x80U) != 0;
  if (is_long) {
    const unsigned type = first >> 4U & 3U;
    datagram.require(type == 0 || type == 2);
    packet.kind = type == 0 ? Packet::Kind::initial : Packet::Kind::handshake;
    datagram.first_bytes(sizeof(std::uint32_t));
    datagram.require(datagram.first<std::uint8_t>() == id_size);
  }
  packet.session = ByteReader(datagram.first_bytes(id_size)).first<std::uint32_t>();
  if (is_long) datagram.first_bytes(datagram.first<std::uint8_t>());
  if (packet.kind == Packet::Kind::initial) take_counted(datagram);

  ByteReader body(is_long ? take_counted(datagram) : datagram.first_bytes(datagram.rest().size()));
  for (const std::uint8_t byte : body.first_bytes((first & 3U) + 1))
    packet.number = packet.number << 8U | byte;
  body.last_bytes(tag_size);
  packet.frames = body.rest();
  if (!datagram.ok() || !body.ok()) taken.reset();
  return taken;
}

std::optional<Frame> take_frame(ByteReader& frames, Packet::Kind kind) {
  std::optional<Frame> taken;
  if (frames.rest().empty()) return taken;
  Frame& frame = taken.emplace();
  const std::uint64_t type = read_varint(frames);
  if (type >= 0x08 && type <= 0x0f) {
    read_stream(frames, type, frame);
  } else if (type == 0x02 || type == 0x03) {
    read_ack(frames, type == 0x03, frame);
  } else if (type == 0x31) {
    frame.name = "datagram";
    frame.length = take_counted(frames).size();
  } else if (type == 0x06) {
    frame.name = "crypto";
    frame.track = static_cast<std::uint32_t>(kind);
    frame.offset = read_varint(frames);
    frame.length = take_counted(frames).size();
  } else if (type == 0x1c) {
    read_close(frames, frame);
  } else if (type == 0x00) {
    read_padding(frames, frame);
  } else {
    read_plain(frames, type, frame);
  }
  if (!frames.ok()) taken.reset();
  return taken;
}

}  // namespace squall::sim::quic
