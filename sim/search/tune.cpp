#include "squall/sim/search/tune.hpp"

#include <fmt/format.h>

#include <mutex>
#include <nlohmann/json.hpp>

#include "squall/reports/flaws.hpp"
#include "squall/reports/tables.hpp"
#include "squall/sim/analysis/analysis.hpp"
#include "squall/sim/keys/units.hpp"
#include "squall/sim/scenario/paths.hpp"
#include "squall/sim/system/interrupt.hpp"
#include "squall/sim/system/parallel.hpp"
#include "squall/sim/transports/transport_type.hpp"

namespace squall::sim {
namespace {

Json space_of(const Json& source, const Protocol& protocol) {
  const Json offered = source.value("tune", Json::parse(transport_type(protocol.type).space));
  const Json sweep = source.value("sweep", Json::object());
  Json space = Json::object();
  for (const auto& [path, values] : offered.items()) {
    const bool is_swept = sweep.contains("transports." + path) ||
                          sweep.contains(lowercase("transports." + protocol.name + "." + path));
    if (has_option(protocol.type, path) && !is_swept) space[path] = values;
  }
  return space;
}

bool has_expectations(const Study& study) {
  return std::ranges::any_of(study.cells,
                             [](const CellPlan& cell) { return !cell.expectations.empty(); });
}

std::vector<Candidate> list_candidates(const Study& study, const Json& source) {
  const bool is_by_figure = !has_expectations(study) && !ranking_of(study.first()).empty();
  std::vector<Candidate> all;
  for (std::size_t index = 0; index < study.first().protocols.size(); ++index) {
    const Protocol& protocol = study.first().protocols[index];
    if (std::ranges::none_of(study.cells, [&](const CellPlan& cell) {
          return cell.transport == index && (is_by_figure || !cell.expectations.empty());
        }))
      continue;
    const Candidate as_written{index, protocol.name, {}, source["transports"][index].dump()};
    std::vector<Candidate> own{as_written};
    const Json space = space_of(source, protocol);
    for (const auto& [path, values] : space.items()) {
      if (all.size() + own.size() * values.size() > max_candidates)
        throw BadInput(
            fmt::format("tune: makes more candidates than the limit of {}", max_candidates));
      for (const Candidate& base : std::exchange(own, {})) {
        for (const Json& value : values) {
          Json entry = Json::parse(base.json);
          set_path(entry, path, value);
          own.push_back(base);
          own.back().changes.push_back({path, value.dump()});
          own.back().json = entry.dump();
        }
      }
    }
    if (!space.empty() && !source.contains("tune")) all.push_back(as_written);
    all.insert(all.end(), own.begin(), own.end());
  }
  if (all.empty())
    throw BadInput(
        R"(expect: is missing, and tuning needs a goal, such as [{"metric": "within.100ms.share", "min": "95%"}], or a "rank_by")");
  return all;
}

/// The candidate as settings on the user's own file, for a replay.
Invocation::Variant variant_of(const Study& study, const Candidate& candidate) {
  // In a path, a name comes before a number.
  const std::string number = std::to_string(candidate.transport);
  const bool is_taken = std::ranges::count(study.first().protocols, number, &Protocol::name) > 0;
  const std::string prefix = "transports." + (is_taken ? candidate.name : number) + ".";
  Invocation::Variant variant{candidate.name, {}};
  for (const auto& [key, json] : candidate.changes) {
    // A transport with no name of its own is called after its preset.
    if (key == "preset") variant.settings.push_back({prefix + "name", Json(candidate.name).dump()});
    variant.settings.push_back({prefix + key, json});
  }
  return variant;
}

Study study_of(const Study& study, Overrides overrides, const Candidate& candidate,
               bool fresh_seeds) {
  Json document = Json::parse(study.source);
  document["transports"][candidate.transport] = Json::parse(candidate.json);
  if (fresh_seeds) document["seed"] = study.first().seed + study.first().runs;
  overrides.settings.clear();
  overrides.transports = {candidate.name};
  Study own =
      blaming("tune", [&] { return read_study(std::move(document), study.reading, overrides); });
  own.invocation = study.invocation;
  own.invocation.variants[candidate.name] = variant_of(study, candidate);
  return own;
}

std::optional<double> worst_figure(const std::optional<reports::Metric>& metric,
                                   const reports::Result& result) {
  if (!metric) return std::nullopt;
  std::vector<std::optional<double>> values;
  values.reserve(result.cells.size());
  for (const reports::Cell& cell : result.cells)
    values.push_back(metric->of(cell, result.deadlines));
  return std::ranges::min(values, {},
                          [&](std::optional<double> each) { return metric->merit(each); });
}

void score(Candidate& candidate, const reports::Result& result) {
  if (result.partial) throw Interrupted();
  const auto metric = reports::Metric::named(result.rank_by);
  candidate.figure = worst_figure(metric, result);
  candidate.hidden = worst_figure(metric ? metric->blind_spot() : std::nullopt, result);
  candidate.kbit_per_second = candidate.p99_ms = candidate.shortfall = candidate.flawed_share = 0;
  candidate.flaws.clear();
  for (const reports::Cell& cell : result.cells) {
    const reports::Histogram& latency = cell.tally.all.latency;
    candidate.kbit_per_second += cell.kbit_per_second() / static_cast<double>(result.cells.size());
    candidate.p99_ms =
        std::max(candidate.p99_ms, latency.total == 0 ? HUGE_VAL : latency.quantile(0.99));
    const std::vector<reports::Flaw> flaws = flaws_of(cell);
    for (const reports::Flaw& flaw : flaws)
      candidate.flawed_share += reports::ratio(flaw.count, flaw.of);
    if (candidate.flaws.empty() && !flaws.empty())
      candidate.flaws = tell_flaws(flaws) + at_point(cell);
    for (const reports::Expectation& each : cell.expectations) {
      if (each.passed) continue;
      const double value = each.value.value_or(0);
      const double bound =
          std::clamp(value, each.min.value_or(-HUGE_VAL), each.max.value_or(HUGE_VAL));
      candidate.shortfall +=
          each.value ? std::abs(value - bound) / std::max(std::abs(value), std::abs(bound)) : 1;
    }
  }
}

/// With no goal, that is to be as good as the best: but not at the cost of what the figure hides.
void set_goal_by_figure(const reports::Metric& metric, std::vector<Candidate>& candidates) {
  const auto best_of = [&](const reports::Metric& by, std::optional<double> Candidate::* figure) {
    std::optional<double> best;
    for (const Candidate& each : candidates) {
      if (each.meets_goal() && by.merit(each.*figure) > by.merit(best)) best = each.*figure;
    }
    return best;
  };
  for (Candidate& each : candidates) each.shortfall = 0;
  if (const auto hidden = metric.blind_spot()) {
    const auto best = best_of(*hidden, &Candidate::hidden);
    for (Candidate& each : candidates)
      each.shortfall = hidden->is_much_worse(each.hidden, best) ? 1 : 0;
  }
  const auto best = best_of(metric, &Candidate::figure);
  for (Candidate& each : candidates)
    each.shortfall += !each.figure || metric.is_visibly_better(best, each.figure) ? 1 : 0;
}

std::vector<Candidate> front_of(const std::vector<Candidate>& by_bandwidth,
                                const std::optional<reports::Metric>& metric) {
  constexpr double worthwhile = 0.98;
  std::vector<Candidate> front;
  const auto improves_on_all = [&](const Candidate& each) {
    return std::ranges::all_of(front, [&](const Candidate& cheaper) {
      return metric ? metric->is_visibly_better(each.figure, cheaper.figure)
                    : each.p99_ms < worthwhile * cheaper.p99_ms;
    });
  };
  bool is_goal_met = false;
  for (const Candidate& each : by_bandwidth) {
    if (!each.flaws.empty()) continue;
    // A p99 leaves out what never arrived, so by that alone the winner could be passed over.
    const bool is_winner = !is_goal_met && each.meets_goal();
    if (is_winner || improves_on_all(each)) front.push_back(each);
    is_goal_met = is_goal_met || is_winner;
  }
  return front;
}

}  // namespace

std::string Candidate::label() const {
  std::string text = name;
  for (const reports::Setting& change : changes) text += " " + change.key + "=" + change.text();
  return text;
}

void check_tune_key(const Study& study) {
  const Json source = Json::parse(study.source);
  const Json space = source.value("tune", Json::object());
  for (const auto& [path, values] : space.items()) {
    blaming(join_path("tune", path), [&, &path = path, &values = values] {
      if (!values.is_array() || values.empty() || values.size() > 256)
        throw BadInput("is not a list of 1 to 256 values");
      if (path == "name" || path == "type" || path == "path")
        throw BadInput("is not an option to tune");
      for (const Json& value : values) {
        Json trial{{"transports", source["transports"]},
                   {"traffic", Json::array({{{"rate", 1}, {"size", 1}}})}};
        set_path(trial, "transports." + path, value);
        Reading reading{.open_files = false};
        read_scenario(trial, reading);
      }
    });
  }
}

Tuning tune(const Study& study, const Overrides& overrides, const Batch& batch) {
  std::vector<Candidate> candidates = list_candidates(study, Json::parse(study.source));
  if (total_work(study_of(study, overrides, candidates[0], false).cells) *
          static_cast<double>(candidates.size()) >
      max_work) {
    throw BadInput(
        fmt::format("tune: {} candidates are more work than the limit; narrow them with a \"tune\" "
                    "key, or shorten the runs",
                    candidates.size()));
  }
  std::mutex mutex;
  double done = 0;
  for_each_index(candidates.size(), batch.jobs, [&](std::uint64_t index) {
    score(candidates[index], run_study(study_of(study, overrides, candidates[index], false)));
    const std::scoped_lock lock(mutex);
    if (batch.progress) batch.progress(++done / static_cast<double>(candidates.size()));
    return true;
  });
  if (interrupted()) throw Interrupted();
  std::ranges::stable_sort(candidates, {}, &Candidate::kbit_per_second);

  Tuning tuning{candidates.size(), 0, {}, {}, false, {}, {}};
  tuning.metric = reports::Metric::named(ranking_of(study.first()));
  tuning.has_goal = has_expectations(study);
  const auto confirm = [&](const Candidate& candidate) {
    const Study fresh = study_of(study, overrides, candidate, true);
    tuning.best = candidate;
    tuning.calls = fresh.cells[0].protocol().calls;
    tuning.confirmation = run_study(fresh, {.jobs = batch.jobs});
    Candidate again = candidate;
    score(again, tuning.confirmation);
    return again;
  };
  const auto find_winner = [&] {
    if (tuning.metric && !tuning.has_goal) set_goal_by_figure(*tuning.metric, candidates);
    return std::ranges::find_if(candidates, &Candidate::meets_goal);
  };
  for (auto winner = find_winner(); winner != candidates.end(); winner = find_winner()) {
    const Candidate again = confirm(*winner);
    tuning.met = again.meets_goal();
    if (tuning.met) break;
    ++tuning.unconfirmed;
    std::tie(winner->shortfall, winner->flaws, winner->flawed_share) =
        std::tie(again.shortfall, again.flaws, again.flawed_share);
  }
  if (!tuning.met) {
    confirm(*std::ranges::min_element(candidates, {}, [](const Candidate& each) {
      return std::pair(each.flawed_share, each.shortfall);
    }));
  }
  tuning.front = front_of(candidates, tuning.metric);
  std::ranges::copy_if(candidates, std::back_inserter(tuning.disqualified),
                       [](const Candidate& each) { return !each.flaws.empty(); });
  return tuning;
}

reports::Result compare_front(const Study& study, Overrides overrides, const Tuning& tuning,
                              const Batch& batch) {
  constexpr std::size_t most_others = 6;
  Json document = Json::parse(study_of(study, overrides, tuning.best, true).source);
  document.erase("tune");
  document.emplace("expect", Json::array());
  for (Json& expectation : document["expect"])
    expectation["where"].emplace("transport", tuning.best.name);
  overrides.settings.clear();
  overrides.transports = {tuning.best.name};
  Invocation invocation = study.invocation;
  invocation.variants[tuning.best.name] = variant_of(study, tuning.best);
  const std::size_t step = (tuning.front.size() + most_others - 1) / most_others;
  for (std::size_t i = 0; i < tuning.front.size(); ++i) {
    if ((tuning.front.size() - 1 - i) % step != 0 || tuning.front[i].json == tuning.best.json)
      continue;
    const std::string& name = overrides.transports.emplace_back(fmt::format("front {}", i + 1));
    document["transports"].emplace_back(Json::parse(tuning.front[i].json))["name"] = name;
    invocation.variants[name] = variant_of(study, tuning.front[i]);
  }
  Study compared = read_study(std::move(document), study.reading, overrides);
  compared.invocation = std::move(invocation);
  return run_study(compared, batch);
}

}  // namespace squall::sim
