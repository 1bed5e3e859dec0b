// What the logs of ping and its kin share. A format says only what each line means.
#pragma once

#include "squall/sim/fit/logs/hosts.hpp"
#include "squall/sim/fit/logs/numbered_probes.hpp"
#include "squall/sim/fit/logs/stamps.hpp"

namespace squall::sim {

/// Such as "time=12.5 ms" or "time<1ms". Translations change the words, and keep this shape.
struct PingField {
  std::string_view before;  ///< The line, up to the sign.
  double value = 0;         ///< 0 after "<".
  std::string_view unit;    ///< The word after the number, unless that is the next field's name.
};
/// The first few fields of a line.
std::vector<PingField> fields_in(std::string_view line);

class PingLog {
 public:
  static constexpr std::int64_t unnumbered = -1;

  PingLog(std::string_view text, const char* format) : log{.format = format}, lines_(text) {}

  /// Moves on to a line, and takes its stamp off. That may leave it empty.
  bool next();

  /// With no host, an entry is about the same as the one before.
  void add(const LogEntry& entry, const LogHost& host = {});
  void add_reply(std::int64_t number, Duration round_trip, const LogHost& host, double bytes = 0);
  /// A line that is cut short is no proof of loss.
  void add_loss(std::int64_t number, const LogHost& host = {});
  void add_summary(double sent, double received, double milliseconds = 0, const LogHost& host = {});

  /// Keeps one host's entries, and makes runs of them. The tool counts from `first_number`.
  ProbeLog finish(const LogOptions& options, std::int64_t first_number, Pacing pacing = {});

  LogLine line{};
  std::optional<Time> stamp;
  std::vector<LogEntry> entries;
  ProbeLog log;

 private:
  LogLines lines_;
  std::optional<LogLine> joined_;
  StampReader stamps_;
  Time stamp_above_ = unstamped;  ///< Since the last reply, as a loop around `date` prints it.
  LogHosts hosts_;
  std::size_t host_ = 0;
  bool are_hosts_mixed_ = false;    ///< The host has changed with no header.
  bool others_may_answer_ = false;  ///< As for a broadcast address, which itself never does.
};

template <bool (*matches)(std::string_view line)>
bool has_line(std::string_view text) {
  for (PingLog ping(text, ""); ping.next();)
    if (matches(ping.line.text)) return true;
  return false;
}

}  // namespace squall::sim
