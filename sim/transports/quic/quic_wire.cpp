#include "squall/sim/transports/quic/quic_wire.hpp"

#include <fmt/format.h>

#include "squall/sim/transports/json_list.hpp"
#include "squall/sim/transports/quic/packet.hpp"

namespace squall::sim {
namespace {

std::string describe_quic_frame(const quic::Packet& packet, const quic::Frame& frame) {
  using Kind = quic::Packet::Kind;
  std::string text = fmt::format(R"({{"kind":"{}")", frame.name);
  if (packet.kind != Kind::one_rtt)
    text += fmt::format(R"(,"level":"{}")", packet.kind == Kind::initial ? "initial" : "handshake");
  text += fmt::format(R"(,"pn":{})", packet.number);
  if (frame.largest_acked)
    text += fmt::format(R"(,"largest":{},"gaps":{})", *frame.largest_acked, frame.ack_gaps);
  if (frame.track && *frame.track >= quic::Frame::first_stream_track)
    text += fmt::format(R"(,"channel":{})", *frame.track - quic::Frame::first_stream_track);
  if (frame.error) text += fmt::format(R"(,"error":{})", *frame.error);
  if (frame.track) text += fmt::format(R"(,"offset":{})", frame.offset);
  return text + fmt::format(R"(,"len":{}}})", frame.length);
}

}  // namespace

/// QUIC never repeats a packet, so a retransmit is a frame that repeats bytes of a stream. Each
/// frame bears its share of the packet's header and tag.
void read_quic(Bytes datagram, WireMonitor& monitor) {
  ByteReader packets(datagram);
  for (std::size_t left = datagram.size(); const auto packet = quic::take_packet(packets);
       left = packets.rest().size()) {
    const std::size_t packet_size = left - packets.rest().size();
    ByteReader frames(packet->frames);
    for (std::size_t unread = frames.rest().size();
         const auto frame = quic::take_frame(frames, packet->kind); unread = frames.rest().size()) {
      if (!frame->track) continue;
      monitor.select(*frame->track);
      monitor.belongs_to(packet->session);
      monitor.data(static_cast<std::uint32_t>(frame->offset),
                   static_cast<std::uint32_t>(frame->length),
                   packet_size * (unread - frames.rest().size()) / packet->frames.size(), false);
    }
  }
}

std::string describe_quic(Bytes datagram) {
  std::vector<std::string> items;
  for (ByteReader packets(datagram); const auto packet = quic::take_packet(packets);) {
    for (ByteReader frames(packet->frames);
         const auto frame = quic::take_frame(frames, packet->kind);)
      items.push_back(describe_quic_frame(*packet, *frame));
  }
  return as_list(items);
}

}  // namespace squall::sim
