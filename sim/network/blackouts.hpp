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
  /// Directions that are given the same `random` have their outages together.
  OutageStage(std::span<const Outage> outages, const Random& random);
  void take(Packet& packet, Network& network) override;

 private:
  struct Series {
    /// When the outage that holds at `at` ends, or `at` if there is none.
    [[nodiscard]] Time clears(Time at) const;

    Outage outage;
    Random places;
    Duration phase;
  };
  [[nodiscard]] Time release(Time at) const;

  std::vector<Series> series_;
};

}  // namespace squall::sim
