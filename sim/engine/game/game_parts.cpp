#include "squall/sim/engine/game/game_parts.hpp"

#include "squall/sim/engine/game/lockstep.hpp"
#include "squall/sim/engine/game/rollback.hpp"
#include "squall/sim/engine/game/snapshots.hpp"

namespace squall::sim {

std::unique_ptr<Game> make_game(GameParts parts) {
  const std::optional<GameRules>& game = parts.spec.scenario.game;
  if (!game) return nullptr;
  parts.first_flow = game->flow(up);
  if (const auto* rules = std::get_if<LockstepRules>(&game->kind))
    return std::make_unique<Lockstep>(parts, *rules);
  if (const auto* rules = std::get_if<RollbackRules>(&game->kind))
    return std::make_unique<Rollback>(parts, *rules);
  return std::make_unique<Snapshots>(parts, std::get<SnapshotRules>(game->kind));
}

}  // namespace squall::sim
