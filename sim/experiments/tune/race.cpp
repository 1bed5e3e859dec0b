#include "squall/sim/experiments/tune/race.hpp"

#include <fmt/format.h>

#include <cmath>
#include <mutex>
#include <set>

#include "squall/sim/base/interrupt.hpp"
#include "squall/sim/base/parallel.hpp"
#include "squall/sim/experiments/batch/laps.hpp"
#include "squall/sim/experiments/tune/harm.hpp"

namespace squall::sim {
namespace {

/// With no more candidates than this, the front alone would take most of the runs.
constexpr std::size_t too_few_to_race = 16;
constexpr std::size_t front_finalists = 6;
/// Where noise hides the differences, all could beat the leader. It stands once the likeliest have
/// had as many runs as so many finalists, in vain.
constexpr std::uint64_t patience = 12;

/// So many, evenly spaced and with the last.
std::vector<Candidate> thinned(const std::vector<Candidate>& front, std::size_t most) {
  if (front.size() <= most) return front;
  std::vector<Candidate> kept;
  for (std::size_t i = 1; i <= most; ++i) kept.push_back(front[i * front.size() / most - 1]);
  return kept;
}

}  // namespace

reports::Result run_whole(Study study, std::uint64_t runs, unsigned jobs) {
  auto first = std::make_shared<Point>(*study.cells[0].point);
  first->scenario.runs = runs;
  study.cells[0].point = first;
  reports::Result result = run_study(study, {.jobs = jobs});
  if (result.partial) throw Interrupted();
  return result;
}

Race::Race(const Study& study, const Overrides& overrides, const Batch& batch,
           const Objective& objective, bool is_exhaustive, std::size_t candidates)
    : study_(study),
      overrides_(overrides),
      batch_(batch),
      objective_(objective),
      laps_{{study.first().runs}},
      laps_expected_(static_cast<double>(candidates)) {
  if (!is_exhaustive) plan_laps(candidates);
}

void Race::plan_laps(std::size_t candidates) {
  if (candidates <= too_few_to_race) return;
  laps_.clear();
  for (const std::uint64_t runs : laps_up_to(study_.first().runs)) laps_.push_back({runs});
  if (study_.cells.front().point != study_.cells.back().point) {
    if (laps_.size() == 1) laps_.push_back({1});
    laps_.front().only_point = hardest_point();
  }
  laps_expected_ *= 2;
}

/// Where the transports as written do worst, candidates differ most.
std::size_t Race::hardest_point() const {
  const reports::Result once = run_whole(study_, 1, batch_.jobs);
  const auto transports = static_cast<std::size_t>(
      std::ranges::count(study_.cells, study_.cells[0].point, &CellPlan::point));
  std::vector<std::tuple<bool, double, double>> hardness;
  for (std::size_t first = 0; first < once.cells.size(); first += transports) {
    const auto cells = std::span(once.cells).subspan(first, transports);
    Candidate all;
    objective_.score(all, cells);
    const bool is_judged = std::ranges::any_of(
        cells, [](const reports::Cell& cell) { return !cell.expectations.empty(); });
    hardness.emplace_back(is_judged, objective_.gap(all), all.p99_ms);
  }
  return static_cast<std::size_t>(std::ranges::max_element(hardness) - hardness.begin());
}

void Race::run_as_written(std::size_t transport) {
  RacedCandidate entrant(as_written(study_, transport));
  const std::vector<CellPlan> plans = cells_of(study_, overrides_, entrant.candidate());
  auto& by_lap = written_[transport];
  by_lap.resize(laps_.size());
  if (!has_parts(plans[0].blank())) return;
  for (std::size_t lap = 0; lap < laps_.size(); ++lap)
    by_lap[lap] = entrant.run(plans, laps_[lap], objective_, batch_.jobs);
}

void Race::enter(std::vector<Candidate> candidates) {
  Places added;
  for (Candidate& each : candidates) {
    if (!written_.contains(each.transport)) run_as_written(each.transport);
    added.push_back(places_[{each.transport, each.json}] = entrants_.size());
    entrants_.emplace_back(std::move(each));
  }
  advance(added);
  // Newcomers get a hearing, however long the leader has stood.
  if (!added.empty()) runs_in_vain_ = std::min(runs_in_vain_, patience * laps_.back().runs * 2 / 3);
}

void Race::advance(const Places& places) {
  const bool is_wide = places.size() >= 2 * std::size_t{batch_.jobs};
  std::mutex mutex;
  for_each_index(places.size(), is_wide ? batch_.jobs : 1, [&](std::uint64_t index) {
    RacedCandidate& entrant = entrants_[places[index]];
    entrant.run(cells_of(study_, overrides_, entrant.candidate()), laps_[entrant.laps()],
                objective_, is_wide ? 1 : batch_.jobs,
                written_.at(entrant.candidate().transport)[entrant.laps()]);
    const std::scoped_lock lock(mutex);
    // How many laps there will be is not known, so this only nears the end.
    ++laps_run_;
    if (batch_.progress) batch_.progress(laps_run_ / (laps_run_ + laps_expected_ / 4));
    return true;
  });
  if (interrupted()) throw Interrupted();
}

std::vector<Candidate> Race::scores_after(std::size_t lap,
                                          std::optional<std::size_t> transport) const {
  std::vector<Candidate> scores;
  for (const RacedCandidate& each : entrants_) {
    if (each.laps() > lap && (!transport || transport == each.candidate().transport))
      scores.push_back(each.after(lap));
  }
  objective_.judge_together(scores);
  return scores;
}

std::vector<Candidate> Race::first_front(std::size_t transport, std::size_t most) const {
  std::vector<Candidate> front =
      thinned(objective_.front_of(scores_after(0, transport), true), most);
  front.push_back(first_best(transport));
  return front;
}

std::string Race::best_so_far() const {
  for (std::size_t lap = laps_.size(); lap-- > 0;) {
    const std::vector<Candidate> scores = scores_after(lap);
    if (scores.empty()) continue;
    const Candidate best = std::ranges::min(scores, {}, Objective::rank);
    return fmt::format(
        "the best so far is {}, at {:.0f} kbit/s; it {}", best.label(), best.kbit_per_second,
        objective_.has_goal && !best.meets_goal() ? "misses the goal" : "has not been confirmed");
  }
  return "";
}

Candidate Race::first_best(std::size_t transport) const {
  return std::ranges::min(scores_after(0, transport), {}, Objective::rank);
}

std::vector<Candidate> Race::near_misses(const Candidate& leader) const {
  constexpr double near = 0.1;
  const Candidate& beside = entrants_[place_of(leader)].after(0);
  std::vector<Candidate> cheaper = scores_after(0);
  std::erase_if(cheaper, [&](const Candidate& each) {
    return !objective_.has_goal || !each.is_sound() || each.shortfall > beside.shortfall + near ||
           each.kbit_per_second >= beside.kbit_per_second;
  });
  std::ranges::stable_sort(cheaper, {}, Objective::rank);
  std::set<std::pair<std::size_t, std::string>> kinds;
  std::vector<Candidate> nearest;
  for (const Candidate& each : cheaper) {
    const auto filters = std::ranges::find(each.changes, "filters", &reports::Setting::key);
    if (kinds.emplace(each.transport, filters == each.changes.end() ? "" : filters->json).second)
      nearest.push_back(each);
  }
  return nearest;
}

Candidate Race::find_leader() {
  while (finalists().empty()) {
    const Candidate likeliest = std::ranges::min(scores_after(0), {}, Objective::rank);
    advance({place_of(likeliest)});
  }
  // However its first runs went, no winner may be worse than what the user has.
  for (std::size_t place = 0; place < entrants_.size(); ++place) {
    const RacedCandidate& each = entrants_[place];
    while (each.candidate().changes.empty() && each.laps() <= last_lap()) advance({place});
  }
  while (true) {
    Candidate leader = std::ranges::min(finalists(), {}, Objective::rank);
    if (std::exchange(leader_, place_of(leader)) != place_of(leader)) runs_in_vain_ = 0;
    if (runs_in_vain_ >= patience * laps_.back().runs) return leader;
    const Places next = challengers(leader);
    if (next.empty()) return leader;
    for (const std::size_t place : next) {
      const std::size_t lap = entrants_[place].laps();
      runs_in_vain_ += laps_[lap].runs - laps_[lap - 1].runs;
    }
    advance(next);
  }
}

/// The likeliest two, since each that finishes may raise the bar for the rest.
Race::Places Race::challengers(const Candidate& leader) const {
  const RacedCandidate& leading = entrants_[place_of(leader)];
  const double noise = leading.noise();
  Places places;
  for (std::size_t place = 0; place < entrants_.size(); ++place) {
    const RacedCandidate& each = entrants_[place];
    if (each.laps() <= last_lap() && could_beat(each, leader, noise)) places.push_back(place);
  }
  if (places.size() <= 2) return places;
  const auto take_likeliest = [&](double cost_weight) {
    const auto likeliest = std::ranges::min_element(places, {}, [&](std::size_t place) {
      const Candidate& each = entrants_[place].latest();
      const Candidate& beside = leading.after(entrants_[place].laps() - 1);
      // A change that has yet to make any difference is the least likely to make a good one.
      return std::tuple(entrants_[place].began_just_like(leading),
                        each.flawed_share - beside.flawed_share, !each.harm.empty(),
                        objective_.gap(each) - objective_.gap(beside),
                        cost_weight * each.kbit_per_second / beside.kbit_per_second);
    });
    const std::size_t place = *likeliest;
    places.erase(likeliest);
    return place;
  };
  // A rare event leaves many tied on few runs, and then the dearest is the likeliest to be better.
  const bool wants_better = !objective_.has_goal || !leader.meets_goal();
  return {take_likeliest(1), take_likeliest(wants_better ? -1 : 1)};
}

bool Race::could_beat(const RacedCandidate& entrant, const Candidate& leader, double noise) const {
  const std::size_t lap = entrant.laps() - 1;
  const Candidate& own = entrant.latest();
  const Candidate& beside = entrants_[place_of(leader)].after(lap);
  if (own.is_untested != leader.is_untested) return leader.is_untested;
  // What disqualifies in one run does so in all of them together.
  if (!leader.flaws.empty()) return own.flawed_share <= beside.flawed_share;
  if (!own.flaws.empty()) return false;
  // Harm in a single run may be luck.
  if (!own.harm.empty() && laps_[lap].runs > 1) return false;
  if (!leader.harm.empty()) return true;

  const double hoped =
      objective_.gap(own) - room_for_luck(noise, laps_[lap].runs, laps_.back().runs);
  const bool is_cheaper = own.kbit_per_second < beside.kbit_per_second;
  if (objective_.has_goal) return hoped <= beside.shortfall && (is_cheaper || !leader.meets_goal());
  if (!objective_.metric || !own.figure) return false;
  const reports::Metric& metric = *objective_.metric;
  const auto hidden = metric.blind_spot();
  if (hidden && hidden->is_much_worse(beside.hidden, own.hidden)) return true;
  const double most = metric.unit == reports::Metric::Unit::share ? 1 : HUGE_VAL;
  const double figure = std::clamp(metric.more_is_better ? -hoped : hoped, 0.0, most);
  // The leader's first runs may be its luckiest, and leave no room to show a gain.
  return metric.is_visibly_better(figure, beside.figure) ||
         (!metric.is_visibly_better(beside.figure, figure) &&
          (is_cheaper || metric.is_visibly_better(beside.figure, leader.figure)));
}

void Race::complete_front() {
  find_leader();
  for (std::size_t lap = 0; lap < last_lap(); ++lap) {
    const std::size_t most = front_finalists * (lap + 1 == last_lap() ? 1 : 2);
    Places places;
    std::vector<Candidate> front = objective_.front_of(scores_after(lap), true);
    // Nobody would choose what is not half way to the goal.
    if (objective_.has_goal)
      std::erase_if(front, [](const Candidate& each) { return each.shortfall > 0.5; });
    for (const Candidate& each : thinned(front, most)) {
      if (entrants_[place_of(each)].laps() == lap + 1) places.push_back(place_of(each));
    }
    advance(places);
  }
}

void Race::overrule(const Candidate& again) {
  Candidate& own = entrants_[place_of(again)].latest();
  std::tie(own.shortfall, own.flaws, own.flawed_share, own.harm) =
      std::tie(again.shortfall, again.flaws, again.flawed_share, again.harm);
  runs_in_vain_ = 0;
}

std::vector<Candidate> Race::disqualified() const {
  std::vector<Candidate> flawed;
  for (const RacedCandidate& each : entrants_) {
    if (!each.latest().flaws.empty()) flawed.push_back(each.latest());
  }
  std::ranges::stable_sort(flawed, {}, &Candidate::kbit_per_second);
  return flawed;
}

std::vector<Candidate> Race::harmful(const Candidate& best) const {
  const auto standing = [&](const Candidate& each) {
    return std::pair(objective_.gap(each), each.kbit_per_second);
  };
  std::vector<Candidate> ahead;
  for (const RacedCandidate& each : entrants_) {
    const Candidate& own = each.latest();
    if (own.flaws.empty() && !own.harm.empty() &&
        standing(own) <= standing(entrants_[place_of(best)].after(each.laps() - 1)))
      ahead.push_back(own);
  }
  std::ranges::stable_sort(ahead, {}, standing);
  return ahead;
}

}  // namespace squall::sim
