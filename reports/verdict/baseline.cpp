#include "squall/reports/verdict/baseline.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <numeric>
#include <set>

#include "squall/reports/result/flaws.hpp"
#include "squall/reports/result/json.hpp"
#include "squall/reports/result/wording.hpp"
#include "squall/reports/verdict/cell_changes.hpp"
#include "squall/reports/verdict/highlights.hpp"

namespace squall::reports {
namespace {

/// Turns changes into a table's rows and a check for each owner.
class Gate {
 public:
  void add(const std::string& owner, const std::vector<Change>& list) {
    constexpr std::array words{"WORSE",
                               "better",
                               "no gain while disqualified",
                               "the price of the fix",
                               "NOT COMPARED",
                               "added",
                               "within noise"};
    Check& check = changes_.checks.emplace_back(Check{owner, "baseline"});
    for (const auto& [figure, before, now, kind] : list) {
      const char* word = words.at(static_cast<std::size_t>(kind));
      changes_.table.rows.push_back({word, owner, figure, before, now});
      changes_.regressions += kind == Change::Kind::worse ? 1 : 0;
      missing_ += kind == Change::Kind::missing ? 1 : 0;
      if (kind == Change::Kind::worse || kind == Change::Kind::missing)
        check.problems.push_back(
            fmt::format("{}: {} was {}, and is {}", word, figure, before, now));
    }
  }

  void add_cell(const Cell& cell, const CellChanges& found) {
    add(cell.label(), found.changes);
    ++compared_;
    disqualified_ += flaws_of(cell).empty() ? 0 : 1;
    untested_ += cell.untested.empty() ? 0 : 1;
    noise_is_known_ = noise_is_known_ && found.noise_is_known;
  }

  Changes finish() {
    if (compared_ == 0)
      throw BadInput("has no transport and sweep point in common with the result");
    std::ranges::stable_partition(changes_.table.rows,
                                  [](const auto& row) { return is_failure(row[0]); });
    const std::string cells = fmt::format("{} {}", compared_, compared_ == 1 ? "cell" : "cells");
    std::string& summary = changes_.summary;
    summary = changes_.table.rows.empty()
                  ? fmt::format("Nothing changed beyond noise in {}.", cells)
                  : fmt::format("Regressions: {}, in {} compared.", changes_.regressions, cells);
    if (missing_ > 0)
      summary += fmt::format(
          " Not compared: {}, which fails too; run all that the baseline has, or make the baseline "
          "again.",
          missing_);
    if (disqualified_ > 0) summary += fmt::format(" Disqualified now: {} of them.", disqualified_);
    if (untested_ > 0) summary += fmt::format(" Untested now: {} of them.", untested_);
    if (!noise_is_known_)
      summary +=
          " For some figures noise cannot be told from change: that takes two runs or more, and a "
          "result from Squall 0.2 on.";
    return std::move(changes_);
  }

 private:
  Changes changes_{{{"Changes from the baseline",
                     {{"change"}, {"cell"}, {"figure"}, {"baseline", true}, {"now", true}}}}};
  std::size_t compared_ = 0;
  std::size_t missing_ = 0;
  std::size_t disqualified_ = 0;
  std::size_t untested_ = 0;
  bool noise_is_known_ = true;
};

std::vector<Change> changes_in_all_cells(const Result& result, const Result& baseline) {
  std::vector<Change> changes;
  const auto lacks = [](const Result& other, const Deadline& deadline) {
    return std::ranges::count(other.deadlines, deadline.ns, &Deadline::ns) == 0;
  };
  for (const Deadline& deadline : baseline.deadlines) {
    if (lacks(result, deadline))
      changes.push_back({"deadline " + deadline.label, "present", "absent", Change::Kind::missing});
  }
  for (const Deadline& deadline : result.deadlines) {
    if (lacks(baseline, deadline))
      changes.push_back({"deadline " + deadline.label, "absent", "present", Change::Kind::added});
  }
  if (baseline.partial) changes.push_back({"run", "interrupted", "-", Change::Kind::missing});
  return changes;
}

/// An easier network or lighter traffic can hide a worse transport.
std::string other_differences(const Result& result, const Result& baseline) {
  const Json patch = Json::diff(Json::parse(baseline.scenario), Json::parse(result.scenario));
  std::set<std::string> keys;
  for (const Json& step : patch) {
    const std::string path = step["path"].get<std::string>() + "/";
    keys.insert(path.substr(1, path.find('/', 1) - 1));
  }
  for (const char* key :
       {"transports", "name", "format", "deadlines", "sweep", "expect", "tune", "rank_by"})
    keys.erase(key);
  if (keys.empty()) return "";
  return fmt::format(
      " The scenario differs from the baseline's in {}, which may cause or hide a change.",
      listed({keys.begin(), keys.end()}));
}

std::string library_differences(const Result& result, const Result& baseline) {
  std::set<std::string> sentences;
  for (const Cell& cell : result.cells) {
    const auto before = std::ranges::find(baseline.cells, cell.transport, &Cell::transport);
    if (before == baseline.cells.end()) continue;
    for (const auto& [name, version] : cell.libraries) {
      const auto old = before->libraries.find(name);
      if (old != before->libraries.end() && old->second == version) continue;
      sentences.insert(fmt::format(
          " This ran {} {}, and the baseline {}, which may cause or hide a change.", name, version,
          old == before->libraries.end() ? "names no version of it" : old->second));
    }
  }
  return std::accumulate(sentences.begin(), sentences.end(), std::string());
}

}  // namespace

Changes compare_with_baseline(const Result& result, const Result& baseline) {
  std::map<std::string, const Cell*> unmatched;
  for (const Cell& cell : baseline.cells) unmatched[cell.label()] = &cell;
  const auto ranked = Metric::named(result.rank_by == baseline.rank_by ? result.rank_by : "");
  Gate gate;
  std::vector<std::pair<const Cell*, const Cell*>> changed;
  if (const auto changes = changes_in_all_cells(result, baseline); !changes.empty())
    gate.add("every cell", changes);
  for (const Cell& cell : result.cells) {
    if (const auto before = unmatched.extract(cell.label())) {
      const CellChanges found =
          compare_cells(cell, result.deadlines, *before.mapped(), baseline.deadlines, ranked);
      gate.add_cell(cell, found);
      if (!found.changes.empty()) changed.emplace_back(before.mapped(), &cell);
    } else {
      gate.add(cell.label(), {{"cell", "absent", "present", Change::Kind::added}});
    }
  }
  for (const auto& [label, cell] : unmatched)
    gate.add(label, {{"cell", "present", "absent", Change::Kind::missing}});
  Changes changes = gate.finish();
  changes.summary.insert(0, tell_largest_change(result, baseline, changed));
  changes.summary += other_differences(result, baseline) + library_differences(result, baseline);
  return changes;
}

}  // namespace squall::reports
