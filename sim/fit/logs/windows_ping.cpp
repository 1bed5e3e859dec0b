// Windows translates every word, and numbers nothing. Its lines are told apart by their shapes.
#include <utility>

#include "squall/sim/fit/logs/ping_log.hpp"

namespace squall::sim {
namespace {

std::optional<Duration> windows_round_trip(const std::vector<PingField>& fields) {
  const std::size_t count = fields.size();
  const bool is_ipv4 = count >= 2 && fields.back().before.ends_with("TTL");
  if (count == 0 || count > (is_ipv4 ? 3 : 2)) return std::nullopt;
  const PingField& time = fields[is_ipv4 ? count - 2 : count - 1];
  // Without a TTL, it is an IPv6 reply or a line that was cut after the time.
  const std::string_view address = is_ipv4 ? "" : host_in(fields[0].before).address;
  const bool is_milliseconds = !time.unit.empty() && (!is_ascii(time.unit[0]) || time.unit == "m" ||
                                                      time_unit_named(time.unit) == 1ms);
  const bool is_reply = is_milliseconds && (is_ipv4 || has_text(address, count == 1 ? ":" : "."));
  return is_reply ? round_trip_of(time.value, 1ms) : std::nullopt;
}

/// The full stop of Chinese and Japanese is two or three bytes, of which the last may be ASCII.
bool ends_as_sentence(std::string_view text) {
  return text.size() > 2 && !has_text(text, ":\\") &&
         (text.ends_with('.') || !is_ascii(text.back()) || !is_ascii(text[text.size() - 2]));
}

/// `failures` are the sentences that stand for a lost probe. One is learnt by coming among replies.
std::optional<Probe> windows_failure(const LogLine& line, bool is_probing,
                                     std::set<std::string_view>& failures) {
  // An error from a router names it, and comes at once. So does a local one.
  const bool was_refused =
      has_digit(line.text) || line.text.starts_with("PING") || line.text == "General failure.";
  // Cut after "Reply from 192.0.2.", a reply has the shape of a failure.
  if (is_probing && (!line.may_be_cut || (!was_refused && line.text.ends_with('.'))))
    failures.insert(line.text);
  return failures.contains(line.text) ? std::optional(Probe{unstamped, never, was_refused})
                                      : std::nullopt;
}

void add_windows_probe(PingLog& ping, std::optional<Duration> round_trip,
                       std::optional<Probe> failure, const std::vector<PingField>& fields) {
  // Ctrl-Break prints the statistics in the middle of a run.
  if ((round_trip || failure) && !ping.entries.empty() &&
      ping.entries.back().kind == LogEntry::Kind::summary)
    ping.entries.pop_back();
  if (round_trip)
    ping.add_reply(PingLog::unnumbered, *round_trip, host_in(ping.line.text),
                   fields.size() == 3 ? fields[0].value : 0);
  if (failure) ping.add({LogEntry::Kind::probe, PingLog::unnumbered, *failure});
}

PingLog read_windows_lines(std::string_view whole, std::set<std::string_view>& failures) {
  PingLog ping(whole, "windows");
  std::optional<LogHost> title;  // It heads either the statistics or a run.
  bool is_probing = false;
  double errors = 0;
  while (ping.next()) {
    const std::string_view text = ping.line.text;
    const auto fields = fields_in(text);
    const auto round_trip = windows_round_trip(fields);
    if (fields.empty() && (text.ends_with(':') || text.ends_with("："))) {
      if (has_digit(text)) title = host_in(text);
    } else if (!round_trip && fields.size() >= 2 && has_text(fields[0].before, ":") &&
               !has_digit(fields[0].before)) {
      // It counts an error from a router as received.
      ping.add_summary(fields[0].value, std::max(fields[1].value - errors, 0.0), 0,
                       std::exchange(title, {}).value_or(LogHost{}));
      is_probing = false;
    } else if (round_trip || (fields.empty() && ends_as_sentence(text))) {
      is_probing = is_probing || title || round_trip;
      if (title) ping.add({LogEntry::Kind::header}, *title);
      if (std::exchange(title, {})) errors = 0;
      const auto failure =
          round_trip ? std::nullopt : windows_failure(ping.line, is_probing, failures);
      errors += static_cast<double>(failure && has_digit(text));
      add_windows_probe(ping, round_trip, failure, fields);
    }
  }
  return ping;
}

ProbeLog read_windows_ping(std::string_view text, const LogOptions& options) {
  std::set<std::string_view> failures{"Request timed out."};
  read_windows_lines(text, failures);
  ProbeLog log = read_windows_lines(text, failures).finish(options, 0);
  if (!log.source.flags.contains("--interval")) return log;
  // Windows has one probe out at a time. It waits 4 s for a reply, and then its usual second.
  bool has_waited = false;
  for (std::vector<Probe>& run : log.runs) {
    Duration delay{};
    for (Probe& probe : run) {
      probe.sent += delay;
      if (probe.was_refused) continue;
      has_waited = has_waited || probe.is_lost();
      delay += std::max(
          0ns, (probe.is_lost() ? 5s : std::min<Duration>(probe.round_trip, 1min)) - log.interval);
    }
  }
  if (has_waited)
    log.remarks.emplace_back(
        "Windows sends nothing while it waits, so each timeout is taken to last 5 s, as it does "
        "without -w.");
  return log;
}

bool is_windows_ping(std::string_view line) {
  return windows_round_trip(fields_in(line)) || line.starts_with("Packets: Sent = ") ||
         (line.starts_with("Pinging ") && line.ends_with(" of data:"));
}

}  // namespace

const LogFormat windows_ping_format{"a Windows ping log", has_line<is_windows_ping>,
                                    read_windows_ping};

}  // namespace squall::sim
