#pragma once

#include "squall/sim/engine/game/frame_clock.hpp"
#include "squall/sim/engine/game/rollback_peer.hpp"

namespace squall::sim {

/// Each client plays a match against the server's end of its connection. An event is twice a
/// client's number, plus the direction in which the peer sends.
class Rollback final : public Game {
 public:
  /// `rules` must outlive it.
  Rollback(const GameParts& parts, const RollbackRules& rules);

  void create(std::uint32_t event) override;
  void schedule_next(std::uint32_t event) override;
  void receive(std::uint32_t client, const Entry& entry) override;
  [[nodiscard]] bool couples_clients() const override { return false; }
  void finish(reports::Tally& tally) override;

 private:
  struct Match {
    BothWays<RollbackPeer> peers;
    BothWays<FrameClock> clocks;
    reports::RollbackTally counts;
  };

  GameParts parts_;
  PerClient<Match> matches_;
};

}  // namespace squall::sim
