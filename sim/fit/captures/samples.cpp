#include <fmt/format.h>

#include "squall/sim/fit/captures/fitting.hpp"

namespace squall::sim::captures {

std::vector<Duration> sorted_gaps(Sample sample) {
  std::vector<Duration> gaps;
  for (std::size_t i = 1; i < sample.size(); ++i) gaps.push_back(sample[i].at - sample[i - 1].at);
  std::ranges::sort(gaps);
  return gaps;
}

std::vector<std::uint32_t> sorted_sizes(Sample sample) {
  std::vector<std::uint32_t> sizes(sample.size());
  std::ranges::transform(sample, sizes.begin(), &Creation::size);
  std::ranges::sort(sizes);
  return sizes;
}

std::vector<Duration> sorted_gaps_of_flows(std::span<const Flow> flows) {
  constexpr std::uint32_t clients = 16;
  constexpr std::size_t gaps_each = 1000;
  std::vector<Duration> gaps;
  for (std::uint32_t client = 0; client < clients; ++client) {
    std::vector<Source> sources;
    for (const Flow& flow : flows) sources.emplace_back(flow, 1, client);
    Time last{};
    for (std::size_t i = 0; i <= gaps_each; ++i) {
      Source& due =
          *std::ranges::min_element(sources, {}, [](const Source& each) { return each.next().at; });
      if (i > 0) gaps.push_back(due.next().at - last);
      last = due.next().at;
      due.advance();
    }
  }
  std::ranges::sort(gaps);
  return gaps;
}

double readable(double value) { return std::stod(fmt::format("{:.3g}", value)); }

}  // namespace squall::sim::captures
