#include "squall/reports/result/audit.hpp"

#include <fmt/format.h>

#include "squall/reports/result/json_members.hpp"

namespace squall::reports {
namespace {

void insist(bool holds, const char* otherwise) {
  if (!holds) throw BadInput(otherwise);
}

void audit_shape(const Cell& cell, std::size_t deadlines) {
  const Tally& tally = cell.tally;
  const auto fits = [&](const Traffic& traffic) { return traffic.within.size() == deadlines; };
  insist(fits(tally.all) && std::ranges::all_of(tally.flows, fits) &&
             std::ranges::all_of(tally.groups, fits, &Group::traffic) &&
             tally.flows.size() == cell.flow_names.size() &&
             tally.groups.size() == cell.group_names.size() &&
             tally.slices.size() == Slice::count &&
             std::ranges::all_of(
                 tally.worst,
                 [&](const Player& player) { return player.group < tally.groups.size(); }),
         "its tally does not fit its flows, groups and deadlines");
  for (const Group& group : tally.groups) {
    insist((!group.feel || group.feel->size() == tally.flows.size()) &&
               (!group.flows || (group.flows->size() == tally.flows.size() &&
                                 std::ranges::all_of(*group.flows, fits))) &&
               (!group.slices || group.slices->size() == Slice::count),
           "a group's figures do not fit its flows and its time");
  }
  insist(!tally.programs || std::ranges::equal(tally.programs->flows, cell.flow_names),
         "its flows are not those that its programs marked");
  insist(!cell.sampling ||
             (cell.sampling->unseen.size() == tally.groups.size() && cell.sampling->grain_ns > 0),
         "its sampling does not fit its groups");
  for (const auto& [name, version] : cell.libraries) {
    insist(std::ranges::all_of(name + version,
                               [](unsigned char each) {
                                 return std::isalnum(each) != 0 || each == '.' || each == '-';
                               }),
           "a library's name or version is not one");
  }
  for (const Mark& mark : cell.marks)
    insist(mark.group.value_or(0) < tally.groups.size(), "a mark is for no group");
}

void audit_runs(const Tally& tally) {
  if (!tally.by_seed) return;
  const auto is_sound = [&](const Sample& sample) {
    const auto is_whole = [](const auto& buckets) {
      return buckets.empty() || buckets.size() == Sample::quantiles.size();
    };
    return sample.within.size() == tally.all.within.size() && is_whole(sample.latency) &&
           is_whole(sample.round_trip) && sample.delivered <= sample.sent &&
           std::ranges::max(sample.within) <= sample.delivered;
  };
  const auto are_sound = [&](const std::vector<Sample>& samples, std::size_t count) {
    return samples.size() == (count > 1 ? count : 0) && std::ranges::all_of(samples, is_sound);
  };
  for (const Run& run : *tally.by_seed) {
    insist(is_sound(run.all) && are_sound(run.flows, tally.flows.size()) &&
               are_sound(run.groups, tally.groups.size()) && run.survived <= run.opened &&
               run.group_flows.has_value() == tally.groups.at(0).flows.has_value() &&
               (!run.group_flows ||
                are_sound(*run.group_flows, tally.groups.size() * tally.flows.size())) &&
               (!run.clients || run.clients->size() == 1 + run.groups.size()),
           "one of its runs does not fit the rest");
  }
}

bool is_possible(const Spread& spread, std::uint64_t runs) {
  return spread.runs <= runs && spread.squares * spread.runs >= Wide{spread.sum} * spread.sum;
}

void audit_traffic(const Traffic& traffic, std::uint64_t runs) {
  insist(traffic.balances(), "its messages' outcomes do not add up to those sent");
  insist(traffic.latency.total == traffic.messages.delivered,
         "its latencies are not those of the messages delivered");
  for (const auto& [count, millionths] : traffic.within) {
    insist(count <= traffic.messages.delivered && is_possible(millionths, runs) &&
               millionths.mean() <= 1e6,
           "more messages are within a deadline than were delivered");
  }
}

void audit_feel(const Feel& feel) {
  insist(feel.rises_from.total == feel.rises_to.total && feel.rises_from.sum <= feel.rises_to.sum &&
             (feel.rises_to.total > 0 || feel.rises_to.sum == 0),
         "its staleness is not that of any deliveries");
}

void audit_counts(const Tally& tally) {
  audit_traffic(tally.all, tally.runs);
  Traffic of_flows;
  of_flows.within.resize(tally.all.within.size());
  Traffic of_groups;
  for (const Traffic& flow : tally.flows) {
    audit_traffic(flow, tally.runs);
    merge(of_flows, flow);
  }
  for (const Group& group : tally.groups) {
    audit_traffic(group.traffic, tally.runs);
    merge(of_groups, group.traffic);
    for (const Traffic& flow : group.flows.value_or(std::vector<Traffic>()))
      audit_traffic(flow, tally.runs);
    if (group.feel) std::ranges::for_each(*group.feel, audit_feel);
    insist(group.sessions.survived <= group.sessions.opened, "more sessions survived than opened");
  }
  for (const Traffic* sum : {&of_flows, &of_groups}) {
    insist(
        Json(sum->messages) == Json(tally.all.messages) &&
            std::ranges::equal(sum->within, tally.all.within, {}, &Within::count, &Within::count),
        "its flows or groups do not add up to the whole");
  }
  insist(is_possible(tally.bits_per_second, tally.runs), "its bandwidth is not that of its runs");
  insist(tally.failed_runs.empty() == tally.violations.empty(),
         "its violations are not those of its failed runs");
}

void audit_expectations(const Cell& cell, const Json& figures) {
  for (const Expectation& each : cell.expectations) {
    const double value = each.value.value_or(0);
    const Json* figure = find_metric(figures, each.metric);
    const bool is_interval = each.metric.ends_with(".low") || each.metric.ends_with(".high");
    insist(each.passed == (each.value && each.admits(value) && cell.untested.empty()) &&
               (!each.value || figure == nullptr || figure->is_null() || is_interval ||
                *figure == value),
           "an expectation's outcome is not what its figures give");
  }
}

/// A key that only one side has is from another release.
void audit_figures(const Json& written, const Json& due, const std::string& path) {
  if (written.is_object() && due.is_object()) {
    for (const auto& [key, item] : due.items()) {
      if (written.contains(key))
        audit_figures(written[key], item, path.empty() ? key : fmt::format("{}.{}", path, key));
    }
    return;
  }
  if (written.is_array() && due.is_array() && written.size() == due.size()) {
    for (std::size_t i = 0; i < due.size(); ++i)
      audit_figures(written[i], due[i], fmt::format("{}.{}", path, i));
    return;
  }
  if (written == due) return;
  throw BadInput(
      fmt::format("{} is {:.60}, but its tally gives {:.60}", path, written.dump(), due.dump()));
}

}  // namespace

void audit(const Cell& cell, const std::vector<Deadline>& deadlines, const Json& written) {
  audit_shape(cell, deadlines.size());
  audit_counts(cell.tally);
  audit_runs(cell.tally);
  const Json figures = describe(cell, deadlines);
  audit_figures(written, figures, "");
  audit_expectations(cell, figures);
}

}  // namespace squall::reports
