#include "squall/reports/verdict/cell_changes.hpp"

#include <fmt/format.h>

#include <cmath>

#include "squall/reports/result/flaws.hpp"
#include "squall/reports/result/series.hpp"
#include "squall/reports/result/wording.hpp"

namespace squall::reports {
namespace {

/// A report makes dozens of comparisons, of which a 95% test would fail one in twenty by chance.
constexpr double noise_factor = 2;
constexpr double least_share = 0.001;
constexpr double least_bandwidth_share = 0.01;
constexpr double least_doublings = 0.07;  // 5%
/// A tail varies so much between runs that its doubling would often pass the strict test.
constexpr double large_doublings = 0.585;  // 50%
constexpr double noise_factor_if_large = 1.5;

/// One side of a comparison.
struct Reading {
  Series series;
  std::string text;
};

Reading share_reading(Series series) {
  std::string text = series.value ? percent(*series.value) : "-";
  return {std::move(series), std::move(text)};
}

Reading quantile_reading(Series series, const Histogram& histogram, std::size_t which) {
  std::string text = series.value
                         ? fmt::format("{:.1f} ms", histogram.quantile(Sample::quantiles.at(which)))
                         : "-";
  return {std::move(series), std::move(text)};
}

const Flaw* find_like(const std::vector<Flaw>& flaws, const Flaw& flaw) {
  const auto found = std::ranges::find_if(flaws, [&](const Flaw& each) {
    return each.kind == flaw.kind && each.subject == flaw.subject;
  });
  return found == flaws.end() ? nullptr : &*found;
}

std::optional<Part> part_like(const Part& part, const Cell& other) {
  for (const Part& each : Part::within(other)) {
    if (each.kind == part.kind &&
        (each.name() == part.name() || (each.is_whole() && part.is_whole())))
      return each;
  }
  return std::nullopt;
}

std::map<std::string, Series> game_series(const Part& part) {
  std::map<std::string, Series> all;
  for (const auto& [path, heading, value] : part.game_figures()) {
    if (heading != nullptr) all.emplace(path, Series::of_game(part, all.size(), value));
  }
  return all;
}

class Comparison {
 public:
  Comparison(const Cell& now, const std::vector<Deadline>& deadlines, const Cell& before,
             const std::vector<Deadline>& old_deadlines)
      : now_(now), deadlines_(deadlines), before_(before), old_deadlines_(old_deadlines) {}

  CellChanges run(const std::optional<Metric>& ranked) {
    compare_events();
    compare_flaws();
    if (ranked) compare_ranked(*ranked);
    compare("survival", share_reading(Series::survival(now_)),
            share_reading(Series::survival(before_)), least_share, Good::more);
    compare_parts({&now_}, {&before_});
    for (const Part& old : Part::within(before_)) {
      const auto part = part_like(old, now_);
      if (!part) note(old.name(), "present", "absent", Change::Kind::missing);
      if (part && !(part->is_whole() && old.is_whole())) compare_parts(*part, old);
    }
    compare_group_flows();
    for (const Part& part : Part::within(now_)) {
      if (!part_like(part, before_)) note(part.name(), "absent", "present", Change::Kind::added);
    }
    const auto bandwidth = [](const Cell& cell) {
      return Reading{Series::kbit_per_second(cell), fmt::format("{:.1f}", cell.kbit_per_second())};
    };
    compare("kbit/s", bandwidth(now_), bandwidth(before_),
            least_bandwidth_share * before_.kbit_per_second(), Good::less);
    compare_clients({&now_}, {&before_}, ranked);
    for (const Part& old : Part::within(before_)) {
      const auto part = part_like(old, now_);
      if (part && old.kind == Part::Kind::group && !old.is_whole() && !part->is_whole())
        compare_clients(*part, old, ranked);
    }
    let_flaws_outrank();
    return std::move(found_);
  }

 private:
  enum class Good : std::uint8_t { more, less };

  void note(const std::string& figure, const std::string& before, const std::string& now,
            Change::Kind kind) {
    found_.changes.push_back({figure, before, now, kind});
  }

  void compare_events() {
    if (!before_.lists_what_is_untested) return;
    for (const std::string& event : now_.untested) {
      if (std::ranges::count(before_.untested, event) > 0) continue;
      note("event " + event, "met", "untested", Change::Kind::missing);
      skips_more_ = true;
    }
    for (const std::string& event : before_.untested) {
      if (std::ranges::count(now_.untested, event) == 0)
        note("event " + event, "untested", "met", Change::Kind::added);
    }
  }

  void compare_flaws() {
    const auto amount = [](const Flaw& flaw) {
      return fmt::format("{} of {}", flaw.count, flaw.of);
    };
    for (const Flaw& flaw : flaws_) {
      const Flaw* old = find_like(old_flaws_, flaw);
      if (old == nullptr) {
        note(flaw.label(), "none", amount(flaw), Change::Kind::worse);
      } else if (ratio(flaw.count, flaw.of) > ratio(old->count, old->of)) {
        note(flaw.label(), amount(*old), amount(flaw),
             has_clearly_changed(flaw) ? Change::Kind::worse : Change::Kind::uncertain);
      }
    }
    for (const Flaw& flaw : old_flaws_) {
      if (find_like(flaws_, flaw) == nullptr && !lacks_as_many(flaw))
        note(flaw.label(), amount(flaw), "none", Change::Kind::better);
    }
  }

  /// Messages that are still missing have not come because they are no longer overdue.
  [[nodiscard]] bool lacks_as_many(const Flaw& old) const {
    const auto flow = std::ranges::find(now_.flow_names, old.subject);
    if (old.kind != Flaw::Kind::missed_messages || flow == now_.flow_names.end()) return false;
    const Traffic& traffic =
        now_.tally.flows[static_cast<std::size_t>(flow - now_.flow_names.begin())];
    return ratio(traffic.remainder.late, traffic.messages.sent) >= ratio(old.count, old.of);
  }

  void compare_ranked(const Metric& metric) {
    compare_by(metric, metric.path, metric.series(now_, deadlines_),
               metric.series(before_, old_deadlines_));
  }

  void compare_by(const Metric& metric, const std::string& figure, const Series& now,
                  const Series& before) {
    const bool is_share = metric.unit == Metric::Unit::share;
    compare(figure, {now, metric.text(now.value)}, {before, metric.text(before.value)},
            is_share ? least_share : 0.05 * std::abs(before.value.value_or(0)),
            metric.more_is_better ? Good::more : Good::less);
  }

  void compare_parts(const Part& now, const Part& before) {
    const std::string prefix = now.kind == Part::Kind::all ? "" : now.name() + ": ";
    if (now.traffic().messages.sent == 0 && before.traffic().messages.sent > 0) {
      note(prefix + "messages", "some", "none sent", Change::Kind::missing);
      return;
    }
    compare(prefix + "delivered", share_reading(Series::delivered(now)),
            share_reading(Series::delivered(before)), least_share, Good::more);
    for (std::size_t i = 0; i < deadlines_.size(); ++i) {
      const auto old = std::ranges::find(old_deadlines_, deadlines_[i].ns, &Deadline::ns);
      if (old == old_deadlines_.end()) continue;
      compare(prefix + "within " + deadlines_[i].label, share_reading(Series::within(now, i)),
              share_reading(
                  Series::within(before, static_cast<std::size_t>(old - old_deadlines_.begin()))),
              least_share, Good::more);
    }
    compare_quantiles(prefix, now, before, Series::latency, &Traffic::latency);
    compare_quantiles(prefix + "round trip ", now, before, Series::round_trip,
                      &Traffic::round_trip);
    if (now.traffic().round_trip.total == 0 && before.traffic().round_trip.total > 0)
      note(prefix + "round trip", "present", "absent", Change::Kind::missing);
  }

  [[nodiscard]] bool has_noted(const std::string& start) const {
    return std::ranges::any_of(found_.changes,
                               [&](const Change& each) { return each.figure.starts_with(start); });
  }

  /// Only what neither the whole flow nor the whole group has shown.
  void compare_group_flows() {
    std::map<std::string, Part> parts;
    for (const Part& part : Part::group_flows(now_)) parts.emplace(part.name(), part);
    for (const Part& old : Part::group_flows(before_)) {
      if (parts.contains(old.name()) && !has_noted("flow " + before_.flow_names[old.flow] + ": ") &&
          !has_noted("group " + before_.group_names[old.index] + ": "))
        compare_parts(parts.at(old.name()), old);
    }
  }

  /// The game's main figures, and the bandwidth each way unless the total has shown a change.
  void compare_clients(const Part& now, const Part& before, const std::optional<Metric>& ranked) {
    const std::string prefix = now.kind == Part::Kind::all ? "" : now.name() + ": ";
    for (std::size_t way = 0; way < 2 && !has_noted("kbit/s"); ++way) {
      const auto bandwidth = [&](const Part& part) {
        const Series series = Series::kbit_one_way(part, way);
        return Reading{series, fmt::format("{:.1f}", series.value.value_or(0))};
      };
      const Reading old = bandwidth(before);
      compare(prefix + (way == 0 ? "up kbit/s" : "down kbit/s"), bandwidth(now), old,
              least_bandwidth_share * old.series.value.value_or(0), Good::less);
    }
    const std::map<std::string, Series> figures = game_series(now);
    for (const auto& [figure, old] : game_series(before)) {
      const Metric metric = Metric::of_game(figure);
      if (!figures.contains(figure))
        note(prefix + metric.path, "present", "absent", Change::Kind::missing);
      // Blame only moves between groups.
      if (!figures.contains(figure) || figure == "waited_for" ||
          (ranked && ranked->path == now.path() + metric.path))
        continue;
      compare_by(metric, prefix + metric.path, figures.at(figure), old);
    }
    compare_programs(now, before, prefix, ranked);
  }

  void compare_programs(const Part& now, const Part& before, const std::string& prefix,
                        const std::optional<Metric>& ranked) {
    const std::vector<ProgramFigure> figures = now.program_figures();
    for (const ProgramFigure& old : before.program_figures()) {
      const auto metric = Metric::named(old.path);
      if (!metric || !old.is_gated || !old.value) continue;
      const auto own = std::ranges::find(figures, old.path, &ProgramFigure::path);
      if (own == figures.end() || !own->value) {
        note(prefix + old.path, "present", "absent", Change::Kind::missing);
      } else if (!ranked || ranked->path != now.path() + metric->path) {
        compare_by(*metric, prefix + old.path, Series::of_programs(now, *own),
                   Series::of_programs(before, old));
      }
    }
  }

  void compare_quantiles(const std::string& prefix, const Part& now, const Part& before,
                         Series (*series)(const Part&, std::size_t),
                         Histogram Traffic::* histogram) {
    for (std::size_t i = 0; i < Sample::quantiles.size(); ++i) {
      compare(fmt::format("{}p{:.0f}", prefix, 100 * Sample::quantiles.at(i)),
              quantile_reading(series(now, i), now.traffic().*histogram, i),
              quantile_reading(series(before, i), before.traffic().*histogram, i), least_doublings,
              Good::less, large_doublings);
    }
  }

  void compare(const std::string& figure, const Reading& now, const Reading& before, double least,
               Good good, double large = HUGE_VAL) {
    if (!now.series.value || !before.series.value) return;
    const Gap gap = gap_between(now.series, before.series);
    found_.noise_is_known = found_.noise_is_known && gap.margin;
    const bool only_pooled = now.series.moments.count + before.series.moments.count == 0;
    if (!gap.exceeds(only_pooled ? 10 * least : least, noise_factor) &&
        !gap.exceeds(large, noise_factor_if_large))
      return;
    note(figure, before.text, now.text,
         (gap.overall > 0) == (good == Good::more) ? Change::Kind::better : Change::Kind::worse);
  }

  /// A session or a message may be lost by chance, and one fewer must not excuse everything else.
  [[nodiscard]] bool has_clearly_changed(const Flaw& flaw) const {
    if (flaw.kind == Flaw::Kind::dropped_sessions)
      return gap_between(Series::survival(now_), Series::survival(before_)).exceeds(0, 1);
    if (flaw.kind != Flaw::Kind::missed_messages) return true;
    return std::ranges::any_of(Part::within(before_), [&](const Part& old) {
      const auto part = part_like(old, now_);
      return part && old.name() == "flow " + flaw.subject &&
             gap_between(Series::delivered(*part), Series::delivered(old)).exceeds(0, 1);
    });
  }

  void let_flaws_outrank() {
    const bool is_mended = flaws_.empty() && std::ranges::any_of(old_flaws_, [&](const Flaw& flaw) {
                             return has_clearly_changed(flaw);
                           });
    // What comes of skipping an event is no gain.
    if (skips_more_)
      std::erase_if(found_.changes,
                    [](const Change& each) { return each.kind == Change::Kind::better; });
    for (Change& change : found_.changes) {
      if (change.kind == Change::Kind::better && !flaws_.empty())
        change.kind = Change::Kind::no_gain;
      if (change.kind == Change::Kind::worse && is_mended) change.kind = Change::Kind::outranked;
    }
  }

  const Cell& now_;
  const std::vector<Deadline>& deadlines_;
  const Cell& before_;
  const std::vector<Deadline>& old_deadlines_;
  std::vector<Flaw> flaws_ = flaws_of(now_);
  std::vector<Flaw> old_flaws_ = flaws_of(before_);
  bool skips_more_ = false;
  CellChanges found_;
};

}  // namespace

CellChanges compare_cells(const Cell& now, const std::vector<Deadline>& deadlines,
                          const Cell& before, const std::vector<Deadline>& old_deadlines,
                          const std::optional<Metric>& ranked) {
  return Comparison(now, deadlines, before, old_deadlines).run(ranked);
}

}  // namespace squall::reports
