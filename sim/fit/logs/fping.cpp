#include "squall/sim/fit/logs/ping_log.hpp"

namespace squall::sim {
namespace {

/// What follows "host : ", such as "[3], 64 bytes, 12.8 ms (12.8 avg, 0% loss)".
std::string_view fping_news(std::string_view line) {
  const std::size_t colon = line.find(" : ");
  return colon < line.size() ? line.substr(colon + 3) : "";
}

/// What -C prints at the end: every round trip, to three digits or more.
std::vector<Duration> fping_vector(std::string_view news) {
  std::vector<Duration> round_trips;
  for (; !news.empty(); take_spaces(news)) {
    const auto digits = std::ranges::count_if(news.substr(0, news.find(' ')), is_digit);
    const auto round_trip =
        take_text(news, "-") ? never : round_trip_of(take_decimal(news).value_or(-1), 1ms);
    if (round_trip != never && digits < 3 && news.empty()) break;  // It was cut.
    if (!round_trip || (round_trip != never && digits < 3) || (!news.empty() && news[0] != ' '))
      return {};
    require_room_for(round_trips.size());
    round_trips.push_back(*round_trip);
  }
  return round_trips;
}

ProbeLog read_fping(std::string_view text, const LogOptions& options) {
  PingLog ping(text, "fping");
  bool is_interim = false;  // -Q prints a time, and then the counts since the last.
  std::set<std::string_view>
      listed;  // After the probes' own lines, a vector is only their summary.
  while (ping.next()) {
    std::string_view news = fping_news(ping.line.text);
    const LogHost host{ping.line.text.substr(0, ping.line.text.find(' '))};
    const auto round_trip = round_trip_of(number_after(news, " bytes, ").value_or(-1), 1ms);
    if (ping.line.text.empty()) {
      is_interim = ping.stamp && *ping.stamp < 1'000'000'000s;
    } else if (take_text(news, "duplicate for [")) {
      ping.add({LogEntry::Kind::duplicate}, host);
    } else if (const auto number = take_text(news, "[") ? take_count(news) : std::nullopt) {
      is_interim = false;
      listed.insert(host.name);
      if (round_trip && has_text(news, " ms")) ping.add_reply(*number, *round_trip, host);
      if (news.starts_with("], timed out")) ping.add({LogEntry::Kind::probe, *number}, host);
    } else if (take_text(news, "xmt/rcv/%")) {
      const double sent = take_next_count(news);
      const double received = take_next_count(news);
      if (news.empty() || (is_interim && !ping.entries.empty())) continue;
      // Before version 5, a host that never answers has no other line.
      if (listed.erase(host.name) == 0 && received == 0 && sent > 0)
        ping.add({LogEntry::Kind::probe, 0}, host);
      ping.add_summary(sent, received, 0, host);
    } else if (const auto vector = fping_vector(news); !vector.empty()) {
      if (listed.erase(host.name) == 0)
        for (const Duration each : vector)
          ping.add({LogEntry::Kind::probe, PingLog::unnumbered, {unstamped, each}}, host);
      ping.add({LogEntry::Kind::summary, std::ssize(vector), {unstamped, 0s}}, host);
    }
  }
  ProbeLog log = ping.finish(options, 0, {.is_steady = true});
  log.timeout = std::min<Duration>(log.interval, 2s);  // Unless it had -t.
  return log;
}

bool is_fping(std::string_view line) {
  const std::string_view news = fping_news(line);
  return (news.starts_with('[') &&
          (has_text(news, " bytes, ") || has_text(news, "], timed out"))) ||
         news.starts_with("xmt/rcv/%") ||
         (fping_vector(news).size() > 2 && words_in(line).at(1) == ":");
}

}  // namespace

const LogFormat fping_format{"an fping log", has_line<is_fping>, read_fping};

}  // namespace squall::sim
