// Windows translates every word, and numbers nothing. Its lines are told apart by their shapes.
#include <algorithm>
#include <set>
#include <utility>

#include "squall/sim/logs/log_formats.hpp"
#include "squall/sim/logs/ping_fields.hpp"
#include "squall/sim/logs/send_times.hpp"
#include "squall/sim/logs/stamps.hpp"

namespace squall::sim {
namespace {

/// It waits four seconds for a reply, and then its usual second.
constexpr Duration windows_timeout = 5s;

struct WindowsLine {
  enum class Shape : std::uint8_t { reply, title, counts, sentence, other };

  Shape shape;
  std::string_view text;
  Probe probe{unstamped};
  double sent = 0;
  double received = 0;
  double bytes = 0;  ///< Of a reply, if it says.
};

std::optional<Duration> windows_round_trip(const PingFields& fields) {
  const std::size_t count = fields.size();
  const bool is_ipv4 = count >= 2 && fields[count - 1].before.ends_with("TTL");
  if (count == 0 || (count > 2 && !is_ipv4)) return std::nullopt;
  const PingField& time = fields[is_ipv4 ? count - 2 : count - 1];
  // Without a TTL, it is an IPv6 reply or a line that was cut after the time.
  const bool has_address = std::ranges::count(time.before, ':') >= (count == 1 ? 3 : 1);
  const bool is_milliseconds = !time.unit.empty() && (!is_ascii(time.unit[0]) || time.unit == "m" ||
                                                      time_unit_named(time.unit) == 1ms);
  if (!is_milliseconds || !(is_ipv4 || (has_address && has_digit(fields[0].before))))
    return std::nullopt;
  return round_trip_of(time.is_below ? 0 : time.value, 1ms);
}

/// The full stop of Chinese and Japanese is two or three bytes, of which the last may be ASCII.
bool ends_as_sentence(std::string_view text) {
  return text.size() > 2 && !has_text(text, ":\\") &&
         (text.ends_with('.') || !is_ascii(text.back()) || !is_ascii(text[text.size() - 2]));
}

WindowsLine shape_of_line(std::string_view text, StampReader& stamps) {
  using enum WindowsLine::Shape;
  const auto stamp = stamps.take_prefix(text);
  take_spaces(text);
  const PingFields fields(text);
  if (const auto round_trip = windows_round_trip(fields))
    return {.shape = reply,
            .text = text,
            .probe = {sent_before(stamp, *round_trip), *round_trip},
            .bytes = fields.size() == 3 ? fields[0].value : 0};
  if (fields.size() >= 2 && has_text(fields[0].before, ":") && !has_digit(fields[0].before))
    return {.shape = counts, .text = text, .sent = fields[0].value, .received = fields[1].value};
  if (fields.size() > 0) return {other, text};
  if (text.ends_with(':') || text.ends_with("：")) return {has_digit(text) ? title : other, text};
  return {ends_as_sentence(text) ? sentence : other, text};
}

/// An error from a router names it, and comes at once. So does a local one.
bool is_timeout(std::string_view sentence) {
  return !has_digit(sentence) && !sentence.starts_with("PING") && sentence != "General failure.";
}

class WindowsPingReader {
 public:
  explicit WindowsPingReader(std::string_view text) : text_(text) {}

  ProbeLog read(const LogOptions& options) {
    // A failure outside a header and its statistics is known by having been seen inside.
    read_lines();
    if (skipped_sentences_) read_lines();
    ProbeLog log{.format = "windows", .runs = {}};
    for (const Run& run : runs_) log.runs.push_back(run.probes);
    settle_send_times(log, {.given = options.interval});
    if (!is_stamped_) wait_out_timeouts(log);
    remark_on_probe_size(log, reply_bytes_);
    if (is_cut_) log.remarks.emplace_back("The last line is cut short, and is left out.");
    return log;
  }

 private:
  struct Run {
    std::vector<Probe> probes;
    std::vector<bool> timed_out;
    std::size_t answered = 0;
  };

  void read_lines() {
    runs_.assign(1, {});
    total_ = 0;
    is_probing_ = after_title_ = false;
    StampReader stamps;
    LogLines lines(text_);
    while (const auto line = lines.next()) {
      const WindowsLine shaped = shape_of_line(line->text, stamps);
      if (shaped.text.empty()) continue;
      // Cut after "Reply from 192.0.2.", a reply has the shape of a failure.
      const bool is_doubtful = line->may_be_cut && is_probing_ &&
                               shaped.shape != WindowsLine::Shape::reply &&
                               !failures_.contains(shaped.text) &&
                               (shaped.shape != WindowsLine::Shape::sentence ||
                                !is_timeout(shaped.text) || !shaped.text.ends_with('.'));
      if (is_doubtful && !after_title_)
        is_cut_ = true;
      else
        take(shaped);
    }
  }

  void take(const WindowsLine& line) {
    using enum WindowsLine::Shape;
    if (line.shape == other) return;
    // A title heads either the statistics or a run.
    if (std::exchange(after_title_, line.shape == title) && line.shape != counts) {
      runs_.emplace_back();
      is_probing_ = true;
    }
    if (line.shape == counts) {
      take_counts(line);
    } else if (line.shape == reply) {
      is_probing_ = true;
      reply_bytes_ = line.bytes;
      add(line.probe, false);
    } else if (line.shape == sentence) {
      if (is_probing_) failures_.insert(line.text);
      if (failures_.contains(line.text))
        add({unstamped}, is_timeout(line.text));
      else
        skipped_sentences_ = true;
    }
  }

  /// Ctrl-Break prints them in the middle of a run, so they do not end it.
  void take_counts(const WindowsLine& line) {
    is_probing_ = false;
    const Run& run = runs_.back();
    if (line.received > static_cast<double>(run.answered)) return;
    while (static_cast<double>(run.probes.size()) < line.sent) add({unstamped}, true);
  }

  void add(const Probe& probe, bool timed_out) {
    require_room_for(++total_);
    Run& run = runs_.back();
    run.probes.push_back(probe);
    run.timed_out.push_back(timed_out);
    if (!probe.is_lost()) ++run.answered;
    if (probe.sent != unstamped) is_stamped_ = true;
  }

  /// Windows has one probe out at a time.
  void wait_out_timeouts(ProbeLog& log) const {
    std::vector<bool> timed_out;
    for (const Run& run : runs_)
      timed_out.insert(timed_out.end(), run.timed_out.begin(), run.timed_out.end());
    std::size_t place = 0;
    for (std::vector<Probe>& run : log.runs) {
      Duration delay{};
      for (Probe& probe : run) {
        probe.sent += delay;
        Duration wait = timed_out[place++] ? windows_timeout : 0s;
        if (!probe.is_lost()) wait = std::min<Duration>(probe.round_trip, 1min);
        delay += std::max(0ns, wait - log.interval);
      }
    }
    if (std::ranges::count(timed_out, true) > 0) {
      log.remarks.emplace_back(
          "Windows sends nothing while it waits, so each timeout is taken to last 5 s, as it does "
          "without -w.");
    }
  }

  std::string_view text_;
  std::vector<Run> runs_;
  std::set<std::string_view> failures_{"Request timed out."};
  std::size_t total_ = 0;
  double reply_bytes_ = 0;
  bool is_probing_ = false;
  bool after_title_ = false;
  bool skipped_sentences_ = false;
  bool is_stamped_ = false;
  bool is_cut_ = false;
};

}  // namespace

bool is_windows_ping(std::string_view start) {
  using enum WindowsLine::Shape;
  StampReader stamps;
  bool after_title = false;
  return any_line(start, [&](std::string_view text) {
    const WindowsLine line = shape_of_line(text, stamps);
    const bool follows_title = std::exchange(after_title, line.shape == title);
    return line.shape == reply ||
           (follows_title && (line.shape == counts || line.text == "Request timed out."));
  });
}

ProbeLog read_windows_ping(std::string_view text, const LogOptions& options) {
  return WindowsPingReader(text).read(options);
}

}  // namespace squall::sim
