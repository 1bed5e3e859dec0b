#pragma once

#include "squall/sim/network/spans.hpp"
#include "squall/sim/network/stage.hpp"
#include "squall/sim/network/weather.hpp"

// The stages that stop everything for a while. What they do depends on the time alone.
namespace squall::sim {

class BlackoutStage final : public Stage {
 public:
  BlackoutStage(const Weather& weather, const Random& random)
      : weather_(weather), random_(random.named("blackouts")) {}
  void take(Packet& packet, Network& network) override;

 private:
  bool is_dark(Time at);

  const Weather& weather_;
  Random random_;
  Spans spans_{random_, 1s};
};

class OutageStage final : public Stage {
 public:
  /// Directions that are given the same `places` have their outages together.
  OutageStage(std::span<const Outage> outages, const Stratified& places);
  void take(Packet& packet, Network& network) override;

 private:
  /// The outages of one entry. Periods count from time 0, so a run of whole periods meets its
  /// share.
  struct Series {
    /// When the outage that holds at `at` ends, or `at` if there is none.
    Time clears(Time at);
    void find_next(Time at);

    Outage outage;
    Stratified places;
    Time found_at = never;
    Time begins{};  ///< Of the first that ends after `found_at`.
  };
  Time release(Time at);

  std::vector<Series> series_;
};

}  // namespace squall::sim
