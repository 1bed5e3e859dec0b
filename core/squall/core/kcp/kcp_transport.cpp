#include "squall/core/kcp/kcp_transport.hpp"

namespace squall::kcp {

SendResult KcpTransport::send(Time now, const Message& message, Outbox& out) {
  if (!driver_.send(now, message.bytes, {out, route_})) return SendResult::refused;
  peak_send_queue_ = std::max<std::uint64_t>(peak_send_queue_, driver_.kcp().waiting());
  return SendResult::accepted;
}

void KcpTransport::receive(Time now, const Route& /*route*/, Bytes datagram, Outbox& out) {
  if (driver_.input(now, datagram) != InputResult::ok) ++bad_datagrams_;
  while (const auto message = driver_.receive()) out.deliver(*message);
  driver_.finish_input({out, route_});
}

void KcpTransport::command(Time now, const Command& command, Outbox& /*out*/) {
  if (command.kind == Command::Kind::retune) driver_.retune(now, command.retuning);
}

Counters KcpTransport::counters() const {
  const Kcp& kcp = driver_.kcp();
  return {{"timeout_resends", kcp.timeouts()},
          {"fast_resends", kcp.fast_resends()},
          {"dead_links", kcp.dead() ? 1U : 0U},
          {"bad_datagrams", bad_datagrams_},
          {"peak_send_queue", peak_send_queue_}};
}

}  // namespace squall::kcp
