// A probe log is what `ping` and its kin record: when each probe left, and how long its answer
// took. `read_log` takes any of their formats, and gives a `ProbeLog`.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "squall/core/basics.hpp"

namespace squall::sim {

struct Probe {
  [[nodiscard]] bool is_lost() const { return round_trip == never; }

  Time sent{};                  ///< From the start of its run.
  Duration round_trip = never;  ///< Of its first reply.
  bool was_refused = false;     ///< Lost at once, with an error and no wait.
};

/// What a log may know of each direction alone.
struct OneWay {
  std::uint64_t lost_up = 0;
  std::uint64_t lost_down = 0;
  /// Of each answered probe, up and then down. Empty unless the two clocks plainly agree.
  std::vector<std::pair<Duration, Duration>> delays{};
};

/// All that a report such as mtr's keeps of a host.
struct Totals {
  std::uint64_t sent = 0;
  std::uint64_t lost = 0;
  double best_ms = 0;
  double mean_ms = 0;
  double worst_ms = 0;
  std::optional<double> deviation_ms{};
};

/// What was taken from a log, for its user to check.
struct LogSource {
  struct Column {
    std::string role, label;
    std::optional<Duration> unit;
  };
  std::string host;  ///< Empty if it names none.
  Duration unit = 1ms;
  std::vector<Column> columns;
  std::set<std::string_view> flags;  ///< Those that applied to it.
};

struct ProbeLog {
  std::string format;
  /// Unbroken stretches of probes, each in order of sending. Nothing is known between them.
  std::vector<std::vector<Probe>> runs{};
  std::optional<Totals> totals{};  ///< In place of runs.
  LogSource source{};
  /// The mean time from one probe to the next. If Windows gives no times, it leaves out timeouts.
  Duration interval = 1s;
  bool interval_is_assumed = false;  ///< The log has no times, and no flag gave them.
  bool records_loss = true;          ///< If not, it lists only what was answered.
  Duration resolution{};             ///< Its round trips are multiples of this; 0 if fine.
  Duration timeout = never;          ///< By default, the tool discards a later reply.
  std::uint64_t duplicates = 0;
  std::uint64_t out_of_order = 0;
  std::optional<OneWay> one_way{};
  std::vector<std::string> remarks{};  ///< Whole sentences on what was left out or assumed.
};

}  // namespace squall::sim
