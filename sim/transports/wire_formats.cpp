#include "squall/sim/transports/wire_formats.hpp"

#include <fmt/format.h>

#include "squall/core/mercury/packet.hpp"
#include "squall/core/session/client.hpp"
#include "squall/core/tcp/segment.hpp"

namespace squall::sim {
namespace {

std::string as_list(const std::vector<std::string>& items) {
  return fmt::format("[{}]", fmt::join(items, ","));
}

void describe_segments(Bytes datagram, std::vector<std::string>& items) {
  kcp::for_each_segment(datagram, kcp::conv_of(datagram), [&](const kcp::Header& header, Bytes) {
    constexpr std::array kinds{"data", "ack", "window_question", "window_answer"};
    const auto kind =
        static_cast<std::size_t>(header.kind) - static_cast<std::size_t>(kcp::SegmentKind::data);
    items.push_back(fmt::format(
        R"({{"kind":"{}","sn":{},"una":{},"frg":{},"wnd":{},"ts":{},"len":{},"conv":{}}})",
        kinds.at(kind), header.number, header.expected, header.fragments_left, header.window,
        header.timestamp, header.length, header.conv));
  });
}

void read_packet(Bytes datagram, WireMonitor& monitor, bool may_piggyback) {
  namespace flag = mercury::flag;
  const auto packet = mercury::decode(datagram, mercury::Checksum::unchecked);
  if (!packet) return;
  if (packet->channel != 0) monitor.select(packet->channel);
  if (packet->has(flag::cumulative_ack)) monitor.ack_below(packet->cumulative_ack.value());
  for (std::size_t i = 0; i < packet->ack_count(); ++i) monitor.ack(packet->ack(i).value());
  if (packet->has(flag::piggybacks)) {
    thread_local std::vector<mercury::Packet> embedded;
    mercury::unpack_piggybacks(*packet, embedded);
    for (const mercury::Packet& each : embedded) {
      monitor.data(each.number.value(), 1, each.body.size() + mercury::piggyback_overhead);
      monitor.hand_over(each.number.value());
    }
  }
  const bool more_fragments =
      packet->has(flag::fragment) && packet->number != packet->fragment.last;
  if (packet->has(flag::reliable)) {
    monitor.data(packet->number.value(), 1, datagram.size() - packet->piggybacks.size(),
                 !(may_piggyback && more_fragments));
  }
}

}  // namespace

void read_kcp(Bytes datagram, WireMonitor& monitor) {
  kcp::for_each_segment(
      datagram, kcp::conv_of(datagram), [&](const kcp::Header& header, Bytes body) {
        monitor.ack_below(header.expected);
        // A sender assumes the least window until it hears otherwise.
        monitor.offer_window(
            std::max<std::uint32_t>(header.window, kcp::ReceiveWindow::minimum_size));
        if (header.kind == kcp::SegmentKind::ack) monitor.ack(header.number);
        if (header.kind == kcp::SegmentKind::data)
          monitor.data(header.number, 1, kcp::header_size + body.size());
      });
}

void read_session(Bytes datagram, WireMonitor& monitor) {
  session::for_each_frame(datagram, [&](std::uint32_t conv, Bytes kcp_bytes) {
    monitor.select(conv / session::Client::conv_step);
    read_kcp(kcp_bytes, monitor);
  });
}

void read_mercury(Bytes datagram, WireMonitor& monitor) { read_packet(datagram, monitor, false); }
void read_piggybacking_mercury(Bytes datagram, WireMonitor& monitor) {
  read_packet(datagram, monitor, true);
}

void read_tcp(Bytes datagram, WireMonitor& monitor) {
  const auto segment = tcp::decode(datagram);
  if (segment && !segment->data.empty()) {
    monitor.data(segment->sequence, static_cast<std::uint32_t>(segment->data.size()),
                 datagram.size(), false);
  }
}

std::string describe_kcp(Bytes datagram) {
  std::vector<std::string> items;
  describe_segments(datagram, items);
  return as_list(items);
}

std::string describe_session(Bytes datagram) {
  std::vector<std::string> items;
  session::for_each_frame(
      datagram, [&](std::uint32_t, Bytes kcp_bytes) { describe_segments(kcp_bytes, items); },
      [&](const session::PathFrame& frame) {
        const bool asks = frame.kind == session::PathFrame::Kind::challenge;
        items.push_back(fmt::format(R"({{"kind":"{}","conv":{}}})",
                                    asks ? "path_challenge" : "path_answer", frame.conv));
      });
  return as_list(items);
}

std::string describe_mercury(Bytes datagram) {
  namespace flag = mercury::flag;
  const auto packet = mercury::decode(datagram, mercury::Checksum::unchecked);
  if (!packet) return "[]";
  const char* loose_kind = packet->body.empty() ? "acks" : "unreliable";
  std::string text =
      fmt::format(R"({{"kind":"{}","len":{})",
                  packet->has(flag::reliable) ? "reliable" : loose_kind, packet->body.size());
  if (packet->has(flag::number)) text += fmt::format(R"(,"seq":{})", packet->number.value());
  if (packet->has(flag::fragment))
    text += fmt::format(R"(,"fragments":[{},{}])", packet->fragment.first.value(),
                        packet->fragment.last.value());
  if (packet->has(flag::cumulative_ack))
    text += fmt::format(R"(,"cumulative_ack":{})", packet->cumulative_ack.value());
  std::vector<std::string> acks(packet->ack_count());
  for (std::size_t i = 0; i < acks.size(); ++i) acks[i] = std::to_string(packet->ack(i).value());
  if (!acks.empty()) text += R"(,"acks":)" + as_list(acks);
  if (packet->has(flag::indexed))
    text += fmt::format(R"(,"channel":{},"version":{})", packet->channel, packet->version);
  if (packet->has(flag::create_channel)) text += R"(,"create_channel":true)";

  std::vector<std::string> items{text + "}"};
  std::vector<mercury::Packet> embedded;
  mercury::unpack_piggybacks(*packet, embedded);
  for (const mercury::Packet& each : embedded) {
    items.push_back(fmt::format(R"({{"kind":"piggyback","len":{},"seq":{}}})", each.body.size(),
                                each.number.value()));
  }
  return as_list(items);
}

std::string describe_tcp(Bytes datagram) {
  const auto segment = tcp::decode(datagram);
  if (!segment) return "[]";
  std::vector<std::string> sacks(segment->sack_count);
  for (std::size_t i = 0; i < sacks.size(); ++i)
    sacks[i] = fmt::format("[{},{}]", segment->sacks[i].begin, segment->sacks[i].end);
  return fmt::format(R"([{{"kind":"{}","seq":{},"ack":{},"len":{}{}}}])",
                     segment->data.empty() ? "ack" : "data", segment->sequence, segment->ack,
                     segment->data.size(), sacks.empty() ? "" : R"(,"sack":)" + as_list(sacks));
}

}  // namespace squall::sim
