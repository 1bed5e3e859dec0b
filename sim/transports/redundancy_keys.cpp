#include "squall/sim/transports/redundancy_keys.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "squall/core/redundancy/fec_filter.hpp"
#include "squall/core/redundancy/repeat_filter.hpp"

namespace squall::sim {
namespace {

constexpr std::size_t most_filters = 3;
constexpr double most_filter_load = 64;
/// Enough that no true client of a shared server is forgotten.
constexpr std::size_t filter_memory = std::size_t{1} << 30U;

template <class Layer, class Options>
FilterPlan plan_spares(Options options, FilterPlan plan) {
  options.memory = filter_memory;
  plan.overhead = Layer::overhead;
  plan.wrap = [options](std::unique_ptr<Transport> inner, const Placement& /*placement*/) {
    return std::make_unique<Layer>(std::move(inner), options);
  };
  plan.unwrap = Layer::original;
  plan.sends_spares = true;
  return plan;
}

FilterPlan declare_repeat(Keys& keys) {
  redundancy::RepeatOptions options;
  keys.usual("copies", "For `repeat`: how often each datagram is sent, the original included.")
      .integer(options.copies, 1, redundancy::RepeatFilter::max_copies);
  keys.usual("spacing", "For `repeat`: the time from one copy to the next.")
      .duration(options.spacing, 0ns, 1s);
  FilterPlan plan;
  plan.counters = {"repeat_copies", "repeat_recovered"};
  plan.spare = "copy";
  plan.load = static_cast<double>(options.copies);
  return plan_spares<redundancy::RepeatFilter>(options, plan);
}

FilterPlan declare_fec(Keys& keys) {
  redundancy::FecOptions options;
  keys.usual("data", "For `fec`: the datagrams in a full group.")
      .integer(options.data, 1, redundancy::FecFilter::max_shards);
  keys.usual("parity", "For `fec`: the datagrams sent after each group, full or short.")
      .integer(options.parity, 1, static_cast<std::int64_t>(most_filter_load) - 1);
  keys.usual("wait", "For `fec`: the longest that a group stays open.")
      .duration(options.wait, 0ns, 10s);
  FilterPlan plan;
  plan.counters = {"fec_groups", "fec_parity", "fec_short_groups", "fec_recovered"};
  plan.load = 1 + static_cast<double>(options.parity);
  return plan_spares<redundancy::FecFilter>(options, plan);
}

FilterPlan declare_filter(const Value& value) {
  FilterPlan plan;
  bool is_fec = false;
  value.object(
      [&](Keys& keys) {
        keys.required("type", "Copies of each datagram, or Reed-Solomon parity for each group.")
            .choice(is_fec, {"repeat", "fec"});
        const std::array plans{declare_repeat(keys), declare_fec(keys)};
        plan = plans.at(is_fec ? 1 : 0);
      },
      "filter");
  for (const char* key : {"copies", "spacing"})
    value.member(key).require(!is_fec, R"(goes only with "repeat")");
  for (const char* key : {"data", "parity", "wait"})
    value.member(key).require(is_fec, R"(goes only with "fec")");
  return plan;
}

}  // namespace

std::vector<FilterPlan> declare_redundancy(const Value& list) {
  std::vector<FilterPlan> plans;
  double load = 1;
  list.list(0, most_filters,
            [&](const Value& item) { load *= plans.emplace_back(declare_filter(item)).load; });
  list.require(load <= most_filter_load,
               fmt::format("together they may send {} datagrams for one, more than the limit of {}",
                           load, most_filter_load));
  return plans;
}

Json filters_worth_trying(const Protocol& protocol) {
  // What lies directly on IP is the kernel's.
  if (protocol.envelope.own_ip_header) return Json::array();
  return Json::parse(R"([[],
      [{"type": "fec", "data": 8, "parity": 1, "wait": "100ms"}],
      [{"type": "fec", "data": 4, "parity": 1, "wait": "40ms"}],
      [{"type": "fec", "data": 2, "parity": 1, "wait": "20ms"}],
      [{"type": "fec", "data": 4, "parity": 2, "wait": "30ms"}],
      [{"type": "repeat", "copies": 2, "spacing": "5ms"}],
      [{"type": "repeat", "copies": 2, "spacing": "20ms"}],
      [{"type": "repeat", "copies": 3, "spacing": "10ms"}]])");
}

}  // namespace squall::sim
