#include "squall/sim/fit/logs/ping_log.hpp"

#include <fmt/format.h>

#include <utility>

namespace squall::sim {

std::vector<PingField> fields_in(std::string_view line) {
  std::vector<PingField> fields;
  for (std::size_t at = 0; at < line.size() && fields.size() < 5; ++at) {
    if (line[at] != '=' && line[at] != '<') continue;
    std::string_view rest = line.substr(at + 1);
    take_spaces(rest);
    const auto value = !rest.empty() && is_digit(rest[0]) ? take_decimal(rest) : std::nullopt;
    if (!value) continue;
    take_spaces(rest);
    take_text(rest, "\u00A0");
    auto end = std::ranges::find_if(rest, [](char c) { return is_ascii(c) && c < '@'; });
    if (end != rest.end() && *end == '=') end = rest.begin();
    fields.push_back(
        {line.substr(0, at), line[at] == '<' ? 0 : std::min(*value, 1e15), {rest.begin(), end}});
  }
  return fields;
}

bool PingLog::next() {
  const auto whole = joined_ ? std::exchange(joined_, {}) : lines_.next();
  if (!whole) return false;
  line = *whole;
  // When files are joined, the next one's header runs on from a line that was never ended.
  if (const auto at = line.text.find("PING ", line.text.find("seq=")); at < line.text.size()) {
    joined_ = {line.text.substr(at), line.number, line.may_be_cut};
    line = {line.text.substr(0, at), line.number, true};
  }
  take_text(line.text, "^C");
  take_spaces(line.text);
  stamp = stamps_.take_prefix(line.text);
  stamp_above_ = stamp.value_or(stamp_above_);
  take_spaces(line.text);
  return true;
}

void PingLog::add(const LogEntry& entry, const LogHost& host) {
  const bool is_header = entry.kind == LogEntry::Kind::header;
  const bool is_probe = entry.kind == LogEntry::Kind::probe;
  const bool is_new = is_header || (is_probe && !others_may_answer_);
  if (!host.key().empty() && (is_new || hosts_.has(host))) {
    const std::size_t last = std::exchange(host_, hosts_.add(host));
    if (host_ != last && is_probe) are_hosts_mixed_ = true;
    others_may_answer_ = is_header;
  }
  require_room_for(entries.size());
  entries.emplace_back(entry).host = host_;
  if (!is_probe) return;
  if (!entry.probe.is_lost()) {
    hosts_.answered.insert(host_);
  } else if (host.key().empty()) {
    entries.back().unowned_line = line.number;
  }
}

void PingLog::add_reply(std::int64_t number, Duration round_trip, const LogHost& host,
                        double bytes) {
  Time sent = std::exchange(stamp_above_, unstamped);
  // A stamp in whole seconds is too coarse to mend.
  if (stamp && *stamp % 1s != 0s) sent -= round_trip;
  add({.kind = LogEntry::Kind::probe,
       .number = number,
       .probe = {sent, round_trip},
       .is_fragmented = bytes > 1480},
      host);
}

void PingLog::add_loss(std::int64_t number, const LogHost& host) {
  if (line.may_be_cut)
    log.remarks.emplace_back("A line that is cut short is left out.");
  else
    add({LogEntry::Kind::probe, number}, host);
}

void PingLog::add_summary(double sent, double received, double milliseconds, const LogHost& host) {
  const auto count = [](double value) {
    return static_cast<std::int64_t>(std::clamp(value, 0.0, 1e15));
  };
  add({LogEntry::Kind::summary,
       count(sent),
       {unstamped, duration_of(milliseconds, 1ms).value_or(0s)},
       count(received)},
      host);
}

ProbeLog PingLog::finish(const LogOptions& options, std::int64_t first_number, Pacing pacing) {
  const std::vector<bool> chosen = hosts_.choose(options, log);
  std::erase_if(entries, [&](const LogEntry& entry) {
    // Where hosts take turns, only a gap in its numbers tells whose probe was lost.
    const bool is_doubtful = are_hosts_mixed_ && entry.unowned_line > 0;
    if (is_doubtful && entry.number == unnumbered)
      throw BadInput(fmt::format(
          "line {}: does not say which host did not answer; log each host to a file of its own",
          entry.unowned_line));
    return is_doubtful || !chosen[entry.host];
  });
  double nanoseconds = 0;
  double steps = 0;
  std::int64_t number = first_number;
  for (LogEntry& entry : entries) {
    if (entry.kind != LogEntry::Kind::probe) number = first_number;
    if (entry.number == unnumbered) entry.number = number++;
    if (entry.kind != LogEntry::Kind::summary || entry.number < 2 || entry.probe.round_trip == 0s)
      continue;
    nanoseconds += static_cast<double>(entry.probe.round_trip.count());
    steps += static_cast<double>(entry.number - 1);
  }
  if (const auto step = duration_of(nanoseconds / std::max(steps, 1.0), 1ns); step > 0s)
    pacing.summarised = step;
  if (std::ranges::any_of(entries, &LogEntry::is_fragmented)) {
    log.remarks.emplace_back(
        "The probes are so large that each crossed in fragments. A game's datagrams would be "
        "lost less often, and be faster. Ping with the default size.");
  }
  gather_numbered_probes(log, entries, first_number);
  if (log.runs.empty() &&
      std::ranges::any_of(entries, [](const LogEntry& entry) { return entry.received > 0; }))
    throw BadInput(
        "has only a summary; list each reply, as ping does without -q or -f, and fping with -C");
  settle_send_times(log, options, pacing);
  return std::move(log);
}

}  // namespace squall::sim
