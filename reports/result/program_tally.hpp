// What is counted of the user's own programs, and the figures that follow from it.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "squall/reports/result/histogram.hpp"

namespace squall::reports {

/// Numbers that a program printed, in millionths.
struct Readings {
  static constexpr double largest = 1e13;
  static void members(auto visit) {
    visit("from_zero", &Readings::from_zero);
    visit("below_zero", &Readings::below_zero);
  }
  void record(double value);
  [[nodiscard]] std::uint64_t count() const { return from_zero.total + below_zero.total; }
  /// These need at least one.
  [[nodiscard]] double mean() const;
  [[nodiscard]] double quantile(double share) const;
  [[nodiscard]] double least() const;
  [[nodiscard]] double most() const;

  Histogram from_zero;
  Histogram below_zero;
};

/// One direction of the wire.
struct ProgramWay {
  static constexpr std::int64_t silence_ns = 250'000'000;
  static void members(auto visit) {
    visit("sizes", &ProgramWay::sizes);
    visit("gaps", &ProgramWay::gaps);
    visit("silences", &ProgramWay::silences);
  }
  Histogram sizes;  ///< Of the datagrams sent, in millionths of a byte.
  Histogram gaps;   ///< Between those that arrived.
  std::uint64_t silences = 0;
};

/// Of one group's clients, or of the server, which has only what it printed.
struct ProgramTally {
  static void members(auto visit) {
    visit("client_us", &ProgramTally::client_us);
    visit("up", &ProgramTally::up);
    visit("down", &ProgramTally::down);
    visit("figures", &ProgramTally::figures);
    visit("scores", &ProgramTally::scores);
  }
  std::uint64_t client_us = 0;  ///< The part of `duration` before they ended, over all runs.
  ProgramWay up{};
  ProgramWay down{};
  std::map<std::string, Readings> figures{};
  std::map<std::string, Readings> scores{};
};

struct ProgramRuns {
  static constexpr std::size_t most_warnings_of_a_kind = 8;
  static void members(auto visit) {
    visit("server", &ProgramRuns::server);
    visit("broken", &ProgramRuns::broken);
    visit("flows", &ProgramRuns::flows);
    visit("warnings", &ProgramRuns::warnings);
  }
  void warn(const std::string& finding, const std::string& deed);

  ProgramTally server{};
  std::uint64_t broken = 0;       ///< The runs that broke any property.
  std::set<std::string> flows{};  ///< Those that they marked, which are the tally's, in order.
  std::map<std::string, std::set<std::string>> warnings{};  ///< What they did, by finding.
};

struct ProgramFigure {
  std::string path;
  std::optional<double> value;
  bool is_gated = false;
};
/// Those of the wire, and then those that were printed.
std::vector<ProgramFigure> figures_of(const ProgramTally& tally);

}  // namespace squall::reports
