#include "squall/sim/transports/filters.hpp"

#include "squall/core/filter.hpp"
#include "squall/sim/transports/redundancy_keys.hpp"

namespace squall::sim {

FilterPlan crc32c_filter() {
  return {
      .overhead = Crc32cFilter::size,
      .wrap =
          [](std::unique_ptr<Transport> inner, const Placement& /*placement*/) {
            return std::make_unique<FilteredTransport>(std::move(inner),
                                                       std::make_unique<Crc32cFilter>());
          },
      .unwrap =
          [](Bytes datagram) {
            return datagram.first(datagram.size() - std::min(datagram.size(), Crc32cFilter::size));
          },
      .counters = {"filter_discards"}};
}

void declare_filters(Keys& keys, Protocol& protocol) {
  if (!keys.is_declared("checksum")) declare_checksum(keys, protocol);
  // Any checksum stays outermost, where it turns damage into a loss that these can repair.
  const std::vector<FilterPlan> spares = declare_redundancy(keys.optional(
      "filters", "Copies or parity, around both ends; outermost last. They count within `mtu`."));
  protocol.filters.insert(protocol.filters.begin(), spares.begin(), spares.end());
}

void declare_checksum(Keys& keys, Protocol& protocol) {
  bool filtered = false;
  keys.usual("checksum",
             "`crc32c` adds a filter that discards damaged datagrams. Its four bytes count within "
             "`mtu`.")
      .choice(filtered, {"none", "crc32c"});
  if (filtered) protocol.filters.push_back(crc32c_filter());
}

std::size_t overhead_of(const std::vector<FilterPlan>& filters) {
  std::size_t overhead = 0;
  for (const FilterPlan& filter : filters) overhead += filter.overhead;
  return overhead;
}

void apply_filters(Protocol& protocol) {
  // A type may have parity of its own, which lies within all filters.
  const auto own = protocol.wire.behind_filters;
  if (own || std::ranges::any_of(protocol.filters, &FilterPlan::sends_spares)) {
    protocol.has_alarms = true;
    protocol.wire.behind_filters = [own, filters = protocol.filters](
                                       std::unique_ptr<Transport> inner,
                                       const Placement& placement) {
      if (own) inner = own(std::move(inner), placement);
      for (const FilterPlan& filter : filters) inner = filter.wrap(std::move(inner), placement);
      return inner;
    };
  }
  for (const FilterPlan& filter : protocol.filters) {
    protocol.make = [inner = std::move(protocol.make), wrap = filter.wrap](
                        const Placement& placement) { return wrap(inner(placement), placement); };
    protocol.wire.unwraps.insert(protocol.wire.unwraps.begin(), filter.unwrap);
    // It would go by a first datagram that no filter has checked.
    protocol.accept = nullptr;
  }
}

}  // namespace squall::sim
