// A `Result` is what a scenario gave: one `Cell` for each transport at each sweep point. This
// folder holds that type, its statistics and its file. It knows nothing of protocols or
// of how a run is made, and touches no file.
#pragma once

#include <stdexcept>

#include "squall/reports/result/table.hpp"
#include "squall/reports/result/tally.hpp"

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
  /// The same, but a long object is known by its profile, or by its first values.
  [[nodiscard]] std::string brief() const;
  bool operator==(const Setting&) const = default;
};

struct Expectation {
  [[nodiscard]] bool admits(double figure) const {
    return figure >= min.value_or(figure) && figure <= max.value_or(figure);
  }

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
    visit("set", &Finding::set);
  }
  std::string id;
  std::string detail;
  /// Its advice as arguments for `--set`, where that is one definite change.
  std::optional<std::vector<std::string>> set{};
};

/// Something that the scenario has happen at a set time, such as an event or an outage.
struct Mark {
  static void members(auto visit) {
    visit("label", &Mark::label);
    visit("group", &Mark::group);
    visit("begin_ns", &Mark::begin_ns);
    visit("end_ns", &Mark::end_ns);
    visit("every_ns", &Mark::every_ns);
    visit("at_random", &Mark::at_random);
  }
  std::string label;
  std::optional<std::uint64_t> group{};  ///< Nothing if it is for all.
  std::int64_t begin_ns = 0;
  std::int64_t end_ns = 0;
  std::optional<std::int64_t> every_ns{};
  std::optional<bool> at_random{};  ///< Its times differ with the client and the run.
};

/// What the scenario says that a cell's runs may have missed.
struct Sampling {
  static void members(auto visit) {
    visit("unseen", &Sampling::unseen);
    visit("grain_ns", &Sampling::grain_ns);
    visit("rarest", &Sampling::rarest);
    visit("runs_needed", &Sampling::runs_needed);
  }
  /// By group: the share of its messages that conditions met too seldom could change.
  std::vector<double> unseen{};
  std::int64_t grain_ns = 0;  ///< Messages so close in time share their luck.
  // These two are there if the runs are too few.
  std::optional<std::string> rarest{};
  std::optional<std::uint64_t> runs_needed{};
};

struct Cell {
  [[nodiscard]] bool failed() const;
  /// Such as "link.loss=5%"; empty without a sweep.
  [[nodiscard]] std::string point() const;
  [[nodiscard]] std::string label() const;
  /// Takes the names of the flows that its programs have marked, if it has programs.
  void name_marked_flows() {
    if (tally.programs)
      flow_names.assign(tally.programs->flows.begin(), tally.programs->flows.end());
  }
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
  std::map<std::size_t, std::string> flow_deadlines{};  ///< Of the flows that have their own.
  std::vector<Mark> marks{};
  std::optional<Sampling> sampling{};
  /// What it ran without: events that it cannot do, and whatever comes too late, with its time.
  std::vector<std::string> untested{};
  std::map<std::string, std::string> libraries{};  ///< The version of each outside one that ran.
  bool lists_what_is_untested = true;
  bool has_estimates = false;  ///< Its `Remainder`s were not measured, and are not saved.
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
    visit("has_data", &Rung::has_data);
    visit("needless", &Rung::needless);
    visit("resends", &Rung::resends);
    visit("repairs", &Rung::repairs);
    visit("delivered_ns", &Rung::delivered_ns);
  }
  bool up = true;
  std::int64_t sent_ns = 0;
  std::int64_t arrives_ns = 0;
  bool dropped = false;
  bool resent = false;
  std::string text;
  bool has_data = false;  ///< Of the numbered kind, which a transport sends until it arrives.
  bool needless = false;  ///< All that it sends again had arrived, or was on its way.
  /// For a dropped one: the later rungs that carry its data, until all of that gets through.
  std::vector<std::size_t> resends{};
  std::vector<std::size_t> repairs{};  ///< The dropped ones that have this among their `resends`.
  /// For a dropped one: the first delivery once its data, and all before that, had arrived.
  std::optional<std::int64_t> delivered_ns{};
};

/// How to make a page again.
struct Recipe {
  std::string command;   ///< For a shell, in a folder where `scenario` is scenario.json.
  std::string scenario;  ///< As JSON.
  std::string caveat{};
};

/// One test case for CI. It passes if it has no problems.
struct Check {
  std::string owner;
  std::string name;
  std::vector<std::string> problems{};
  std::string skipped{};  ///< Why it could not be made, in which case it does not pass either.
};

/// What a command decided beyond the cells, such as how they stand to a baseline.
struct Ruling {
  [[nodiscard]] bool failed() const;

  Table table;
  std::string summary{};
  std::vector<Check> checks{};
};

/// Lines to copy, such as a command.
struct Snippet {
  std::string title;
  std::string text;
};

/// A chart of a few named values, for the page.
struct Plot {
  struct Point {
    static void members(auto visit) {
      visit("label", &Point::label);
      visit("text", &Point::text);
      visit("x", &Point::x);
      visit("y", &Point::y);
      visit("isMarked", &Point::is_marked);
    }
    std::string label;
    std::string text;
    double x = 0;
    double y = 0;
    bool is_marked = false;
  };
  static void members(auto visit) {
    visit("title", &Plot::title);
    visit("xAxis", &Plot::x_axis);
    visit("yAxis", &Plot::y_axis);
    visit("isFront", &Plot::is_front);
    visit("points", &Plot::points);
  }
  std::string title;
  std::string x_axis;  ///< With none, the points are bars.
  std::string y_axis;
  bool is_front = false;  ///< A line joins the points.
  std::vector<Point> points{};
};

/// What a command found out beyond the cells, which its reports lead with.
struct Section {
  std::string title;
  std::vector<std::string> paragraphs{};
  std::vector<Table> tables{};
  std::vector<Snippet> snippets{};
  std::vector<Plot> plots{};
};

struct Result {
  /// An interrupted one has failed too, as it does not show that all held.
  [[nodiscard]] bool failed() const;
  /// False for programs that mark none, of which no share is shown.
  [[nodiscard]] bool shows_messages() const {
    return cells.empty() ||
           std::ranges::any_of(cells, [](const Cell& cell) { return !cell.tally.flows.empty(); });
  }

  std::string name;
  std::string scenario = "{}";  ///< As JSON, with the command line's settings applied.
  std::vector<Deadline> deadlines;
  std::vector<Cell> cells;
  std::optional<Shard> shard;
  bool partial = false;             ///< Interrupted: only the finished cells are here.
  std::vector<Rung> ladder;         ///< For the page alone; a result file does not hold it.
  std::optional<Ruling> ruling{};   ///< Nor this, which is for every report.
  std::vector<Section> sections{};  ///< Nor these, which are for the page and Markdown.
  /// The path of the figure that decides who leads. If empty, the deadlines decide.
  std::string rank_by{};
  std::uint64_t beyond_ladder = 0;  ///< The datagrams for which `ladder` had no room.

  std::optional<Recipe> recipe{};  ///< For the page. If there is none, `squall run` makes it.
};

}  // namespace squall::reports
