#include "squall/sim/experiments/findings/expectations.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>

#include "squall/reports/result/flaws.hpp"
#include "squall/reports/result/marked_flows.hpp"
#include "squall/reports/result/metric.hpp"
#include "squall/sim/base/units.hpp"
#include "squall/sim/experiments/findings/analysis.hpp"
#include "squall/sim/scenario/paths.hpp"
#include "squall/sim/scenario/timetable.hpp"

namespace squall::sim {
namespace {

/// With no message sent, a count of 0 says nothing about the transport.
void blank_if_unmeasured(Json& traffic) {
  if (traffic["messages"]["sent"] > 0) return;
  for (const auto& [key, count] : traffic["messages"].items()) {
    if (key != "sent") count = nullptr;
  }
}

/// A cell's figures, with each finding and property as a number that can be expected.
Json metrics_of(const reports::Cell& cell, const Scenario& scenario) {
  Json metrics = reports::describe(cell, scenario.deadlines);
  metrics["findings"] = {{"count", cell.findings.size()}};
  for (const std::string& id : finding_ids())
    metrics["findings"][id] = std::ranges::count(cell.findings, id, &reports::Finding::id);
  // Scenarios of earlier releases may expect these not to fire, and they no longer can.
  for (const char* id : {"egress-order", "jitter-queues"}) metrics["findings"][id] = 0;
  for (const char* property : property_names()) metrics["failed_runs"].emplace(property, 0);
  // A result has these only where they have something to say.
  for (const char* counter :
       {"damage_unchecked", "refused_while_open", "rejected_unasked", "stray_datagrams",
        "lost_in_kernel", "socket_overflows", "lost_to_new_address", "policed"})
    metrics["counters"].emplace(counter, 0);
  metrics["disqualified"] = reports::flaws_of(cell).size();
  blank_if_unmeasured(metrics);
  for (const char* parts : {"flows", "groups"}) {
    for (Json& part : metrics[parts]) blank_if_unmeasured(part);
  }
  for (Json& group : metrics["groups"]) {
    if (group.contains("flows")) std::ranges::for_each(group["flows"], blank_if_unmeasured);
  }
  return metrics;
}

/// Only a run shows which flows programs mark, so any that a path names may be one.
void suppose_flow(reports::Cell& cell, const std::string& path) {
  constexpr std::string_view owner = "flows.";
  const std::size_t at = lowercase(path).find(owner);
  if (at == std::string::npos) return;
  std::set<std::string> names;
  const std::size_t begin = at + owner.size();
  for (std::size_t end = path.find('.', begin); end != std::string::npos;
       end = path.find('.', end + 1))
    names.insert(path.substr(begin, end - begin));
  add_marked_flows(cell.tally, names);
  cell.name_marked_flows();
}

/// Every figure that a cell could have, of those that `path` might be.
Json possible_metrics(const CellPlan& plan, const std::string& path) {
  reports::Cell cell = plan.blank();
  suppose_flow(cell, path);
  for (std::size_t i = 0; i < plan.scenario().flows.size(); ++i) {
    if (plan.scenario().flows[i].reply == 0) continue;
    cell.tally.flows[i].round_trip.record(0);
    cell.tally.all.round_trip.record(0);
    for (reports::Group& group : cell.tally.groups) {
      group.traffic.round_trip.record(0);
      if (group.flows) (*group.flows)[i].round_trip.record(0);
    }
  }
  if (!plan.protocol().foreign && !plan.protocol().programs) {
    for (const Counter& counter : plan.protocol().make({})->counters())
      cell.tally.counters[std::string(counter.name)] = 0;
  }
  for (const FilterPlan& filter : plan.protocol().filters) {
    for (const std::string& name : filter.counters) cell.tally.counters[name] = 0;
  }
  return metrics_of(cell, plan.scenario());
}

void list_metrics(const Json& value, const std::string& path, std::vector<std::string>& paths) {
  if (value.is_number() || value.is_null()) paths.push_back(path);
  if (!value.is_structured()) return;
  for (const auto& [key, item] : value.items())
    list_metrics(item, join_path(path, value.is_array() ? item.value("name", key) : key), paths);
}

std::optional<double> read_bound(const Json& expectation, const char* key,
                                 const std::string& metric) {
  if (!expectation.contains(key)) return std::nullopt;
  const Json& bound = expectation[key];
  const bool is_share = metric.find("within.") != std::string::npos ||
                        metric.find("on_time.") != std::string::npos ||
                        metric.ends_with(".share") || metric.ends_with("survival") ||
                        metric.ends_with("utilization") || metric.ends_with("game.speed") ||
                        metric.ends_with("game.waited_for");
  const auto quantity = bound.is_string() ? parse_quantity(bound.get<std::string>()) : std::nullopt;
  const auto is = [&](Dimension dimension) { return quantity && quantity->dimension == dimension; };
  if (bound.is_number() && is_share && bound > 1)
    throw BadInput(
        fmt::format(R"({0}: {1} is more than 1; for {1} percent write "{1}%")", key, quote(bound)));
  if (bound.is_number()) return bound.get<double>();
  if (quantity && is(Dimension::share) && is_share) return quantity->value;
  if (quantity && is(Dimension::duration) && metric.find("_ms") != std::string::npos)
    return quantity->value / 1e6;
  if (quantity && is(Dimension::duration) && metric.ends_with("_seconds"))
    return quantity->value / 1e9;
  if (quantity && is(Dimension::bit_rate) && metric.ends_with("kbit_per_second"))
    return quantity->value / 1e3;
  throw BadInput(
      fmt::format("{}: {} does not suit {}; write a number, or a unit that the metric has", key,
                  quote(bound), metric));
}

reports::Expectation read_expectation(const Json& document, const Json& written) {
  const std::string metric = written["metric"];
  reports::Expectation expectation{lowercase(metric), read_bound(written, "min", lowercase(metric)),
                                   read_bound(written, "max", lowercase(metric))};
  if (metric.starts_with("flows.") || metric.starts_with("groups.")) expectation.metric = metric;
  if (!expectation.min && !expectation.max)
    throw BadInput(R"(min: is missing: an expectation needs a "min", a "max" or both)");
  if (expectation.min && expectation.max && expectation.max < expectation.min)
    throw BadInput("max: is less than \"min\"");
  if (const std::string why = why_unmatched(document, written); !why.empty()) throw BadInput(why);
  return expectation;
}

std::vector<std::string> skipped_events(const CellPlan& plan, const reports::Tally& tally) {
  const Scenario& scenario = plan.scenario();
  std::vector<std::string> names = begins_from(scenario, scenario.drain_ends());
  for (const Event& event : scenario.events) {
    const bool is_late = event.at >= scenario.drain_ends();
    const std::string name = event.name + (is_late ? " at " + spell(event.at) : "");
    // A merge of shards has not loaded the user's code, and goes by what the runs counted.
    const bool cannot = plan.protocol().foreign ? tally.counter("ignored_" + event.name) > 0
                                                : !event.happens_to(plan.protocol());
    if ((is_late || cannot) && std::ranges::count(names, name) == 0) names.push_back(name);
  }
  return names;
}

/// The cells that a `where` picks. Each value is judged once, as there may be thousands of cells.
class Selection {
 public:
  explicit Selection(const Json& where) {
    for (const auto& [key, value] : where.items()) conditions_.push_back({key, value, {}});
  }
  bool has(const CellPlan& cell) {
    return std::ranges::all_of(conditions_, [&](Condition& condition) {
      const auto& sweep = cell.point->sweep;
      const auto swept = std::ranges::find(sweep, condition.key, &reports::Setting::key);
      const std::string& text = swept == sweep.end() ? cell.protocol().name : swept->json;
      const auto [verdict, is_new] = condition.verdicts.try_emplace(text);
      if (is_new)
        verdict->second =
            same_value(swept == sweep.end() ? Json(text) : Json::parse(text), condition.wanted);
      return verdict->second;
    });
  }

 private:
  struct Condition {
    std::string key;
    Json wanted;
    std::map<std::string, bool> verdicts;
  };
  std::vector<Condition> conditions_;
};

}  // namespace

std::string why_unmatched(const Json& document, const Json& expectation) {
  if (!expectation.is_object() || !expectation.contains("where") ||
      !expectation["where"].is_object())
    return "";
  Json choices = document.value("sweep", Json::object());
  if (!choices.is_object()) return "";
  choices["transport"] = Json::array();
  for (const Json& transport : document.value("transports", Json::array()))
    choices["transport"].push_back(transport_name(transport));
  std::vector<std::string> keys;
  for (const auto& choice : choices.items()) keys.push_back(choice.key());
  for (const auto& [key, wanted] : expectation["where"].items()) {
    if (!choices.contains(key))
      return fmt::format("where.{}: is neither \"transport\" nor a swept key{}", key,
                         suggest(key, keys));
    if (std::ranges::none_of(choices[key], [&wanted = wanted](const Json& value) {
          return same_value(value, wanted);
        })) {
      return fmt::format("where.{}: {} is not among {}", key, quote(wanted), quote(choices[key]));
    }
  }
  return "";
}

std::string ranking_of(const Scenario& scenario) {
  if (const auto metric = reports::Metric::named(scenario.rank_by)) return metric->path;
  if (scenario.game) return scenario.game->main_figure();
  return scenario.has_flow_deadlines() ? "on_time.share" : "";
}

void check_rank_by(const CellPlan& cell) {
  const std::string& path = cell.scenario().rank_by;
  if (path.empty()) return;
  const Json figures = possible_metrics(cell, path);
  const bool exists = reports::find_metric(figures, path) != nullptr;
  if (exists && reports::Metric::named(path)) return;
  if (exists)
    throw BadInput(
        fmt::format("rank_by: {} is not a figure that transports are ranked by; use a "
                    "share, a latency, staleness, freezes or bandwidth",
                    quote(path)));
  std::vector<std::string> paths;
  list_metrics(figures, "", paths);
  std::erase_if(paths, [](const std::string& each) { return !reports::Metric::named(each); });
  // A flow's figure is easily written without its flow.
  const auto longer = std::ranges::find_if(
      paths, [&](const std::string& each) { return each.ends_with("." + lowercase(path)); });
  throw BadInput(fmt::format(
      "rank_by: there is no {}{}", quote(path),
      longer == paths.end() ? suggest(path, paths) : "; did you mean " + quote(*longer) + "?"));
}

void attach_expectations(const Json& document, std::vector<CellPlan>& cells) {
  const Json written = document.value("expect", Json::array());
  using Variety = std::array<std::size_t, 3>;
  std::map<Variety, Json> possible;
  for (std::size_t index = 0; index < written.size(); ++index) try {
      const reports::Expectation expectation = read_expectation(document, written[index]);
      Selection selection(written[index].value("where", Json::object()));
      std::set<Variety> checked;
      for (CellPlan& cell : cells) {
        if (!selection.has(cell)) continue;
        cell.expectations.push_back(expectation);
        // A sweep of the game changes which figures there are.
        const auto& game = cell.scenario().game;
        const Variety variety{cell.transport, game ? figures_of(game->blank_tally()).size() : 0,
                              game ? game->kind.index() : 0};
        if (!checked.insert(variety).second) continue;
        Json& metrics = possible[variety];
        if (metrics.is_null() || cell.protocol().programs)
          metrics = possible_metrics(cell, expectation.metric);
        if (reports::find_metric(metrics, expectation.metric) != nullptr) continue;
        // Only a run shows which counters the user's own code keeps.
        if (cell.protocol().foreign && expectation.metric.starts_with("counters.")) continue;
        std::vector<std::string> paths;
        list_metrics(metrics, "", paths);
        throw BadInput(fmt::format("metric: {} has no {}{}", cell.protocol().name,
                                   quote(expectation.metric), suggest(expectation.metric, paths)));
      }
    } catch (const BadInput& error) {
      throw BadInput(fmt::format("expect.{}.{}", index, error.what()));
    }
}

void judge_expectations(const CellPlan& plan, reports::Cell& cell) {
  cell.untested = skipped_events(plan, cell.tally);
  cell.expectations = plan.expectations;
  if (cell.expectations.empty()) return;
  const Json metrics = metrics_of(cell, plan.scenario());
  for (reports::Expectation& expectation : cell.expectations) {
    const Json* found = reports::find_metric(metrics, expectation.metric);
    if (found == nullptr || found->is_null()) continue;
    const double value = expectation.value.emplace(*found);
    expectation.passed = expectation.admits(value) && cell.untested.empty();
  }
}

}  // namespace squall::sim
