#include "squall/sim/transports/tcp/tcp_wire.hpp"

#include <fmt/format.h>
#include "squall/core/tcp/segment.hpp"
#include "squall/sim/transports/json_list.hpp"

namespace squall::sim {

void read_tcp(Bytes datagram, WireMonitor& monitor) {
  const auto segment = tcp::decode(datagram);
  if (segment && !segment->data.empty()) {
    monitor.data(segment->sequence, static_cast<std::uint32_t>(segment->data.size()),
                 datagram.size(), false);
  }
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
