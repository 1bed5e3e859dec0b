#include "squall/reports/verdict/game_answer.hpp"

#include <fmt/format.h>

#include "squall/reports/result/metric.hpp"
#include "squall/reports/result/wording.hpp"

namespace squall::reports {
namespace {

std::optional<double> game_figure(const Part& part, std::string_view path) {
  const std::vector<GameFigure> figures = part.game_figures();
  const auto found = std::ranges::find(figures, path, &GameFigure::path);
  return found == figures.end() ? std::nullopt : found->value;
}

std::string game_text(const Cell& cell, const std::string& path) {
  return Metric::of_game(path).text(game_figure({&cell}, path));
}

/// Only if the waiting costs something, and one group causes well over its share of it.
std::string tell_who_is_waited_for(const Cell& cell) {
  if (game_figure({&cell}, "speed") > 0.995 && game_figure({&cell}, "stalls.per_minute") == 0)
    return "";
  for (std::size_t group = 0; group < cell.group_names.size(); ++group) {
    const Part part{&cell, Part::Kind::group, group};
    const double blame = game_figure(part, "waited_for").value_or(0);
    const double players = ratio(part.game().value_or(GameTally()).client_us,
                                 cell.tally.game().value_or(GameTally()).client_us);
    if (blame > 0.5 && blame > 1.5 * players)
      return fmt::format(" It waits for {} in {} of the delayed turns.", part.name(),
                         percent(blame));
  }
  return "";
}

}  // namespace

std::string tell_late_inputs(const Cell& cell) {
  const std::string path = "late_inputs.share";
  Part worst{&cell};
  for (std::size_t group = 0; group < cell.group_names.size(); ++group) {
    const Part part{&cell, Part::Kind::group, group};
    if (game_figure(part, path) > game_figure(worst, path)) worst = part;
  }
  return fmt::format("{} of {}inputs", Metric::of_game(path).text(game_figure(worst, path)),
                     worst.kind == Part::Kind::group ? worst.name() + "'s " : "");
}

std::string tell_game(const Cell& cell) {
  const std::optional<GameTally> game = cell.tally.game();
  if (!game) return "";
  const auto text = [&](const std::string& path) { return game_text(cell, path); };
  if (game->lockstep) {
    return fmt::format(
        " With {}, the match runs at {} of its speed and stalls {} times a minute{}.{}",
        cell.transport + at_point(cell), text("speed"), text("stalls.per_minute"),
        game->lockstep->late_inputs > 0 ? ", and leaves out " + tell_late_inputs(cell) : "",
        tell_who_is_waited_for(cell));
  }
  if (game->rollback) {
    return fmt::format(
        " With {}, a peer rolls back {} times a minute, by {} frames on average, and stalls for {} "
        "frames a minute.",
        cell.transport + at_point(cell), text("rollbacks.per_minute"), text("rollbacks.mean_depth"),
        text("stalled_frames.per_minute"));
  }
  const std::string lag = "input_to_screen_ms.p50";
  return fmt::format(
      " With {}, a client has nothing new to show for {} of the time, {} of snapshots are full "
      "ones, and {}.",
      cell.transport + at_point(cell), text("starved.share"), text("full.share"),
      game_figure({&cell}, lag) ? "an input shows after " + text(lag) : "no input is ever shown");
}

}  // namespace squall::reports
