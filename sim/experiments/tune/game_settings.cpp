#include "squall/sim/experiments/tune/game_settings.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "squall/sim/experiments/tune/race.hpp"

namespace squall::sim {
namespace {

bool expects_of_game(const CellPlan& cell) {
  return std::ranges::any_of(cell.expectations, [](const reports::Expectation& each) {
    const auto metric = reports::Metric::named(each.metric);
    return metric && is_of_game(metric->path.substr(metric->owner.size()));
  });
}

/// Each key with its values.
Json game_space(const Study& study) {
  const Json source = Json::parse(study.source);
  Json space = source.value("tune", Json::object());
  const auto& game = study.first().game;
  if (game && !source.contains("tune") && std::ranges::any_of(study.cells, expects_of_game)) {
    for (const KeyValues& key : game->values) {
      for (const auto& choice : key.worth_combining)
        space[key.path].push_back(Json::parse(choice.value));
    }
  }
  const Json sweep = source.value("sweep", Json::object());
  Json own = Json::object();
  for (const auto& [path, values] : space.items()) {
    if (is_of_game(path) && !sweep.contains(path) && !sweep.contains("game")) own[path] = values;
  }
  return own;
}

}  // namespace

std::vector<GameSettings> game_settings_to_try(const Study& study, const Overrides& overrides) {
  constexpr std::size_t most = 256;
  const Json space = game_space(study);
  if (space.empty()) return {};
  std::vector<GameSettings> all(1);
  for (const auto& [path, values] : space.items()) {
    if (all.size() * values.size() > most)
      throw BadInput(
          fmt::format("tune: makes more settings of the game than the limit of {}", most));
    for (const GameSettings& base : std::exchange(all, {})) {
      for (const Json& value : values) all.emplace_back(base).push_back({path, value.dump()});
    }
  }
  std::multimap<Duration, GameSettings> by_lag;
  for (const GameSettings& settings : all) {
    try {
      const Study trial = with_game_settings(study, overrides, settings);
      if (const auto& game = trial.first().game) by_lag.emplace(game->lag(), settings);
    } catch (const BadInput&) {
      // The game's own values may pass a limit beside the user's other keys.
      if (Json::parse(study.source).contains("tune")) throw;
    }
  }
  all.clear();
  for (const auto& [lag, settings] : by_lag) all.push_back(settings);
  return all;
}

Study with_game_settings(const Study& study, Overrides overrides, const GameSettings& settings) {
  overrides.settings.clear();
  for (const auto& [key, json] : settings)
    overrides.settings.emplace_back(key).append("=").append(json);
  Study changed = blaming(
      "tune", [&] { return read_study(Json::parse(study.source), study.reading, overrides); });
  changed.file_name = study.file_name;
  changed.invocation = study.invocation;
  std::ranges::copy(settings, std::back_inserter(changed.invocation.settings));
  return changed;
}

std::size_t first_that_serves(const std::vector<GameSettings>& all, const Study& study,
                              const Overrides& overrides, const Objective& objective,
                              unsigned jobs) {
  std::vector<Candidate> nearest;
  for (const GameSettings& settings : all) {
    const Study changed = with_game_settings(study, overrides, settings);
    const reports::Result result = run_whole(changed, study.first().runs, jobs);
    std::map<std::string, std::vector<reports::Cell>> by_transport;
    for (const reports::Cell& cell : result.cells) by_transport[cell.transport].push_back(cell);
    std::vector<Candidate> scores;
    for (const auto& [name, cells] : by_transport) {
      if (objective.has_goal && std::ranges::all_of(cells, [](const reports::Cell& cell) {
            return cell.expectations.empty();
          }))
        continue;
      objective.score(scores.emplace_back(), cells);
    }
    objective.judge_together(scores);
    nearest.push_back(std::ranges::min(scores, {}, Objective::rank));
    if (objective.has_goal && nearest.back().meets_goal()) break;
  }
  objective.judge_together(nearest);
  const auto best = std::ranges::min_element(nearest, {}, [](const Candidate& each) {
    return std::pair(each.flawed_share, each.shortfall);
  });
  return static_cast<std::size_t>(best - nearest.begin());
}

}  // namespace squall::sim
