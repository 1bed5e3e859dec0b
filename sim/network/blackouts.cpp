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

OutageStage::OutageStage(std::span<const Outage> outages, const Random& random) {
  for (const Outage& outage : outages) {
    Random own = random.named("outages").numbered(series_.size());
    const Duration phase(own.between(0, outage.about_every.count() - 1));
    series_.push_back({outage, own, phase});
  }
}

void OutageStage::take(Packet& packet, Network& network) {
  const auto drops = [&](const Series& series) {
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
Time OutageStage::release(Time at) const {
  const Time latest = at + Delay::longest;
  for (Time before = never; at != before && at < latest;) {
    before = at;
    for (const Series& series : series_) at = series.outage.holds ? series.clears(at) : at;
  }
  return std::min(at, latest);
}

Time OutageStage::Series::clears(Time at) const {
  const std::int64_t period = period_of(at - phase, outage.about_every);
  const Duration place(places.numbered(static_cast<std::uint64_t>(period))
                           .between(0, (outage.about_every - outage.length).count()));
  const Time begins = phase + period * outage.about_every + place;
  return at < begins ? at : std::max(at, begins + outage.length);
}

}  // namespace squall::sim
