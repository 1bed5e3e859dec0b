#include "squall/sim/transports/mercury/mercury_wire.hpp"

#include <fmt/format.h>
#include "squall/core/mercury/packet.hpp"
#include "squall/sim/transports/json_list.hpp"

namespace squall::sim {
namespace {

std::optional<mercury::Packet> peek_at(Bytes datagram) {
  return decode(datagram, mercury::Checksum::unchecked, mercury::Ranges::as_the_original_sends);
}

void read_packet(Bytes datagram, WireMonitor& monitor, bool may_piggyback) {
  namespace flag = mercury::flag;
  const auto packet = peek_at(datagram);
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

void read_mercury(Bytes datagram, WireMonitor& monitor) { read_packet(datagram, monitor, false); }
void read_piggybacking_mercury(Bytes datagram, WireMonitor& monitor) {
  read_packet(datagram, monitor, true);
}

std::string describe_mercury(Bytes datagram) {
  namespace flag = mercury::flag;
  const auto packet = peek_at(datagram);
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

}  // namespace squall::sim
