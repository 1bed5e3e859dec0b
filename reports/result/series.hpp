#pragma once

#include "squall/reports/result/result.hpp"

namespace squall::reports {

/// A cell's messages, or one flow's or group's, or those of one flow of one group.
struct Part {
  enum class Kind : std::uint8_t { all, flow, group, group_flow };
  /// Each flow and each group.
  static std::vector<Part> within(const Cell& cell);
  /// Each flow of each group, where that was measured and is less than a whole flow or group.
  static std::vector<Part> group_flows(const Cell& cell);
  /// The part that a figure's path starts with, or else all.
  static Part owning(const Cell& cell, std::string_view path);

  [[nodiscard]] const Traffic& traffic() const;
  /// A flow's are those of all.
  [[nodiscard]] Sessions sessions() const;
  /// These three are likewise of all clients, or a group's. Nothing where they were not measured.
  [[nodiscard]] std::optional<Link> link() const;
  [[nodiscard]] std::optional<GameTally> game() const;
  [[nodiscard]] std::vector<GameFigure> game_figures() const;
  [[nodiscard]] std::vector<ProgramFigure> program_figures() const;
  /// What rates are over: the duration, or as much of it as a client's program ran for.
  [[nodiscard]] std::int64_t playing_ns() const;
  [[nodiscard]] bool is_of_group() const { return kind == Kind::group || kind == Kind::group_flow; }
  [[nodiscard]] const Sample& in(const Run& run) const;
  /// Such as "flow input"; empty for all.
  [[nodiscard]] std::string name() const;
  /// Such as "flows.input."; empty for all.
  [[nodiscard]] std::string path() const;
  /// The rest of a path that it owns, in lower case.
  [[nodiscard]] std::string figure_in(std::string_view whole_path) const;
  /// Whether its messages come so often that their age, or a buffer for them, means something.
  [[nodiscard]] bool is_stream() const;
  /// Whether it is the only one of its kind.
  [[nodiscard]] bool is_whole() const;
  bool operator==(const Part&) const = default;

  const Cell* cell;
  Kind kind = Kind::all;
  std::size_t index = 0;
  std::size_t flow = 0;  ///< For `group_flow`, whose `index` is the group's.
};

/// One figure of a cell: over all its runs, and in each.
struct Series {
  /// These four are shares. Only the spread of the share on time is kept, and no single runs.
  static Series on_time(const Part& part);
  static Series within(const Part& part, std::size_t deadline);
  static Series delivered(const Part& part);
  static Series survival(const Cell& cell);
  /// In doublings, so that a difference stands for a ratio. `which` is into `Sample::quantiles`.
  static Series latency(const Part& part, std::size_t which);
  static Series round_trip(const Part& part, std::size_t which);
  /// In milliseconds.
  static Series latency_ms(const Part& part, std::size_t which);
  static Series kbit_per_second(const Cell& cell);
  /// Up for 0, and down for 1.
  static Series kbit_one_way(const Part& part, std::size_t way);
  /// `which` is into the game's main figures.
  static Series of_game(const Part& part, std::size_t which, std::optional<double> overall);
  static Series of_programs(const Part& part, const ProgramFigure& figure);
  /// Of the figure that the runs are ranked by, which is `overall` for all of them together.
  static Series ranked(const Cell& cell, std::optional<double> overall);

  /// With the `moments` of `by_seed` alone.
  [[nodiscard]] Series of_kept_runs() const;

  std::optional<double> value{};  ///< Nothing if nothing was measured.
  std::map<std::uint64_t, double> by_seed{};
  Moments moments{};  ///< Of all the runs that are known, which may be more than are kept.
};

/// By how much one series exceeds another.
struct Gap {
  /// Whether it is over `least`, and over so many times its margin if it has one.
  [[nodiscard]] bool exceeds(double least, double margins) const;

  double overall = 0;
  double by_run = 0;               ///< The mean over runs, which is what is tested.
  std::optional<double> margin{};  ///< At 95%. Nothing if the runs do not show their noise.
};

/// Runs of one seed meet the same traffic and faults, so their differences are tested where the two
/// share their seeds. Both need a value.
Gap gap_between(const Series& a, const Series& b);

}  // namespace squall::reports
