#pragma once

#include "squall/sim/engine/game/frame_clock.hpp"
#include "squall/sim/engine/game/packer.hpp"
#include "squall/sim/engine/game/screen.hpp"

namespace squall::sim {

/// The server sends each client what has changed since the newest snapshot that it has
/// acknowledged. A snapshot's `note` is its tick, from 1, and an input's is the tick that it
/// acknowledges. An event is twice a client's number, plus a direction.
class Snapshots final : public Game {
 public:
  Snapshots(const GameParts& parts, const SnapshotRules& rules);

  void create(std::uint32_t event) override;
  void schedule_next(std::uint32_t event) override;
  void receive(std::uint32_t client, const Entry& entry) override;
  [[nodiscard]] bool couples_clients() const override { return false; }
  void finish(reports::Tally& tally) override;

 private:
  struct AppliedInput {
    Time created;
    std::uint32_t after_tick;  ///< Each later snapshot includes it.
  };
  struct Connection {
    BothWays<FrameClock> clocks;
    Packer packer;
    Screen screen;
    std::size_t group;
    std::uint32_t newest_sent = 0;
    std::uint32_t newest_received = 0;
    std::uint32_t newest_acknowledged = 0;
    Ring<AppliedInput> unshown{};
  };

  void send_snapshot(std::uint32_t client);
  void take_snapshot(Connection& connection, const Entry& entry);

  GameParts parts_;
  SnapshotRules rules_;
  PerClient<Connection> connections_;
  std::vector<reports::SnapshotTally> counts_;  ///< By group.
};

}  // namespace squall::sim
