#pragma once

#include "squall/sim/engine/game/game_parts.hpp"
#include "squall/sim/engine/game/packer.hpp"

namespace squall::sim {

/// All clients play one match. The server relays each turn once it has the inputs, and no player
/// goes on without it. A message's `note` is its turn.
class Lockstep final : public Game {
 public:
  Lockstep(const GameParts& parts, const LockstepRules& rules);

  void create(std::uint32_t event) override;
  void receive(std::uint32_t client, const Entry& entry) override;
  [[nodiscard]] bool couples_clients() const override { return true; }
  void finish(reports::Tally& tally) override;

 private:
  /// The event of the server's timer. Any other is a player's number.
  static constexpr std::uint32_t server_event = max_clients;

  struct Player {
    std::size_t group = 0;
    std::uint32_t next_turn = 0;
    Time waiting_since = never;
    Ring<std::uint8_t> has_come{};  ///< For each turn from the next.
  };
  struct Turn {
    std::vector<std::uint32_t> inputs_by_group;
    std::uint32_t inputs = 0;
    std::uint32_t started_by = 0;
    Time deadline = never;
    std::size_t last_group = 0;  ///< That of the latest input to come.
    bool has_delayed = false;
  };

  void start_turn(std::uint32_t client);
  void end_wait(Player& player, Time until);
  void take_turn(std::uint32_t client, std::uint32_t number);
  void take_input(std::uint32_t client, std::uint32_t number);
  void send_turns_before(std::uint32_t end);
  Turn& turn(std::uint32_t number);
  void retire_oldest_turn();

  GameParts parts_;
  LockstepRules rules_;
  Duration period_;
  std::vector<std::uint32_t> round_;
  PerClient<Player> players_;
  std::optional<Packer> packer_;
  Ring<Turn> turns_;  ///< From the oldest that somebody has yet to start, or to send input for.
  std::uint32_t oldest_turn_;
  std::uint32_t unsent_turn_;
  std::vector<reports::LockstepTally> counts_;  ///< By group.
};

}  // namespace squall::sim
