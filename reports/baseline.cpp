#include "squall/reports/baseline.hpp"

#include <fmt/format.h>

#include <cmath>

#include "squall/reports/tables.hpp"

namespace squall::reports {
namespace {

/// A report makes dozens of comparisons, of which a 95% test would fail one in twenty by chance.
constexpr double noise_factor = 2;
constexpr double least_share_millionths = 1000;
constexpr double least_bandwidth_share = 0.01;

bool differs(const Spread& now, const Spread& before, double least) {
  return std::abs(now.mean() - before.mean()) >
         std::max(least, noise_factor * margin_between(now, before).value_or(0));
}

/// A two-proportion z-test, as strict as the others.
bool differs(const Sessions& now, const Sessions& before) {
  if (now.opened == 0 || before.opened == 0) return false;
  const double pooled = ratio(now.survived + before.survived, now.opened + before.opened);
  const double error =
      std::sqrt(pooled * (1 - pooled) * (ratio(1, now.opened) + ratio(1, before.opened)));
  return std::abs(ratio(now.survived, now.opened) - ratio(before.survived, before.opened)) >
         noise_factor * 1.96 * error;
}

class Comparison {
 public:
  Comparison(const Result& result, const Result& baseline) : result_(result), baseline_(baseline) {}

  void note(const Cell& cell, const std::string& what, const std::string& before,
            const std::string& now, bool worse) {
    changes.table.rows.push_back({cell.label(), what, before, now, worse ? "WORSE" : "better"});
    changes.regressions += worse ? 1 : 0;
  }

  void compare(const Cell& now, const Cell& before) {
    compare_shares(now, "", now.tally.all, before.tally.all);
    for (std::size_t i = 0; now.flow_names.size() > 1 && i < now.flow_names.size(); ++i) {
      const auto old = static_cast<std::size_t>(
          std::ranges::find(before.flow_names, now.flow_names[i]) - before.flow_names.begin());
      if (old < before.flow_names.size())
        compare_shares(now, now.flow_names[i] + " ", now.tally.flows[i], before.tally.flows[old]);
    }
    const Spread& old_bandwidth = before.tally.bits_per_second;
    if (differs(now.tally.bits_per_second, old_bandwidth,
                least_bandwidth_share * old_bandwidth.mean())) {
      note(now, "kbit/s", fmt::format("{:.1f}", before.kbit_per_second()),
           fmt::format("{:.1f}", now.kbit_per_second()),
           now.kbit_per_second() > before.kbit_per_second());
    }
    if (const Sessions is = now.tally.sessions(), was = before.tally.sessions(); differs(is, was)) {
      const double survival = ratio(is.survived, is.opened);
      const double old_survival = ratio(was.survived, was.opened);
      note(now, "survival", percent(old_survival), percent(survival), survival < old_survival);
    }
    for (const auto& [property, runs] : now.tally.failed_runs) {
      if (!before.tally.failed_runs.contains(property)) note(now, property, "held", "broken", true);
    }
    for (const auto& [property, runs] : before.tally.failed_runs) {
      if (!now.tally.failed_runs.contains(property)) note(now, property, "broken", "held", false);
    }
  }

  Changes changes{{"Changes from the baseline",
                   {{"cell"}, {"figure"}, {"baseline", true}, {"now", true}, {"change"}}}};

 private:
  void compare_shares(const Cell& cell, const std::string& prefix, const Traffic& now,
                      const Traffic& before) {
    for (std::size_t i = 0; i < now.within.size(); ++i) {
      const Deadline& deadline = result_.deadlines[i];
      const auto old = static_cast<std::size_t>(
          std::ranges::find(baseline_.deadlines, deadline.ns, &Deadline::ns) -
          baseline_.deadlines.begin());
      if (old == before.within.size() ||
          !differs(now.within[i].millionths, before.within[old].millionths, least_share_millionths))
        continue;
      const double share = share_within(now, i).share;
      const double old_share = share_within(before, old).share;
      note(cell, prefix + "within " + deadline.label, percent(old_share), percent(share),
           share < old_share);
    }
  }

  const Result& result_;
  const Result& baseline_;
};

}  // namespace

Changes compare_with_baseline(const Result& result, const Result& baseline) {
  std::map<std::string, const Cell*> unmatched;
  for (const Cell& cell : baseline.cells) unmatched[cell.label()] = &cell;
  Comparison comparison(result, baseline);
  auto& rows = comparison.changes.table.rows;
  std::size_t matched = 0;
  bool lacks_spread = false;
  for (const Cell& cell : result.cells) {
    const auto before = unmatched.extract(cell.label());
    if (!before) {
      rows.push_back({cell.label(), "", "absent", "present", "added"});
      continue;
    }
    ++matched;
    lacks_spread = lacks_spread || std::min(cell.tally.runs, before.mapped()->tally.runs) < 2;
    comparison.compare(cell, *before.mapped());
  }
  if (matched == 0) throw BadInput("has no transport and sweep point in common with the result");
  for (const auto& [label, cell] : unmatched)
    rows.push_back({label, "", "present", "absent", "removed"});

  Changes changes = std::move(comparison.changes);
  changes.summary =
      changes.table.rows.empty()
          ? fmt::format("Nothing changed beyond noise in {} cells.", matched)
          : fmt::format("Regressions: {}, in {} cells compared.", changes.regressions, matched);
  if (lacks_spread) changes.summary += " With one run, noise cannot be told from change.";
  return changes;
}

}  // namespace squall::reports
