#include "squall/sim/experiments/explain/search.hpp"

#include <cmath>

namespace squall::sim {
namespace {

double datagrams_in_a_run(const Trial& trial) {
  return std::max(reports::ratio(trial.cell.tally.wire.datagrams, trial.cell.tally.runs), 1.0);
}

/// How many runs, or how much of one, tells a change that helps much from one that does not.
double runs_to_begin_with(const Search& search) {
  constexpr double changes = 50;
  constexpr double standard_errors = 4;
  constexpr double fewest_datagrams = 2000;
  constexpr double ample_messages = 12'500;
  const reports::Tally& tally = search.as_written.cell.tally;
  const auto runs = static_cast<double>(tally.runs);
  const double shortfall = search.shortfall(search.as_written);
  double wanted = runs / changes;
  if (tally.runs == 1) {
    // One run does not show its noise.
    wanted = std::max(wanted, 25.0 / search.runner.as_written().clients());
  } else if (shortfall > 0) {
    const double errors = standard_errors / shortfall;
    wanted = std::max(wanted, errors * errors * search.as_written.series.moments.variance);
  }
  const double ample = ample_messages * runs / static_cast<double>(tally.all.messages.sent + 1);
  return std::max(std::min(wanted, std::max(ample, 0.5)),
                  fewest_datagrams / datagrams_in_a_run(search.as_written));
}

bool shows_the_trouble(const Search& search, const TrialSize& size) {
  const Trial trial = search.runner.run_as_written(size);
  // Where most is sent early, a shorter run saves little.
  if (size.duration && 2 * datagrams_in_a_run(trial) > datagrams_in_a_run(search.as_written))
    return false;
  if (search.as_written.flawed() > 0) return trial.flawed() > 0;
  if (!trial.value()) return !search.as_written.value();
  return 2 * search.shortfall(trial) >= search.shortfall(search.as_written);
}

}  // namespace

Search::Search(VariantRunner& of, Trial in_full, std::optional<double> best_possible)
    : runner(of), as_written(std::move(in_full)), floor(best_possible) {
  constexpr double growth = 4;
  constexpr double fewest_datagrams = 8000;
  const Scenario& scenario = runner.as_written();
  // What disqualifies it may show only at the end.
  const bool may_be_shorter = as_written.flawed() == 0;
  double runs = runs_to_begin_with(*this);
  const TrialSize last = TrialSize::worth(
      std::max(growth * runs, fewest_datagrams / datagrams_in_a_run(as_written)), scenario, false);
  TrialSize first = TrialSize::worth(runs, scenario, may_be_shorter);
  while (first != runner.full_size() && !shows_the_trouble(*this, first)) {
    runs = 2 * std::max(runs, first.runs_of(scenario));
    first = TrialSize::worth(runs, scenario, may_be_shorter);
  }
  const double part = first.runs_of(scenario) / last.runs_of(scenario);
  if (part <= 0.5) {
    laps = {first, last};
  } else {
    laps = {part < 1 ? last : TrialSize{first.seeds, first.clients}};
  }
}

double Search::luck_at(const TrialSize& size) const {
  return std::sqrt(as_written.series.moments.variance / size.runs_of(runner.as_written()));
}

Seeds Search::fresh_seeds() const {
  const Seeds own = runner.full_size().seeds;
  const std::uint64_t used = laps.back().seeds.first == own.first ? laps.back().seeds.count : 0;
  // A crowd's run is many players' luck.
  const std::uint64_t fewest = used == 0 ? 2 : 5;
  return {own.first + used, std::max({fewest, own.count - used, used})};
}

}  // namespace squall::sim
