#include <algorithm>

#include "squall/sim/logs/log_formats.hpp"
#include "squall/sim/logs/log_text.hpp"
#include "squall/sim/logs/numbered_probes.hpp"
#include "squall/sim/logs/stamps.hpp"
#include "squall/sim/logs/targets.hpp"

namespace squall::sim {
namespace {

struct FpingLine {
  std::string_view target;
  std::optional<LogEntry> entry;
  std::vector<Duration> vector;  ///< What -C prints at the end: every round trip.
};

/// As in "[3], 64 bytes, 12.8 ms (12.8 avg, 0% loss)" or "[3], timed out (...)".
std::optional<LogEntry> fping_probe(std::string_view text, std::optional<Time> stamp) {
  const auto kind =
      take_text(text, "duplicate for ") ? LogEntry::Kind::duplicate : LogEntry::Kind::probe;
  if (!take_text(text, "[")) return std::nullopt;
  const auto number = take_count(text);
  if (!number || !take_text(text, "], ")) return std::nullopt;
  if (text.starts_with("timed out")) return LogEntry{kind, *number};
  if (!take_count(text) || !take_text(text, " bytes, ")) return std::nullopt;
  const auto round_trip = round_trip_of(take_decimal(text).value_or(-1), 1ms);
  if (!round_trip || !text.starts_with(" ms")) return std::nullopt;
  return LogEntry{kind, *number, {sent_before(stamp, *round_trip), *round_trip}};
}

std::optional<LogEntry> fping_summary(std::string_view text) {
  if (!take_text(text, "xmt/rcv/%")) return std::nullopt;
  const auto sent = take_next_count(text);
  const auto received = take_next_count(text);
  if (!sent || !received || text.empty()) return std::nullopt;
  return LogEntry{.kind = LogEntry::Kind::summary, .number = *sent, .received = *received};
}

std::vector<Duration> fping_vector(std::string_view text) {
  std::vector<Duration> round_trips;
  while (!text.empty()) {
    const auto round_trip =
        take_text(text, "-") ? never : round_trip_of(take_decimal(text).value_or(-1), 1ms);
    if (!round_trip || (!text.empty() && !take_text(text, " "))) return {};
    require_room_for(round_trips.size());
    round_trips.push_back(*round_trip);
  }
  return round_trips;
}

/// Calls `visit` with each line that is about a target.
void each_fping_line(std::string_view text, auto visit) {
  StampReader stamps;
  LogLines lines(text);
  bool is_interim = false;  // -Q prints a time, and then the counts since the last.
  while (const auto line = lines.next()) {
    std::string_view rest = line->text;
    const auto stamp = stamps.take_prefix(rest);
    if (rest.empty()) is_interim = line->text.size() == std::string_view("[00:00:00]").size();
    const std::size_t colon = rest.find(" : ");
    if (colon == std::string_view::npos) continue;
    FpingLine parsed{rest.substr(0, rest.find_last_not_of(' ', colon) + 1), {}, {}};
    rest.remove_prefix(colon + 3);
    parsed.entry = fping_probe(rest, stamp);
    if (parsed.entry)
      is_interim = false;
    else if (!is_interim)
      parsed.entry = fping_summary(rest);
    if (!parsed.entry) parsed.vector = fping_vector(rest);
    // fping ends its lines, and gives three digits or more.
    if (line->may_be_cut && !parsed.vector.empty() && parsed.vector.back() != never &&
        std::ranges::count_if(rest.substr(rest.rfind(' ') + 1), is_digit) < 3)
      parsed.vector.pop_back();
    if (parsed.entry || !parsed.vector.empty()) visit(parsed);
  }
}

std::size_t replies_in(const FpingLine& line) {
  if (line.entry)
    return line.entry->kind == LogEntry::Kind::probe && !line.entry->probe.is_lost() ? 1 : 0;
  return static_cast<std::size_t>(
      std::ranges::count_if(line.vector, [](Duration d) { return d != never; }));
}

/// After the probes' own lines, the vector is only their summary.
void add_fping_vector(std::vector<LogEntry>& entries, const FpingLine& line) {
  if (entries.empty() || entries.back().kind == LogEntry::Kind::summary) {
    std::int64_t number = 0;
    for (const Duration round_trip : line.vector)
      entries.push_back({LogEntry::Kind::probe, number++, {unstamped, round_trip}});
  }
  entries.push_back({.kind = LogEntry::Kind::summary,
                     .number = std::ssize(line.vector),
                     .received = static_cast<std::int64_t>(replies_in(line))});
}

}  // namespace

bool is_fping(std::string_view start) {
  bool found = false;
  each_fping_line(start, [&](const FpingLine& line) {
    found = found || line.entry || (line.vector.size() > 2 && !has_text(line.target, " "));
  });
  return found || has_text(start, " : xmt/rcv/%");
}

ProbeLog read_fping(std::string_view text, const LogOptions& options) {
  ProbeLog log{.format = "fping", .runs = {}};
  Targets targets;
  each_fping_line(text,
                  [&](const FpingLine& line) { targets.count(line.target, replies_in(line)); });
  const std::string target = targets.choose(options.target, log);
  std::vector<LogEntry> entries;
  each_fping_line(text, [&](const FpingLine& line) {
    if (line.target != target) return;
    require_room_for(entries.size());
    if (line.entry)
      entries.push_back(*line.entry);
    else
      add_fping_vector(entries, line);
  });
  gather_numbered_probes(log, entries, 0);
  if (log.runs.empty())
    throw BadInput("has only fping's summary; run fping without -q, or with -C");
  settle_send_times(log, {.given = options.interval, .is_steady = true});
  return log;
}

}  // namespace squall::sim
