#pragma once

#include "squall/sim/base/scheduler/scheduler.hpp"
#include "squall/sim/engine/game/game.hpp"
#include "squall/sim/engine/game/view.hpp"
#include "squall/sim/engine/host/machines.hpp"

namespace squall::sim {

/// What a game works with. A frozen machine makes nothing.
struct GameParts {
  [[nodiscard]] Time now() const { return events.now(); }
  /// One of a `game`'s two flows.
  [[nodiscard]] std::uint8_t flow(Direction sends) const { return first_flow + sends; }
  [[nodiscard]] bool is_over() const { return now() >= spec.scenario.duration; }

  void show(const View& view) const {
    if (on_view != nullptr) (*on_view)(view);
  }

  const RunSpec& spec;
  Scheduler::Port events;  ///< These are for the game's `create`.
  Machines& machines;
  OfferQueue& offers;
  const ViewListener* on_view = nullptr;
  std::uint8_t first_flow = 0;
};

/// That of the scenario's `game`, or null.
std::unique_ptr<Game> make_game(GameParts parts);

}  // namespace squall::sim
