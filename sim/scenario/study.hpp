#pragma once

#include "squall/reports/table.hpp"
#include "squall/sim/scenario/scenario.hpp"

namespace squall::sim {

inline constexpr std::size_t max_cells = 4096;
/// In messages of up to a kilobyte, and their equal in other work: some hours of one core.
inline constexpr double max_work = 2e10;

/// What the command line says about a scenario.
struct Overrides {
  std::vector<std::string> settings{};    ///< Each is KEY=VALUE.
  std::vector<std::string> transports{};  ///< If any, the only ones to run.
  bool allow_plugins = false;
  bool load_plugins = true;  ///< False where no transport will run.
  bool open_files = true;    ///< False to read the scenario that a result holds.
  std::uint64_t shards = 1;
};

struct Point {
  std::vector<reports::Setting> sweep;
  Scenario scenario;
  /// For each key that has several values, this point's as it was written.
  std::vector<reports::Setting> pins{};
};

/// How a study was asked for, from which the commands that replay its runs are made.
struct Invocation {
  /// A transport that the program made, as settings on one of the file's.
  struct Variant {
    std::string transport;
    std::vector<reports::Setting> settings;
  };
  std::string command = "run";
  std::string file = "scenario.json";
  std::vector<reports::Setting> settings;  ///< As they were written, but for `seed` and `runs`.
  bool has_other_transports = false;
  std::map<std::string, Variant> variants;
  std::string peer;  ///< Of `--connect`.
};

/// One transport at one sweep point.
struct CellPlan {
  [[nodiscard]] const Scenario& scenario() const { return point->scenario; }
  [[nodiscard]] const Protocol& protocol() const { return point->scenario.protocols[transport]; }
  /// A cell with nothing counted yet.
  [[nodiscard]] reports::Cell blank() const;

  std::shared_ptr<const Point> point;
  std::size_t transport = 0;
  std::vector<reports::Expectation> expectations{};
};

/// A whole scenario file.
struct Study {
  [[nodiscard]] const Scenario& first() const { return cells.front().scenario(); }

  std::string file_name;
  std::string source;    ///< The JSON after the settings, with its paths as written.
  std::string resolved;  ///< The same in its usual spelling, with the main defaults filled in.
  Invocation invocation;
  Reading reading;
  std::vector<CellPlan> cells;
};

/// These throw `BadInput`. The first names the file.
Study load_study(const std::filesystem::path& path, const Overrides& overrides = {});
Study read_study(Json document, Reading reading = {}, const Overrides& overrides = {});
Study read_study_text(std::string_view text, const Overrides& overrides = {});

using reports::shell_word;

// The steps of `read_study` that have files of their own.
void attach_expectations(const Json& document, std::vector<CellPlan>& cells);
/// Why the expectation applies to no cell of the document; empty if it does apply.
std::string why_unmatched(const Json& document, const Json& expectation);
double total_work(const std::vector<CellPlan>& cells);
void check_limits(const std::vector<CellPlan>& cells, std::uint64_t shards);

}  // namespace squall::sim
