#include "squall/sim/transports/filters.hpp"

#include "squall/sim/play_test.hpp"
#include "squall/sim/transports/transport_type.hpp"

namespace squall::sim {
namespace {

/// As if it put a byte in front: 1 before an inner datagram, and 0 before one of its own.
FilterPlan tagging_filter() {
  FilterPlan filter;
  filter.overhead = 1;
  filter.unwrap = [](Bytes datagram) {
    return datagram[0] == 1 ? std::optional(datagram.subspan(1)) : std::nullopt;
  };
  return filter;
}

TEST(Filters, TheWireIsReadThroughAllOfThem) {
  Protocol protocol;
  protocol.filters = {tagging_filter(), crc32c_filter()};
  protocol.wire.read = [](Bytes datagram, WireMonitor& monitor) {
    EXPECT_THAT(datagram, ElementsAre(7));
    monitor.data(0, 1, datagram.size());
  };
  apply_filters(protocol);
  EXPECT_EQ(overhead_of(protocol.filters), 5);
  WireMonitor monitor(protocol.wire);
  EXPECT_EQ(monitor.observe(up, 1, Buffer{1, 7, 9, 9, 9, 9}, true).first_transmissions, 1);
  EXPECT_EQ(monitor.observe(up, 2, Buffer{0, 7, 9, 9, 9, 9}, true).retransmits, 0);
}

TEST(Filters, CountWithinTheMtuOfEveryTypeThatHasOne) {
  for (const TransportType& type : transport_types()) {
    if (!scenario_schema()["$defs"][type.name]["properties"].contains("mtu")) continue;
    const Study study =
        study_with(std::string(R"("transports": [{"mtu": 1300, "checksum": "crc32c", "type": ")") +
                   type.name + "\"}]");
    for (const Promises& end : study.cells[0].protocol().promises()) {
      EXPECT_EQ(end.mtu, 1300) << type.name;
      EXPECT_TRUE(end.detects_damage) << type.name;
    }
  }
}

}  // namespace
}  // namespace squall::sim
