#pragma once

#include "squall/sim/network/bottleneck.hpp"
#include "squall/sim/network/codel.hpp"
#include "squall/sim/network/weather.hpp"

namespace squall::sim {

/// A bottleneck under fq_codel (RFC 8290): each flow has a CoDel queue, they take turns, and one
/// that was idle goes first. The game is one flow and each competitor another; no two ever collide.
/// Packets must come when the clock says that they do.
class FqCodelStage final : public Stage {
 public:
  static constexpr std::int64_t quantum = 1514;

  FqCodelStage(Weather& weather, Duration trace_start) : weather_(weather), wire_(trace_start) {}
  void take(Packet& packet, Network& network) override;
  void wake(Network& network) override;
  [[nodiscard]] bool is_busy() const override { return sending_.has_value(); }

 private:
  struct Flow {
    std::uint32_t competitor = 0;
    bool has_turn = false;  ///< It is in one of the two lines.
    std::int64_t credit = 0;
    CodelQueue queue{};
  };
  std::size_t flow_of(const Packet& packet);
  void make_room(Network& network);
  std::optional<Packet> next_packet(Network& network);
  void send_next(Time from, Network& network);

  Weather& weather_;
  Bottleneck wire_;
  std::optional<Packet> sending_;
  std::size_t bytes_ = 0;  ///< In all the queues.
  std::vector<Flow> flows_;
  Ring<std::size_t> new_flows_;
  Ring<std::size_t> old_flows_;
};

}  // namespace squall::sim
