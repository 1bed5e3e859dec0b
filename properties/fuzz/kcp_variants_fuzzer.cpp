#include <memory>

#include "squall/core/kcp/go/go_transport.hpp"
#include "squall/core/kcp/kcp2k.hpp"
#include "squall/properties/fuzz/script.hpp"

namespace squall::properties {
namespace {

constexpr kcp::go::Shards fuzzed_shards{2, 2};

std::unique_ptr<Transport> make_kcp_variant(unsigned choices) {
  const kcp::Options options{.nodelay = {1, 10, 2, static_cast<int>(choices >> 2U & 1U)},
                             .send_window = 4,
                             .receive_window = 4,
                             .mtu = 100,
                             .timeout = choices % 8 == 0 ? 2s : never,
                             .stream = (choices & 8U) != 0,
                             .flush_on_send = (choices & 16U) != 0,
                             .flush_on_input = (choices & 32U) != 0};
  if (choices % 4 == 0) return std::make_unique<kcp::Kcp2kTransport>(options, Placement());
  return std::make_unique<kcp::go::GoTransport>(
      options, choices % 4 == 1 ? std::nullopt : std::optional(fuzzed_shards), Placement());
}

/// Puts the bytes under a sound FEC header, so that groups fill.
Buffer as_shard(const Buffer& body, std::uint32_t number) {
  using Kind = kcp::go::Shard::Kind;
  const bool is_data = number % fuzzed_shards.total() < fuzzed_shards.data;
  Buffer datagram;
  append_le(datagram, number);
  append_le(datagram, static_cast<std::uint16_t>(is_data ? Kind::data : Kind::parity));
  append(datagram, body);
  return datagram;
}

void feed_kcp_variant(Bytes input) {
  if (input.empty()) return;
  const auto victim = make_kcp_variant(input[0]);
  kcp::go::ShardReader reader(fuzzed_shards);
  Time now{};
  Outbox out;
  for_each_step(input.subspan(1), [&](unsigned choices, const Buffer& bytes) {
    const unsigned detail = choices >> 2U;
    if (choices % 4 == 0) {
      victim->send(now, {bytes, static_cast<Reliability>(detail % 2)}, out);
    } else if (choices % 4 == 1) {
      victim->tick(now += (1 + detail * detail) * 10ms, out);
    } else {
      // The numbers lie either side of the wrap.
      const Buffer datagram = choices % 4 == 2 ? bytes : as_shard(bytes, detail - 32);
      victim->receive(now, {}, datagram, out);
      if (const auto shard = kcp::go::Shard::read(datagram)) reader.take(now, *shard);
    }
    insist(reader.held() <= std::size_t{3} * fuzzed_shards.total());
    for (const auto& datagram : out.datagrams()) insist(datagram.size <= victim->promises().mtu);
    out.clear();
  });
}

}  // namespace
}  // namespace squall::properties

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  squall::properties::feed_kcp_variant({data, size});
  return 0;
}
