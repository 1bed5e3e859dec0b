#include "squall/sim/experiments/tune/tune.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "squall/sim/base/interrupt.hpp"
#include "squall/sim/base/units.hpp"
#include "squall/sim/experiments/tune/game_settings.hpp"
#include "squall/sim/experiments/tune/harm.hpp"
#include "squall/sim/experiments/tune/race.hpp"
#include "squall/sim/experiments/tune/space.hpp"
#include "squall/sim/scenario/paths.hpp"

namespace squall::sim {
namespace {

/// Filters and layouts multiply a space, so they are tried on a few good candidates and not on all.
void explore(Space& space, Race& race) {
  constexpr std::size_t bases_for_each = 4;
  constexpr int most_climbs = 6;
  for (const std::size_t transport : space.transports()) {
    for (const Candidate& base : race.first_front(transport, bases_for_each))
      race.enter(space.with_filters(base));
  }
  for (int climb = 0; climb < most_climbs; ++climb) {
    const Candidate leader = race.find_leader();
    const std::size_t before = race.size();
    for (const std::size_t transport : space.transports()) {
      race.enter(
          space.neighbours_of(transport == leader.transport ? leader : race.first_best(transport)));
    }
    for (const Candidate& miss : race.near_misses(leader)) race.enter(space.neighbours_of(miss));
    if (race.size() == before) return;
  }
}

void check_work(const Study& one, std::size_t candidates) {
  if (total_work(one.cells) * static_cast<double>(candidates) <= max_work) return;
  throw BadInput(
      fmt::format("tune: {} candidates are more work than the limit; narrow them with a \"tune\" "
                  "key, or shorten the runs",
                  candidates));
}

/// Looks for harm on fresh seeds, and on more than a short tuning has, in whose noise it would
/// hide.
class HarmCheck {
 public:
  HarmCheck(const Study& study, const Overrides& overrides, const Batch& batch,
            const Objective& objective)
      : study_(study), overrides_(overrides), batch_(batch), objective_(objective) {}

  std::string harm_of(Candidate candidate) {
    if (candidate.changes.empty() || !has_parts(study_.cells[0].blank())) return "";
    const auto [written, is_new] = written_.try_emplace(candidate.transport);
    if (is_new) written->second = run(as_written(study_, candidate.transport));
    objective_.score(candidate, run(candidate), written->second);
    return candidate.harm;
  }

 private:
  [[nodiscard]] std::vector<reports::Cell> run(const Candidate& candidate) const {
    constexpr std::uint64_t enough = 20;
    const std::uint64_t usual = study_.first().runs;
    const Study fresh = study_of(study_, overrides_, candidate, true);
    return run_whole(fresh, std::clamp(enough, usual, 4 * usual), batch_.jobs).cells;
  }

  const Study& study_;
  const Overrides& overrides_;
  const Batch& batch_;
  const Objective& objective_;
  std::map<std::size_t, std::vector<reports::Cell>> written_;  ///< By transport.
};

Tuning confirm_winner(Race& race, const Objective& objective, const Study& study,
                      const Overrides& overrides, const Batch& batch) {
  Tuning tuning;
  tuning.metric = objective.metric;
  tuning.goal_metric = objective.goal_metric;
  tuning.has_goal = objective.has_goal;
  HarmCheck check(study, overrides, batch, objective);
  for (bool is_settled = false; !is_settled;) {
    tuning.best = race.find_leader();
    const Study fresh = study_of(study, overrides, tuning.best, true);
    tuning.calls = fresh.cells[0].protocol().guidance.calls;
    tuning.confirmation = run_whole(fresh, fresh.first().runs, batch.jobs);
    Candidate again = tuning.best;
    objective.score(again, tuning.confirmation.cells);
    if (tuning.best.meets_goal() && again.meets_goal()) again.harm = check.harm_of(tuning.best);
    tuning.met = tuning.best.meets_goal() && again.meets_goal();
    is_settled = tuning.met || !tuning.best.meets_goal();
    if (!is_settled) {
      tuning.unconfirmed += again.harm.empty() ? 1 : 0;
      race.overrule(again);
    }
  }

  const std::vector<Candidate> finalists = race.finalists();
  tuning.tried = race.size();
  tuning.dropped = race.size() - finalists.size();
  tuning.front = objective.front_of(finalists, false);
  if (objective.goal_metric) tuning.goal_front = objective.front_of(finalists, true);
  tuning.disqualified = race.disqualified();
  tuning.harmful = race.harmful(tuning.best);
  return tuning;
}

Tuning tune_for(const Objective& objective, const Study& study, const Overrides& overrides,
                const Batch& batch, Effort effort) {
  Space space(study, overrides, objective);
  std::vector<Candidate> grid = space.grid();
  check_work(study_of(study, overrides, grid[0], false), grid.size());
  Race race(study, overrides, batch, objective, effort == Effort::exhaustive, grid.size());
  try {
    race.enter(std::move(grid));
    explore(space, race);
    race.complete_front();
    return confirm_winner(race, objective, study, overrides, batch);
  } catch (const Interrupted&) {
    throw Interrupted{race.best_so_far()};
  }
}

Tuning tune_transports(const Study& study, const Overrides& overrides, const Batch& batch,
                       Effort effort) {
  Objective objective(study);
  Tuning tuning = tune_for(objective, study, overrides, batch, effort);
  if (objective.has_goal || !objective.metric ||
      !objective.metric->is_hardly_met(tuning.best.figure))
    return tuning;
  const reports::Metric missed = *objective.metric;
  objective.metric = reports::Metric::latency(missed.owner);
  tuning = tune_for(objective, study, overrides, batch, effort);
  tuning.missed_share = missed.path;
  return tuning;
}

}  // namespace

void check_tune_key(const Study& study) {
  const Json source = Json::parse(study.source);
  const Json space = source.value("tune", Json::object());
  for (const auto& [path, values] : space.items()) {
    blaming(join_path("tune", path), [&, &path = path, &values = values] {
      if (!values.is_array() || values.empty() || values.size() > 256)
        throw BadInput("is not a list of 1 to 256 values");
      if (path == "name" || path == "type" || path == "path" || path == "command" ||
          path == "directory")
        throw BadInput("is not an option to tune");
      for (const Json& value : values) {
        Json trial{{"transports", source["transports"]},
                   {"traffic", Json::array({{{"rate", 1}, {"size", 1}}})}};
        if (study.first().has_programs()) trial.erase("traffic");
        if (is_of_game(path)) {
          if (!source.contains("game")) throw BadInput(R"(needs a "game")");
          trial["game"] = source["game"];
        }
        set_path(trial, is_of_game(path) ? path : "transports." + path, value);
        Reading reading{.open_files = false};
        read_scenario(trial, reading);
      }
    });
  }
}

Tuning tune(const Study& study, const Overrides& overrides, const Batch& batch, Effort effort) {
  const std::vector<GameSettings> all = game_settings_to_try(study, overrides);
  if (all.empty()) return tune_transports(study, overrides, batch, effort);
  check_work(study, all.size());
  const auto tune_at = [&](std::size_t place) {
    try {
      Tuning tuning = tune_transports(with_game_settings(study, overrides, all[place]), overrides,
                                      batch, effort);
      tuning.game = all[place];
      return tuning;
    } catch (Interrupted& stop) {
      for (const reports::Setting& each : all[place]) {
        if (!stop.known.empty())
          stop.known.insert(0, "with " + each.key + "=" + each.text() + ", ");
      }
      throw;
    }
  };
  std::size_t place = first_that_serves(all, study, overrides, Objective(study), batch.jobs);
  Tuning tuning = tune_at(place);
  if (!tuning.has_goal) return tuning;
  // It may have served by luck.
  constexpr std::size_t most_steps_up = 3;
  std::size_t least = 0;
  for (std::size_t next = place + 1;
       !tuning.met && next < std::min(all.size(), place + 1 + most_steps_up); ++next) {
    if (Tuning longer = tune_at(next); longer.met) return longer;
  }
  // Other options may serve with less lag. The next lower seldom does, so it is tried first.
  for (std::size_t lower = place - 1; tuning.met && least < place; lower = (least + place) / 2) {
    if (Tuning shorter = tune_at(lower); shorter.met) {
      tuning = std::move(shorter);
      place = lower;
    } else {
      least = lower + 1;
    }
  }
  return tuning;
}

reports::Result compare_front(const Study& written, Overrides overrides, const Tuning& tuning,
                              const Batch& batch) {
  constexpr std::size_t most_others = 6;
  const Study study =
      tuning.game.empty() ? written : with_game_settings(written, overrides, tuning.game);
  const std::vector<Candidate>& front = tuning.shown_front();
  Json document = Json::parse(study_of(study, overrides, tuning.best, true).source);
  document.erase("tune");
  document.emplace("expect", Json::array());
  for (Json& expectation : document["expect"])
    expectation["where"].emplace("transport", tuning.best.name);
  overrides.settings.clear();
  overrides.transports = {tuning.best.name};
  Invocation invocation = study.invocation;
  invocation.variants[tuning.best.name] = variant_of(study, tuning.best);
  const std::size_t step = (front.size() + most_others - 1) / most_others;
  for (std::size_t i = 0; i < front.size(); ++i) {
    if ((front.size() - 1 - i) % step != 0 || front[i].json == tuning.best.json) continue;
    const std::string& name = overrides.transports.emplace_back(fmt::format("front {}", i + 1));
    document["transports"].emplace_back(Json::parse(front[i].json))["name"] = name;
    invocation.variants[name] = variant_of(study, front[i]);
  }
  Study compared = read_study(std::move(document), study.reading, overrides);
  compared.invocation = std::move(invocation);
  return run_study(compared, batch);
}

}  // namespace squall::sim
