#include "squall/sim/transports/tcp/tcp_type.hpp"

#include "squall/core/filter.hpp"
#include "squall/core/tcp/tcp_transport.hpp"
#include "squall/sim/base/internet.hpp"
#include "squall/sim/transports/ends.hpp"
#include "squall/sim/transports/tcp/tcp_wire.hpp"

namespace squall::sim {
namespace {

constexpr std::size_t least_tcp_mtu = 124;
/// Wireshark takes the simulated port for Gryphon's. That port is part of every digest, so it
/// stays.
constexpr std::uint16_t unclaimed_port = 29902;

void declare_tcp_end(Keys& keys, tcp::Options& options) {
  keys.usual("nagle", "Holds small writes back while one is unacknowledged. False is TCP_NODELAY.")
      .edges({true})
      .remedy("false=turning off Nagle's delay|turning on Nagle's delay")
      .worth_combining({false, true})
      .flag(options.nagle);
  keys.usual("delayed_ack",
             "Lets an ACK wait up to 40 ms for data, when data has been answering data.")
      .edges({false})
      .remedy("false=acknowledging at once|acknowledging less often")
      .worth_combining({true, false})
      .flag(options.delayed_ack);
  keys.usual("mtu", "The largest segment with its header: the IP MTU less 20.")
      .edges({128, 576})
      .remedy("keeping packets to {} bytes")
      .worth_trying({1200, 556})
      .integer(options.mtu, least_tcp_mtu + Crc32cFilter::size, 65000);
}

Advice advise_on_tcp(const tcp::Options& options) {
  Advice advice{
      .window = {"TCP's congestion window decides: it opens by slow start, a round trip at a time, "
                 "and closes after each loss or silence. No option changes that."},
      .early_resends = "TCP has no option for this.",
      .reordering = "TCP has no option for this.",
      .least_mtu = least_tcp_mtu + Crc32cFilter::size};
  if (options.nagle) advice.window.cause += " With nagle, small writes also wait for an ACK.";
  return advice;
}

Builder declare_tcp(Keys& keys, const Ticks& /*ticks*/, Protocol& protocol) {
  auto ends = declare_ends(keys, tcp::Options(), declare_tcp_end, "tcp_end");
  protocol.wire = {read_tcp, describe_tcp};
  protocol.envelope.own_ip_header = {
      .ip_protocol = IPPROTO_TCP, .checksum_at = 16, .server_port = unclaimed_port};
  protocol.envelope.headers = ip_header_size;
  protocol.own_tick = tcp::jiffy;
  protocol.knows_client_by_address = true;
  protocol.guidance.advice = {advise_on_tcp(ends[0]), advise_on_tcp(ends[1])};
  return [ends, written = keys.whole()](std::size_t overhead, Protocol& built) mutable {
    leave_room(written, ends, overhead, least_tcp_mtu);
    built.make = [ends](const Placement& placement) {
      return std::make_unique<tcp::TcpTransport>(end_at(ends, placement), placement);
    };
  };
}

}  // namespace

TransportType tcp_type() {
  return {.name = "tcp",
          .summary = "TCP as Linux runs it for small messages, as a baseline.",
          .declare = declare_tcp};
}

}  // namespace squall::sim
