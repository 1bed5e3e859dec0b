#include "squall/core/kcp/kcp_transport.hpp"
#include "squall/core/mercury/mercury_transport.hpp"
#include "squall/core/tcp/tcp_transport.hpp"
#include "squall/properties/fuzz/script.hpp"

namespace squall::properties {
namespace {

constexpr Route fuzzed_route{{1, 1}, {2, 2}};

std::unique_ptr<Transport> make_victim(unsigned kind) {
  const Placement placement{Role::server, fuzzed_route};
  if (kind < 2)
    return std::make_unique<kcp::KcpTransport>(
        kcp::Options{.nodelay = {1, 10, 2, static_cast<int>(kind)}, .mtu = 100}, placement);
  if (kind == 2) return std::make_unique<tcp::TcpTransport>(tcp::Options{.mtu = 128}, placement);
  mercury::ChannelOptions options =
      kind == 3 ? mercury::ChannelOptions::external() : mercury::ChannelOptions::internal();
  options.checksum = false;
  options.window = 8;
  options.mtu = 128;
  return std::make_unique<mercury::MercuryTransport>(options, kind == 5 ? 2 : 0, placement);
}

/// No fuzzer would guess TCP's checksum, so what parses gets a true one.
Buffer with_tcp_checksum(const Buffer& bytes) {
  const auto segment = tcp::decode(bytes);
  if (!segment) return bytes;
  Outbox out;
  encode(*segment, fuzzed_route.reversed(), out);
  return {out.unposted().begin(), out.unposted().end()};
}

void feed_packets(Bytes input) {
  if (input.empty()) return;
  const unsigned kind = input[0] % 6U;
  const auto victim = make_victim(kind);
  Time now{};
  Outbox out;
  for_each_step(input.subspan(1), [&](unsigned choices, const Buffer& bytes) {
    const unsigned detail = choices >> 3U;
    Route route = fuzzed_route.reversed();
    switch (choices & 7U) {
      case 0:
        victim->send(now, {bytes, static_cast<Reliability>(detail % 4)}, out);
        break;
      case 1:
        victim->tick(now += (1 + detail * detail) * 10ms, out);
        break;
      case 2:
        victim->command(
            now, {.kind = static_cast<Command::Kind>(detail % 3), .channel = kind == 5 ? 1U : 0U},
            out);
        break;
      case 3:
        route.from.port = static_cast<std::uint16_t>(detail);
        [[fallthrough]];
      default:
        victim->receive(now, route, kind == 2 ? with_tcp_checksum(bytes) : bytes, out);
    }
    for (const auto& datagram : out.datagrams()) insist(datagram.size <= victim->promises().mtu);
    out.clear();
  });
}

}  // namespace
}  // namespace squall::properties

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  squall::properties::feed_packets({data, size});
  return 0;
}
