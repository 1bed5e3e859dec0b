#include "squall/reports/result/figure_kinds.hpp"

#include <fmt/format.h>

#include <cmath>

#include "squall/reports/result/wording.hpp"

namespace squall::reports {
namespace {

constexpr auto a_share = Metric::Unit::share;
constexpr auto a_time = Metric::Unit::milliseconds;
constexpr auto a_number = Metric::Unit::number;
constexpr bool more = true;
constexpr bool less = false;

/// The first that fits counts.
constexpr auto figure_kinds = std::to_array<FigureKind>({
    {"game.speed", "", a_share, more, "speed", "game's speed",
     "the game runs at {value} of its speed"},
    {"game.waited_for", "", a_share, less, "waited for", "share of the waits that it causes"},
    {"game.late_inputs.share", "", a_share, less, "late inputs", "share of inputs left out",
     "{value} of inputs are left out"},
    {"game.starved.share", "", a_share, less, "nothing new", "time with nothing new to show",
     "players see nothing new for {value} of the time"},
    {"game.full.share", "", a_share, less, "full", "share of full snapshots",
     "{value} of snapshots are full ones"},
    {"game.stalls.longest_ms", "", a_time, less, "longest stall", "longest stall"},
    {"game.stalls.", "", a_number, less, "stalls/min", "number of stalls a minute",
     "the match stalls {value} times a minute"},
    {"game.input_to_screen_ms.", "", a_time, less, "{part} lag", "{part} lag from input to screen"},
    {"game.rollbacks.per_minute", "", a_number, less, "rollbacks/min",
     "number of rollbacks a minute", "a player rolls back {value} times a minute"},
    {"game.rollbacks.mean_depth", "", a_number, less, "mean depth", "average rollback",
     "the {name} is {value}", " frames"},
    {"game.rollbacks.frames_per_minute", "", a_number, less, "frames redone/min",
     "number of frames redone a minute", "a player redoes {value} frames a minute"},
    {"game.rollbacks.deeper_than.", "", a_number, less, "over {part} frames/min",
     "number of rollbacks of over {part} frames a minute",
     "a player rolls back over {part} frames {value} times a minute"},
    {"game.stalled_frames.", "", a_number, less, "stalled frames/min",
     "number of stalled frames a minute", "a player stalls for {value} frames a minute"},
    {"game.skipped_frames.", "", a_number, less, "skipped frames/min",
     "number of skipped frames a minute", "a player skips {value} frames a minute"},
    {"game.snapshot_bytes.", "", a_number, less, "{part} bytes", "{part} size of a snapshot",
     "the {name} is {value}", " bytes"},
    {"within.", ".share", a_share, more, "within {part}", "share of {messages} within {part}",
     "{value} of {messages} arrive within {part}"},
    {"on_time.share", "", a_share, more, "on time", "share of {messages} on time",
     "{value} of {messages} arrive on time"},
    {"delivered.share", "", a_share, more, "arrive", "share of {messages} that arrive",
     "{value} of {messages} arrive"},
    {"sessions.survival", "", a_share, more, "stay connected",
     "share of players who stay connected", "{value} of players stay connected"},
    {"freezes.share", "", a_share, less, "frozen", "time frozen{of}",
     "players are frozen for {value} of the time"},
    {"freezes.longest_ms", "", a_time, less, "longest freeze", "longest freeze{of}"},
    {"freezes.per_minute", "", a_number, less, "freezes/min", "number of freezes a minute{of}",
     "players freeze {value} times a minute"},
    {"staleness_ms.", "", a_time, less, "{part} age", "{part} age of what players see{of}"},
    {"interpolation_buffer_ms.", "", a_time, less, "{part} buffer",
     "buffer that hides a {part} gap{of}"},
    {"latency_ms.", "", a_time, less, "{part} delay", "{part} delay{of}"},
    {"round_trip_ms.", "", a_time, less, "{part} round trip", "{part} round trip{of}"},
    {"messages.delivered", "", a_number, more, "delivered", "number of {messages} delivered"},
    {"messages.lost", "", a_number, less, "lost", "number of {messages} lost"},
    {"messages.late", "", a_number, less, "late", "number of {messages} that come after the run"},
    {"competing.kbit_per_second", "", a_number, more, "others' kbit/s",
     "speed of competing downloads", "the {name} is {value}", " kbit/s"},
    {"egress.utilization", "", a_share, less, "egress busy",
     "share of the server's bandwidth in use"},
    {"egress.storm_seconds", "", a_number, less, "storm s", "time in a storm of resends",
     "the {name} is {value}", " s"},
    {"broken.share", "", a_share, less, "broken", "share of runs that break",
     "{value} of runs break"},
    {"figures.", ".count", a_number, more, "{part} count",
     "number of times that {part} is printed"},
    {"figures.", "", a_number, less, "{part}", "{part}"},
    {"scores.", "", a_number, more, "{part}", "{part}"},
    {"wire.kbit_per_second", "", a_number, less, "kbit/s", "bandwidth", "the {name} is {value}",
     " kbit/s"},
    {"wire.", ".kbit_per_second", a_number, less, "kbit/s {part}", "bandwidth {part}",
     "the {name} is {value}", " kbit/s"},
    {"wire.", ".silences.longest_ms", a_time, less, "silence {part}",
     "longest silence on the way {part}"},
    {"wire.", ".silences.per_minute", a_number, less, "silences/min {part}",
     "number of silences a minute on the way {part}"},
    {"wire.", "", a_number, less, "{part}", "count of {part} on the wire"},
});

std::string lowered(std::string text) {
  for (char& each : text) each = static_cast<char>(std::tolower(static_cast<unsigned char>(each)));
  return text;
}

/// Such as "typical ping" for "ping.p50".
std::string part_in_words(std::string part) {
  static const std::map<std::string, std::string> statistics{
      {"mean", "average"},     {"p50", "typical"},        {"p90", "worst-in-10"},
      {"p99", "worst-in-100"}, {"p999", "worst-in-1000"}, {"max", "largest"},
      {"min", "least"}};
  const std::size_t last = part.rfind('.') + 1;
  if (const auto word = statistics.find(part.substr(last)); word != statistics.end())
    part = word->second + (last == 0 ? "" : " " + part.substr(0, last - 1));
  std::ranges::replace(part, '_', ' ');
  return part;
}

std::string fill_in(const Metric& metric, const char* FigureKind::* words,
                    const std::string& value = "") {
  const auto [kind, start] = kind_of_figure(metric.path);
  if (kind == nullptr) return metric.path + (value.empty() ? "" : " is " + value);
  const std::string owner = metric.path.substr(0, start);
  const std::size_t flows =
      lowered(owner).starts_with("flows.") ? 0 : lowered(owner).rfind(".flows.") + 1;
  const bool has_flow = lowered(owner).compare(flows, 6, "flows.") == 0;
  const std::string flow = has_flow ? owner.substr(flows + 6, owner.size() - flows - 7) : "";
  const std::size_t group_ends = has_flow ? flows : owner.size();
  const std::string rest = metric.path.substr(start + kind->begins.size());
  const auto fill = [&, kind = kind](const char* text, const std::string& name) {
    return fmt::format(
        fmt::runtime(text), fmt::arg("value", value), fmt::arg("name", name),
        fmt::arg("messages", has_flow ? flow + " messages" : "messages"),
        fmt::arg("of", has_flow ? " of " + flow : ""),
        fmt::arg("part", part_in_words(rest.substr(0, rest.size() - kind->ends.size()))));
  };
  const bool names_group = group_ends > 8 && words != &FigureKind::heading;
  return fill(kind->*words, fill(kind->name, "")) +
         (names_group ? " for " + owner.substr(7, group_ends - 8) : "");
}

}  // namespace

std::pair<const FigureKind*, std::size_t> kind_of_figure(const std::string& path) {
  const std::string lower = lowered(path);
  // From the right, since a name may hold anything.
  for (std::size_t start = lower.size(); start-- > 0;) {
    if (start > 0 && lower[start - 1] != '.') continue;
    const std::string_view rest = std::string_view(lower).substr(start);
    for (const FigureKind& kind : figure_kinds) {
      if (rest.starts_with(kind.begins) && rest.substr(kind.begins.size()).ends_with(kind.ends))
        return {&kind, start};
    }
  }
  return {nullptr, 0};
}

std::optional<Metric> Metric::named(const std::string& path) {
  const auto [kind, start] = kind_of_figure(path);
  if (kind == nullptr) return std::nullopt;
  const std::string owner = path.substr(0, start);
  return Metric{owner + lowered(path.substr(start)), kind->unit, kind->more_is_better, owner};
}

std::string Metric::heading() const { return fill_in(*this, &FigureKind::heading); }

std::string Metric::name() const { return fill_in(*this, &FigureKind::name); }

std::string Metric::clause(std::optional<double> value) const {
  return value ? fill_in(*this, &FigureKind::clause, in_words(value))
               : "the " + name() + " cannot be measured";
}

std::string Metric::in_words(std::optional<double> value) const {
  if (!value || unit == Unit::share) return text(value);
  const bool is_in_seconds = unit == Unit::milliseconds && *value >= 1000;
  const double shown = is_in_seconds ? *value / 1000 : *value;
  const int places = std::abs(shown) >= (unit == Unit::number ? 20 : 100) ? 0 : 1;
  std::string digits = std::abs(shown) < 1 && unit == Unit::number
                           ? fmt::format("{:.2g}", shown)
                           : fmt::format("{:.{}f}", shown, places);
  if (digits.ends_with(".0")) digits.resize(digits.size() - 2);
  if (unit == Unit::milliseconds) return digits + (is_in_seconds ? " s" : " ms");
  const FigureKind* const kind = kind_of_figure(path).first;
  return digits + (kind == nullptr ? "" : kind->unit_name);
}

}  // namespace squall::reports
