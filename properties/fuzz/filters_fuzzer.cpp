#include <set>

#include "squall/core/redundancy/fec_filter.hpp"
#include "squall/core/redundancy/repeat_filter.hpp"
#include "squall/core/udp/udp_transport.hpp"
#include "squall/properties/fuzz/script.hpp"

namespace squall::properties {
namespace {

constexpr std::size_t filter_budget = 200'000;

/// One end talks to itself through a wire that drops, damages and forges.
template <class Layer, class Options>
void feed_filter(Bytes input, const Options& options) {
  Layer end(std::make_unique<udp::UdpTransport>(255, Placement()), options);
  std::set<Buffer> sent;
  std::vector<Buffer> on_wire;
  Time now{};
  Outbox out;
  for_each_step(input, [&](unsigned choices, const Buffer& bytes) {
    Buffer arriving = bytes;
    if (choices % 4 == 0) {
      end.send(now, {bytes}, out);
      sent.insert(bytes);
    } else if (choices % 4 == 1) {
      end.tick(now += choices * 100us, out);
    } else if (choices % 4 == 2) {
      end.receive(now, {{choices, 1}, {}}, arriving, out);
    } else if (!on_wire.empty()) {
      arriving = on_wire[choices / 4 % on_wire.size()];
      if (bytes.size() > 1) arriving[bytes[0] % arriving.size()] ^= bytes[1];
      end.receive(now, {{2, 1}, {}}, arriving, out);
    }
    for (const auto& datagram : out.datagrams()) {
      insist(datagram.size <= end.promises().mtu);
      on_wire.emplace_back(out.bytes(datagram).begin(), out.bytes(datagram).end());
    }
    // What is handed up was sent, or has just arrived.
    for (const auto& delivery : out.deliveries()) {
      const Bytes got = out.bytes(delivery);
      insist(sent.contains({got.begin(), got.end()}) ||
             (got.size() <= arriving.size() &&
              std::ranges::equal(got, Bytes(arriving).last(got.size()))));
    }
    insist(end.memory_held() <= 3 * filter_budget);
    out.clear();
  });
}

}  // namespace
}  // namespace squall::properties

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace squall::redundancy;
  using squall::properties::feed_filter;
  using squall::properties::filter_budget;
  feed_filter<RepeatFilter>({data, size}, RepeatOptions{.copies = 3, .memory = filter_budget});
  feed_filter<FecFilter>({data, size}, FecOptions{.data = 3, .memory = filter_budget});
  return 0;
}
