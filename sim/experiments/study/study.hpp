// A `Study` is a whole scenario file: its settings applied, its sweep written out as cells, and its
// expectations and limits checked.
#pragma once

#include "squall/reports/result/table.hpp"
#include "squall/sim/scenario/cell_plan.hpp"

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
  bool is_in_real_time = false;  ///< Then no runs are added to meet what is rare.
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
  std::vector<std::string> transports;  ///< Of `--transport`.
  std::map<std::string, Variant> variants;
  std::string peer;  ///< Of `--connect`.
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

// In limits.cpp.
/// Gives the points of a sweep the runs that meet what is rare in them, as far as a few seconds of
/// work allow, and returns that number. No option of a transport changes it.
std::uint64_t choose_runs(std::span<Scenario* const> points);
double total_work(const std::vector<CellPlan>& cells);
void check_limits(const std::vector<CellPlan>& cells, std::uint64_t shards);

}  // namespace squall::sim
