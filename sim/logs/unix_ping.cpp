#include <fmt/format.h>

#include <set>
#include <utility>

#include "squall/sim/keys/units.hpp"
#include "squall/sim/logs/log_formats.hpp"
#include "squall/sim/logs/numbered_probes.hpp"
#include "squall/sim/logs/ping_fields.hpp"
#include "squall/sim/logs/stamps.hpp"

namespace squall::sim {
namespace {

constexpr std::string_view bsd_timeout = "Request timeout for icmp_seq ";

/// A translation may rename the field. It still comes before the hop limit, and the time after.
std::optional<std::size_t> place_of_number(const PingFields& fields) {
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (fields[i].before.ends_with("seq") || fields[i].before.ends_with("icmp_req")) return i;
  }
  if (fields.size() == 3 && fields[1].is_hop_limit() && !fields[2].unit.empty()) return 0;
  return std::nullopt;
}

/// A number with no unit after it was cut short.
std::optional<Duration> round_trip_in(const PingField& field) {
  if (field.unit.empty() || field.is_hop_limit()) return std::nullopt;
  const auto unit = is_ascii(field.unit[0]) ? time_unit_named(field.unit) : 1ms;
  return unit ? round_trip_of(field.is_below ? 0 : field.value, *unit) : std::nullopt;
}

bool is_unix_header(std::string_view line) {
  return line.starts_with("PING6(") ||
         (line.starts_with("PING ") && has_text(line, "(") && !line.ends_with(':'));
}

class UnixPingReader {
 public:
  void take(const LogLine& line) {
    std::string_view text = line.text;
    take_text(text, "^C");
    const auto stamp = stamps_.take_prefix(text);
    if (text.empty()) return;
    const bool follows_title = std::exchange(after_title_, text.ends_with(" ---"));
    const PingFields fields(text);
    if (is_unix_header(text)) {
      take_header(text);
    } else if (fields.size() == 0 && (follows_title || has_text(text, " packets transmitted"))) {
      take_summary(text);
    } else if (const auto place = place_of_number(fields)) {
      take_numbered(text, fields, *place, stamp, line.may_be_cut);
    } else if (take_text(text, bsd_timeout)) {
      is_bsd_ = true;
      if (const auto number = take_count(text); number && !line.may_be_cut)
        add({LogEntry::Kind::probe, *number});
    } else if (is_send_error(text)) {
      add({LogEntry::Kind::unsent});
    } else if (has_text(text, "/mdev = ")) {
      doubt_total_time(text);
    } else if (text.starts_with("round-trip ")) {
      is_bsd_ = true;
    }
  }

  ProbeLog finish(const LogOptions& options) {
    ProbeLog log{.format = dialect(), .runs = {}};
    if (untimed_ > 0 && replies_ == 0)
      throw BadInput("has replies without times; ping needs -s 16 or more to time them");
    if (replies_ == 0 && summaries_count_replies_)
      throw BadInput("has only ping's summary; run ping without -q or -f, to list each reply");
    gather_numbered_probes(log, entries_, log.format == "iputils" ? 1 : 0);
    if (untimed_ > 0)
      log.remarks.push_back(
          fmt::format("Counted as lost: {} with no time.", count_of(untimed_, "damaged line")));
    if (is_cut_) log.remarks.emplace_back("A line that is cut short is left out.");
    if (hosts_.size() > 1)
      log.remarks.push_back(
          fmt::format("The log pings {} hosts, which are fitted as one.", hosts_.size()));
    remark_on_probe_size(log, static_cast<double>(reply_bytes_));
    settle_send_times(log, {summarised_interval(), options.interval, true});
    return log;
  }

 private:
  static bool is_send_error(std::string_view line) {
    return line.starts_with("connect: ") ||
           (line.starts_with("ping") &&
            (has_text(line, ": send") || has_text(line, ": connect: ") ||
             has_text(line, ": local error")));
  }

  [[nodiscard]] std::string dialect() const {
    if (is_busybox_) return "busybox";
    const bool counts_from_0 =
        !entries_.empty() && entries_[0].kind == LogEntry::Kind::probe && entries_[0].number == 0;
    return is_bsd_ || counts_from_0 ? "macos" : "iputils";
  }

  void add(const LogEntry& entry) {
    require_room_for(entries_.size());
    entries_.push_back(entry);
  }

  void take_header(std::string_view line) {
    if (line.starts_with("PING6(") || has_text(line, "): ")) is_bsd_ = true;
    const std::string_view host = line.substr(line.starts_with("PING6(") ? line.rfind(' ') + 1 : 5);
    hosts_.insert(host.substr(0, host.find_first_of(" (")));
    add({LogEntry::Kind::header});
  }

  void take_numbered(std::string_view line, const PingFields& fields, std::size_t place,
                     std::optional<Time> stamp, bool may_be_cut) {
    if (fields[place].before.ends_with(" seq")) is_busybox_ = true;
    LogEntry entry{LogEntry::Kind::probe,
                   static_cast<std::int64_t>(std::min(fields[place].value, 1e15))};
    const bool is_reply = place + 1 < fields.size() && (fields[place + 1].is_hop_limit() ||
                                                        !fields[fields.size() - 1].unit.empty());
    const auto round_trip = is_reply ? round_trip_in(fields[fields.size() - 1]) : std::nullopt;
    if (!round_trip && may_be_cut) {
      is_cut_ = true;
      return;
    }
    if (round_trip && !has_text(line, "BAD CHECKSUM")) {
      ++replies_;
      if (std::string_view start = line; replies_ == 1)
        reply_bytes_ = take_count(start).value_or(0);
      longest_in_run_ = std::max(longest_in_run_, *round_trip);
      entry.probe = {sent_before(stamp, *round_trip), *round_trip};
      if (line.ends_with("!)") && has_text(line, "DUP")) entry.kind = LogEntry::Kind::duplicate;
    } else if (is_reply) {
      ++untimed_;
    }
    add(entry);
  }

  /// As in "5 packets transmitted, 4 received, 20% packet loss, time 4005ms", in any language.
  void take_summary(std::string_view line) {
    const std::size_t share = line.find('%');
    if (share == std::string_view::npos) return;
    std::string_view end = line.substr(share);
    const auto sent = take_next_count(line);
    const auto received = take_next_count(line);
    if (!sent || !received) return;
    add({.kind = LogEntry::Kind::summary, .number = *sent, .received = *received});
    if (*received > 0) summaries_count_replies_ = true;
    end.remove_prefix(std::min(end.size(), end.rfind(' ', end.find_last_of(decimal_digits))));
    const auto milliseconds = take_next_count(end);
    const bool is_timed =
        milliseconds && !end.empty() && !has_text(end, " out of wait") && *sent > 1;
    totals_.push_back({is_timed ? static_cast<double>(*milliseconds) : 0,
                       is_timed ? static_cast<double>(*sent - 1) : 0,
                       std::exchange(longest_in_run_, 0s)});
  }

  /// Some releases of iputils print a total time that is far too short. Replies would then have
  /// been outstanding together, and the last line would say "pipe".
  void doubt_total_time(std::string_view last_line) {
    if (totals_.empty() || has_text(last_line, ", ")) return;
    const Total& total = totals_.back();
    if (total.milliseconds * 10 < total.steps * static_cast<double>(total.longest / 1ms) &&
        total.milliseconds < 1000 + total.steps)
      totals_.pop_back();
  }

  [[nodiscard]] std::optional<Duration> summarised_interval() const {
    Total sum;
    for (const Total& total : totals_) {
      sum.milliseconds += total.milliseconds;
      sum.steps += total.steps;
    }
    const auto interval =
        sum.steps > 0 ? duration_of(sum.milliseconds / sum.steps, 1ms) : std::nullopt;
    return interval > 0s ? interval : std::nullopt;
  }

  struct Total {
    double milliseconds = 0;
    double steps = 0;
    Duration longest{};
  };

  StampReader stamps_;
  std::vector<LogEntry> entries_;
  std::vector<Total> totals_;
  std::set<std::string_view> hosts_;
  Duration longest_in_run_{};
  std::size_t replies_ = 0;
  std::int64_t reply_bytes_ = 0;
  std::size_t untimed_ = 0;
  bool after_title_ = false;
  bool summaries_count_replies_ = false;
  bool is_bsd_ = false;
  bool is_busybox_ = false;
  bool is_cut_ = false;
};

}  // namespace

bool is_unix_ping(std::string_view start) {
  StampReader stamps;
  return any_line(start, [&](std::string_view line) {
    stamps.take_prefix(line);
    if (is_unix_header(line) || line.starts_with(bsd_timeout)) return true;
    const PingFields fields(line);
    const auto place = place_of_number(fields);
    return place && (has_text(line, " icmp_") ||
                     (*place + 1 < fields.size() && fields[*place + 1].is_hop_limit()));
  });
}

ProbeLog read_unix_ping(std::string_view text, const LogOptions& options) {
  UnixPingReader reader;
  LogLines lines(text);
  while (auto line = lines.next()) {
    // When files are joined, the next one's header runs on from a line that was never ended.
    const std::size_t header = line->text.find("PING", line->text.find("seq="));
    if (header != std::string_view::npos && is_unix_header(line->text.substr(header))) {
      reader.take({line->text.substr(0, header), line->number, true});
      line->text.remove_prefix(header);
    }
    reader.take(*line);
  }
  return reader.finish(options);
}

}  // namespace squall::sim
