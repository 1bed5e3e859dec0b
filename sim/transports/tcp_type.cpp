#include "squall/core/tcp/tcp_transport.hpp"
#include "squall/sim/transports/protocol.hpp"
#include "squall/sim/transports/wire_formats.hpp"

namespace squall::sim {
namespace {

void declare_tcp_end(Keys& keys, tcp::Options& options) {
  keys.usual("nagle", "Holds small writes back while one is unacknowledged. False is TCP_NODELAY.")
      .flag(options.nagle);
  keys.usual("delayed_ack",
             "Lets an ACK wait up to 40 ms for data, when data has been answering data.")
      .flag(options.delayed_ack);
  keys.usual("mtu", "The largest segment with its header: the IP MTU less 20.")
      .integer(options.mtu, 128, 65000);
}

void declare_tcp(Keys& keys, Duration /*tick*/, Protocol& protocol) {
  auto ends = declare_ends(keys, tcp::Options(), declare_tcp_end, "tcp_end");
  const std::size_t trailer = declare_checksum(keys, protocol);
  for (tcp::Options& end : ends) end.mtu -= trailer;
  protocol.make = [ends](const Placement& placement) {
    return std::make_unique<tcp::TcpTransport>(end_at(ends, placement), placement);
  };
  protocol.wire = {read_tcp, describe_tcp, trailer};
  protocol.headers = ip_header_size;
  protocol.own_tick = tcp::jiffy;
  protocol.advice.queue =
      "TCP's congestion window and back-off hold it below this rate: send less, or use a UDP "
      "transport.";
  protocol.advice.spurious = "TCP has no option for this: the path reorders, or its delay jumps.";
}

}  // namespace

TransportType tcp_type() {
  return {"tcp",
          "TCP as Linux runs it for small messages, as a baseline.",
          {},
          declare_tcp,
          R"({"nagle": [true], "delayed_ack": [false], "mtu": [128, 576]})",
          R"({"nagle": [false, true], "delayed_ack": [true, false]})"};
}

}  // namespace squall::sim
