#include "squall/sim/transports/kcp/kcp_wire.hpp"

#include <fmt/format.h>
#include "squall/core/kcp/go/shard.hpp"
#include "squall/core/kcp/kcp2k.hpp"
#include "squall/core/session/client.hpp"
#include "squall/sim/transports/json_list.hpp"

namespace squall::sim {
namespace {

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

std::string describe_bare(std::uint32_t conv, std::size_t size) {
  return as_list({fmt::format(R"({{"kind":"unreliable","len":{},"conv":{}}})", size, conv)});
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

void read_kcp2k(Bytes datagram, WireMonitor& monitor) {
  const auto read = kcp::Kcp2kDatagram::read(datagram);
  if (read && read->channel == kcp::Kcp2kDatagram::Channel::reliable) read_kcp(read->body, monitor);
}

void read_kcp_shard(Bytes datagram, WireMonitor& monitor) {
  read_kcp(kcp::go::segments_in(datagram), monitor);
}

std::string describe_kcp_shard(Bytes datagram) {
  std::vector<std::string> items;
  if (const auto shard = kcp::go::Shard::read(datagram)) {
    items.push_back(fmt::format(R"({{"kind":"{}","seqid":{}}})",
                                shard->kind == kcp::go::Shard::Kind::data ? "fec" : "parity",
                                shard->number));
  }
  describe_segments(kcp::go::segments_in(datagram), items);
  return as_list(items);
}

std::string describe_kcp2k(Bytes datagram) {
  const auto read = kcp::Kcp2kDatagram::read(datagram).value_or(kcp::Kcp2kDatagram());
  if (read.channel == kcp::Kcp2kDatagram::Channel::reliable) return describe_kcp(read.body);
  return describe_bare(read.cookie, read.body.size() - kcp::Kcp2kDatagram::mark_size);
}

std::string describe_kcp(Bytes datagram) {
  std::vector<std::string> items;
  describe_segments(datagram, items);
  return as_list(items);
}

std::string describe_session(Bytes datagram) {
  if (const auto bare = session::BareFrame::read(datagram))
    return describe_bare(bare->conv, bare->message.size());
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

}  // namespace squall::sim
