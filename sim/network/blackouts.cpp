#include "squall/sim/network/blackouts.hpp"

#include <algorithm>

#include "squall/sim/network/network.hpp"

namespace squall::sim {

void BlackoutStage::take(Packet& packet, Network& network) {
  is_dark(packet.at) ? network.drop(packet, Drop::loss) : network.pass(packet);
}

bool BlackoutStage::is_dark(Time at) {
  const auto [share, lasting] = weather_->loss.blackouts;
  if (share == 0) return false;
  // Dark spans in a row are one blackout, so each is shorter than its mean.
  const Duration mean(
      1 + static_cast<std::int64_t>(static_cast<double>(lasting.count()) * (1 - share)));
  if (mean != spans_.mean()) spans_ = Spans(random_, mean);
  spans_.seek(at);
  return spans_.luck().chance(share);
}

OutageStage::OutageStage(std::span<const Outage> outages, const Stratified& places) {
  for (const Outage& outage : outages)
    series_.push_back({outage, places.named("outages").numbered(series_.size())});
}

void OutageStage::take(Packet& packet, Network& network) {
  const auto drops = [&](Series& series) {
    return !series.outage.holds && series.clears(packet.at) > packet.at;
  };
  if (std::ranges::any_of(series_, drops)) {
    network.drop(packet, Drop::outage);
    return;
  }
  packet.at = release(packet.at);
  network.pass(packet);
}

/// One outage may run into the next.
Time OutageStage::release(Time at) {
  const Time latest = at + Delay::longest;
  for (Time before = never; at != before && at < latest;) {
    before = at;
    for (Series& series : series_) at = series.outage.holds ? series.clears(at) : at;
  }
  return std::min(at, latest);
}

Time OutageStage::Series::clears(Time at) {
  if (at < found_at || at >= begins + outage.length) find_next(at);
  return at < begins ? at : begins + outage.length;
}

/// An outage that is due before the last one is over follows it at once.
void OutageStage::Series::find_next(Time at) {
  constexpr std::int64_t longest_chain = 64;
  const auto [length, period, holds] = outage;
  const std::int64_t chain = std::min<std::int64_t>(period / (period - length), longest_chain);
  Time ends = Time::min();
  for (std::int64_t number = period_of(at, period) - chain - 2; ends <= at; ++number) {
    const double place = places.numbered(static_cast<std::uint64_t>(number)).uniform();
    begins = std::max(ends, number * period + std::chrono::floor<Duration>(place * period));
    ends = begins + length;
  }
  found_at = at;
}

}  // namespace squall::sim
