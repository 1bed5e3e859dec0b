// The pings that number their probes: those of iputils, BSD and BusyBox.
#include <utility>

#include "squall/sim/base/units.hpp"
#include "squall/sim/fit/logs/ping_log.hpp"

namespace squall::sim {
namespace {

constexpr std::string_view bsd_timeout = "Request timeout for icmp_seq ";

bool has_hop_limit(const std::vector<PingField>& fields) {
  return fields.size() > 1 &&
         (fields[1].before.ends_with("ttl") || fields[1].before.ends_with("hlim") ||
          fields[1].before.ends_with("TTL"));
}

/// Whether the first field is the probe's number. A translation may rename it.
bool is_numbered(const std::vector<PingField>& fields) {
  return !fields.empty() &&
         (fields[0].before.ends_with("seq") || fields[0].before.ends_with("icmp_req") ||
          (fields.size() == 3 && has_hop_limit(fields) && !fields[2].unit.empty()));
}

bool is_unix_header(std::string_view line) {
  return line.starts_with("PING6(") || (line.starts_with("PING ") && has_text(line, "(") &&
                                        has_digit(line) && !line.ends_with(':'));
}

bool is_send_error(std::string_view line) {
  return line.starts_with("connect: ") ||
         (line.starts_with("ping") && (has_text(line, ": send") || has_text(line, ": connect: ") ||
                                       has_text(line, ": local error")));
}

class UnixPingReader {
 public:
  explicit UnixPingReader(std::string_view text) : ping_(text, "iputils") {}

  ProbeLog read(const LogOptions& options) {
    while (ping_.next())
      if (!ping_.line.text.empty()) take(ping_.line.text);
    if (untimed_ > 0 && !is_timed_)
      throw BadInput("has replies without times; ping needs -s 16 or more to time them");
    if (untimed_ > 0)
      ping_.log.remarks.push_back("Counted as lost: " + count_of(untimed_, "damaged line") +
                                  " with no time.");
    const auto& entries = ping_.entries;
    if (is_bsd_ ||
        (!entries.empty() && entries[0].kind == LogEntry::Kind::probe && entries[0].number == 0))
      ping_.log.format = "macos";
    if (is_busybox_) ping_.log.format = "busybox";
    return ping_.finish(options, ping_.log.format == "iputils" ? 1 : 0, {.is_steady = true});
  }

 private:
  void take(std::string_view text) {
    const std::string_view title = std::exchange(title_, text.ends_with(" ---") ? text : "");
    const auto fields = fields_in(text);
    if (text.starts_with("PING6(") || text.starts_with("round-trip ") ||
        text.starts_with(bsd_timeout) || (is_unix_header(text) && has_text(text, "): ")))
      is_bsd_ = true;
    if (text.starts_with("PING6(")) {
      ping_.add({LogEntry::Kind::header}, host_in(text.substr(text.rfind(' ') + 1)));
    } else if (is_unix_header(text)) {
      ping_.add({LogEntry::Kind::header},
                {text.substr(5, text.find_first_of(" (", 5) - 5), host_in(text).address});
    } else if (fields.empty() && has_text(text, "%") &&
               (!title.empty() || has_text(text, " packets transmitted"))) {
      take_summary(text, words_in(title));
    } else if (is_numbered(fields)) {
      take_numbered(text, fields);
    } else if (take_text(text, bsd_timeout)) {
      if (const auto number = take_count(text)) ping_.add_loss(*number);
    } else if (is_send_error(text)) {
      ping_.add({LogEntry::Kind::unsent});
    } else if (has_text(text, "/mdev = ") && !has_text(text, ", ")) {
      doubt_total_time();
    }
  }

  void take_numbered(std::string_view text, const std::vector<PingField>& fields) {
    if (fields[0].before.ends_with(" seq")) is_busybox_ = true;
    const auto number = static_cast<std::int64_t>(fields[0].value);
    // A time with no unit after it was cut short.
    const std::string_view word =
        fields.size() > (has_hop_limit(fields) ? 2 : 1) ? fields.back().unit : "";
    const auto unit = word.empty() || is_ascii(word[0]) ? time_unit_named(word) : 1ms;
    const auto round_trip = unit ? round_trip_of(fields.back().value, *unit) : std::nullopt;
    if (!round_trip || has_text(text, "BAD CHECKSUM")) {
      if ((round_trip || has_hop_limit(fields)) && !ping_.line.may_be_cut) ++untimed_;
      ping_.add_loss(number);
    } else if (text.ends_with("!)") && has_text(text, "DUP")) {
      ping_.add({LogEntry::Kind::duplicate}, host_in(fields[0].before));
    } else {
      is_timed_ = true;
      longest_ = std::max(longest_, *round_trip);
      ping_.add_reply(number, *round_trip, host_in(fields[0].before),
                      take_decimal(text).value_or(0));
    }
  }

  /// As in "5 packets transmitted, 4 received, 20% packet loss, time 4005ms", in any language.
  void take_summary(std::string_view line, const std::vector<std::string_view>& title) {
    std::string_view end = line.substr(line.find('%'));
    const double sent = take_next_count(line);
    const double received = take_next_count(line);
    end.remove_prefix(std::min(end.size(), end.rfind(' ', end.find_last_of(decimal_digits))));
    const double milliseconds = take_next_count(end);
    const bool is_timed = !end.empty() && !has_text(end, " out of wait");
    ping_.add_summary(sent, received, is_timed ? milliseconds : 0,
                      {title.size() > 1 ? title[1] : ""});
  }

  /// Some releases of iputils print a total time that is far too short. Replies would then have
  /// been outstanding together, and the last line would say "pipe".
  void doubt_total_time() {
    const auto longest = std::exchange(longest_, 0s) / 1ms;
    if (ping_.entries.empty() || ping_.entries.back().kind != LogEntry::Kind::summary) return;
    Duration& total = ping_.entries.back().probe.round_trip;
    const auto steps = std::min<std::int64_t>(ping_.entries.back().number - 1, max_log_probes);
    if (total / 1ms * 10 < steps * longest && total / 1ms < 1000 + steps) total = 0s;
  }

  PingLog ping_;
  std::string_view title_;  ///< The last line, if a summary is to follow it.
  Duration longest_{};
  std::size_t untimed_ = 0;
  bool is_timed_ = false;
  bool is_bsd_ = false;
  bool is_busybox_ = false;
};

bool is_unix_ping(std::string_view line) {
  const auto fields = fields_in(line);
  return is_unix_header(line) || line.starts_with(bsd_timeout) ||
         (is_numbered(fields) &&
          (has_text(line, " icmp_") || (fields.size() == 3 && has_hop_limit(fields))));
}

}  // namespace

const LogFormat unix_ping_format{"a ping log", has_line<is_unix_ping>,
                                 [](std::string_view text, const LogOptions& options) {
                                   return UnixPingReader(text).read(options);
                                 }};

}  // namespace squall::sim
