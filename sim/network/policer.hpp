#pragma once

#include "squall/sim/network/network.hpp"

namespace squall::sim {

/// A token bucket, which starts full. A packet that it has too few tokens for is dropped.
class PolicerStage final : public Stage {
 public:
  explicit PolicerStage(const Policer& policer)
      : policer_(policer), depth_(time_to_earn(policer.burst)) {}

  void take(Packet& packet, Network& network) override {
    const Time full_again = std::max(full_at_, packet.at) + time_to_earn(packet.size);
    if (full_again - packet.at > depth_) {
      network.drop(packet, Drop::policer);
      return;
    }
    full_at_ = full_again;
    network.pass(packet);
  }

 private:
  [[nodiscard]] Duration time_to_earn(std::uint64_t bytes) const {
    return Duration(bytes * 8'000'000'000 / policer_.bits_per_second);
  }

  Policer policer_;
  Duration depth_;
  Time full_at_ = Time::min();
};

}  // namespace squall::sim
