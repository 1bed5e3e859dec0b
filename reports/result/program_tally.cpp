#include "squall/reports/result/program_tally.hpp"

#include <cmath>

#include "squall/reports/result/statistics.hpp"

namespace squall::reports {
namespace {

double whole_units(Wide millionths) { return static_cast<double>(millionths) / 1e6; }

double at_rank(const Histogram& histogram, std::uint64_t rank) {
  return histogram.quantile((static_cast<double>(rank) - 0.5) /
                            static_cast<double>(histogram.total));
}

std::optional<double> if_any(std::uint64_t count, auto compute) {
  return count == 0 ? std::nullopt : std::optional(compute());
}

void add_way(std::vector<ProgramFigure>& all, const std::string& path, const ProgramWay& way,
             std::uint64_t client_us) {
  const Histogram& sizes = way.sizes;
  all.insert(
      all.end(),
      {{path + "datagram_bytes.mean", if_any(sizes.total, [&] { return sizes.mean(); })},
       {path + "datagram_bytes.p99",
        if_any(sizes.total, [&] { return std::round(sizes.quantile(0.99)); })},
       {path + "datagram_bytes.max", if_any(sizes.total, [&] { return whole_units(sizes.max); })},
       {path + "silences.per_minute",
        if_any(way.gaps.total, [&] { return 60e6 * ratio(way.silences, client_us); }), true},
       {path + "silences.longest_ms",
        if_any(way.gaps.total, [&] { return whole_units(way.gaps.max); }), true}});
}

void add_readings(std::vector<ProgramFigure>& all, const std::string& owner,
                  const std::map<std::string, Readings>& named) {
  for (const auto& each : named) {
    const std::string path = owner + each.first;
    const Readings& read = each.second;
    const std::uint64_t count = read.count();
    all.insert(all.end(), {{path + ".count", count},
                           {path + ".mean", if_any(count, [&] { return read.mean(); }), true},
                           {path + ".p50", if_any(count, [&] { return read.quantile(0.5); })},
                           {path + ".p99", if_any(count, [&] { return read.quantile(0.99); }),
                            owner == "figures."},
                           {path + ".max", if_any(count, [&] { return read.most(); })},
                           {path + ".min", if_any(count, [&] { return read.least(); })}});
  }
}

}  // namespace

void Readings::record(double value) {
  (value < 0 ? below_zero : from_zero)
      .record(static_cast<std::uint64_t>(std::round(std::abs(value) * 1e6)));
}

double Readings::mean() const {
  return (whole_units(from_zero.sum) - whole_units(below_zero.sum)) / static_cast<double>(count());
}

double Readings::quantile(double share) const {
  const auto rank = std::max<std::uint64_t>(
      1, static_cast<std::uint64_t>(std::ceil(share * static_cast<double>(count()))));
  return rank > below_zero.total ? at_rank(from_zero, rank - below_zero.total)
                                 : -at_rank(below_zero, below_zero.total + 1 - rank);
}

double Readings::least() const {
  return below_zero.total > 0 ? -whole_units(below_zero.max) : whole_units(from_zero.min);
}

double Readings::most() const {
  return from_zero.total > 0 ? whole_units(from_zero.max) : -whole_units(below_zero.min);
}

/// Keeping the first in order of the alphabet makes the order of runs not show.
void ProgramRuns::warn(const std::string& finding, const std::string& deed) {
  std::set<std::string>& deeds = warnings[finding];
  deeds.insert(deed);
  if (deeds.size() > most_warnings_of_a_kind) deeds.erase(std::prev(deeds.end()));
}

std::vector<ProgramFigure> figures_of(const ProgramTally& tally) {
  std::vector<ProgramFigure> all;
  add_way(all, "wire.up.", tally.up, tally.client_us);
  add_way(all, "wire.down.", tally.down, tally.client_us);
  add_readings(all, "figures.", tally.figures);
  add_readings(all, "scores.", tally.scores);
  return all;
}

}  // namespace squall::reports
