// A `Result` is what a scenario gave: one `Cell` for each transport at each sweep point. This
// folder holds that type and turns it into text, JSON and pages. It knows nothing of protocols or
// of how a run is made, and touches no file.
#pragma once

#include <stdexcept>

#include "squall/reports/table.hpp"
#include "squall/reports/tally.hpp"

namespace squall::reports {

/// The user gave something that cannot be used. The message says what and where.
struct BadInput : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Deadline {
  static void members(auto visit) {
    visit("label", &Deadline::label);
    visit("ns", &Deadline::ns);
  }
  std::string label;
  std::int64_t ns = 0;
};

struct Setting {
  std::string key;
  std::string json;
  /// The value as a person would type it: a string has no quotes.
  [[nodiscard]] std::string text() const;
  bool operator==(const Setting&) const = default;
};

struct Expectation {
  std::string metric;
  std::optional<double> min{};
  std::optional<double> max{};
  std::optional<double> value{};
  bool passed = false;
};

struct Finding {
  static void members(auto visit) {
    visit("id", &Finding::id);
    visit("detail", &Finding::detail);
  }
  std::string id;
  std::string detail;
};

struct Cell {
  [[nodiscard]] bool failed() const;
  /// Such as "link.loss=5%"; empty without a sweep.
  [[nodiscard]] std::string point() const;
  [[nodiscard]] std::string label() const;
  [[nodiscard]] double kbit_per_second() const { return tally.bits_per_second.mean() / 1000; }

  std::string transport;
  std::vector<Setting> sweep;
  std::vector<std::string> flow_names;
  std::vector<std::string> group_names;
  std::int64_t duration_ns = 0;
  std::uint64_t clients = 1;
  Tally tally;
  std::vector<Expectation> expectations;
  std::vector<Finding> findings;
  /// For a result of Squall 0.1, whose tally has no `Remainder`: the flows that had to arrive.
  std::vector<std::string> reliable_flows{};
};

struct Shard {
  static void members(auto visit) {
    visit("index", &Shard::index);
    visit("count", &Shard::count);
    visit("fingerprint", &Shard::fingerprint);
  }
  std::uint64_t index = 1;
  std::uint64_t count = 1;
  std::string fingerprint{};  ///< Of the program's version and the files that the scenario names.
};

/// One datagram of a traced run.
struct Rung {
  static void members(auto visit) {
    visit("up", &Rung::up);
    visit("sent_ns", &Rung::sent_ns);
    visit("arrives_ns", &Rung::arrives_ns);
    visit("dropped", &Rung::dropped);
    visit("resent", &Rung::resent);
    visit("text", &Rung::text);
  }
  bool up = true;
  std::int64_t sent_ns = 0;
  std::int64_t arrives_ns = 0;
  bool dropped = false;
  bool resent = false;
  std::string text;
};

/// One test case for CI. It passes if it has no problems.
struct Check {
  std::string owner;
  std::string name;
  std::vector<std::string> problems{};
};

/// What a command decided beyond the cells, such as how they stand to a baseline.
struct Ruling {
  [[nodiscard]] bool failed() const;

  Table table;
  std::string summary{};
  std::vector<Check> checks{};
};

struct Result {
  /// An interrupted one has failed too, as it does not show that all held.
  [[nodiscard]] bool failed() const;

  std::string name;
  std::string scenario = "{}";  ///< As JSON, with the command line's settings applied.
  std::vector<Deadline> deadlines;
  std::vector<Cell> cells;
  std::optional<Shard> shard;
  bool partial = false;            ///< Interrupted: only the finished cells are here.
  std::vector<Rung> ladder;        ///< For the page alone; a result file does not hold it.
  std::optional<Ruling> ruling{};  ///< Nor this, which is for every report.
};

/// The share of the messages sent that met a deadline, and its 95% interval.
struct Share {
  double share = 0;
  std::optional<double> low{};
  std::optional<double> high{};
};
Share share_within(const Traffic& traffic, std::size_t deadline);

}  // namespace squall::reports
