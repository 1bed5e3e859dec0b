#include <fmt/format.h>

#include "squall/reports/result/table.hpp"
#include "squall/sim/fit/captures/fitting.hpp"

namespace squall::sim::captures {
namespace {

struct TrafficFigures {
  double datagrams_a_second = 0;
  double bytes_a_second = 0;
  std::uint32_t size_p50 = 0;
  std::uint32_t size_p99 = 0;
  std::vector<Duration> gaps{};
};

TrafficFigures figures_of_sample(Sample sample, Duration covered) {
  const std::vector<std::uint32_t> sizes = sorted_sizes(sample);
  double bytes = 0;
  for (const std::uint32_t size : sizes) bytes += size;
  return {static_cast<double>(sizes.size()) / in_seconds(covered), bytes / in_seconds(covered),
          value_at_share(sizes, 0.5), value_at_share(sizes, 0.99), sorted_gaps(sample)};
}

TrafficFigures figures_of_flows(const std::vector<Flow>& flows) {
  TrafficFigures figures{.gaps = sorted_gaps_of_flows(flows)};
  std::vector<SizeClass> classes;  // Weighted in datagrams a second.
  for (const Flow& flow : flows) {
    double total = 0;
    for (const SizeClass& each : flow.size_classes) total += each.weight;
    for (const auto& [min, max, weight] : flow.size_classes) {
      classes.push_back({min, max, flow.rate * weight / total});
      figures.bytes_a_second += classes.back().weight * (min + max) / 2;
    }
    figures.datagrams_a_second += flow.rate;
  }
  figures.size_p50 = size_at_share(classes, 0.5);
  figures.size_p99 = size_at_share(classes, 0.99);
  return figures;
}

std::vector<std::string> traffic_row(std::string label, const TrafficFigures& figures) {
  const auto gap = [&](double share) {
    if (figures.gaps.empty()) return std::string("-");
    return fmt::format("{:.1f}", 1000 * in_seconds(value_at_share(figures.gaps, share)));
  };
  return {std::move(label),
          fmt::format("{:.2f}", figures.datagrams_a_second),
          fmt::format("{:.2f}", figures.bytes_a_second * 8 / 1000),
          std::to_string(figures.size_p50),
          std::to_string(figures.size_p99),
          gap(0.5),
          gap(0.99)};
}

}  // namespace
}  // namespace squall::sim::captures

namespace squall::sim {

std::string compare_flows(const Capture& capture) {
  reports::Table table{.title = "", .columns = {{"Traffic"}}};
  for (const char* heading :
       {"datagrams/s", "kbit/s", "size p50", "size p99", "gap p50 ms", "gap p99 ms"}) {
    table.columns.push_back({heading, true});
  }
  for (const Direction direction : {up, down}) {
    const CapturedWay& way = capture.ways[direction];
    if (way.flows.empty()) continue;
    const std::string name = direction == up ? "up" : "down";
    table.rows.push_back(
        traffic_row(name + ", capture", captures::figures_of_sample(way.sample, capture.active)));
    table.rows.push_back(traffic_row(name + ", fitted", captures::figures_of_flows(way.flows)));
  }
  return to_text(table);
}

}  // namespace squall::sim
