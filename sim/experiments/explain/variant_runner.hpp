#pragma once

#include "squall/sim/experiments/batch/run.hpp"
#include "squall/sim/experiments/batch/run_memory.hpp"
#include "squall/sim/experiments/explain/trial_size.hpp"

namespace squall::sim {

/// A scenario with one transport.
struct Variant {
  std::string name;  ///< No other variant of the cell has it. Empty for the cell as it is written.
  Scenario scenario;
};

/// How a variant has done.
struct Trial {
  [[nodiscard]] std::optional<double> value() const { return series.value; }
  /// How much disqualifies it, summed as fractions.
  [[nodiscard]] double flawed() const;
  [[nodiscard]] bool went_just_like(const Trial& other) const {
    return cell.tally.digest == other.cell.tally.digest && value() == other.value();
  }

  CellPlan plan;
  reports::Cell cell;
  reports::Series series{};
};

/// Makes variants of one of a study's cells, and runs them.
class VariantRunner {
 public:
  /// What the names of a cell's runs start with, in a `RunMemory`.
  static std::string name_of_cell(std::size_t cell) { return std::to_string(cell) + " "; }
  VariantRunner(const Study& study, std::size_t cell, Overrides overrides, Batch batch,
                RunMemory& memory);

  [[nodiscard]] const reports::Metric& metric() const { return metric_; }
  [[nodiscard]] const Scenario& as_written() const { return as_written_; }
  /// The whole file, as JSON.
  [[nodiscard]] const std::string& source() const { return study_.source; }
  [[nodiscard]] std::size_t transport() const { return plan_.transport; }
  [[nodiscard]] TrialSize full_size() const { return {{as_written_.seed, as_written_.runs}}; }

  void turn_to(reports::Metric metric) { metric_ = std::move(metric); }
  /// By how much the figure is better in `trial` than in `before`.
  [[nodiscard]] double gain(const Trial& trial, const Trial& before) const {
    return metric_.merit(trial.value()) - metric_.merit(before.value());
  }
  /// Whether it gains by making worse what the figure cannot see.
  [[nodiscard]] bool hides_harm(const Trial& trial, const Trial& before) const;

  /// As the command line would make it. Nothing if it would refuse these arguments for `--set`.
  [[nodiscard]] std::optional<Variant> with(const std::vector<std::string>& settings) const;
  /// `done` is the share of the cell's work that is over by then. These throw `Interrupted`.
  std::vector<Trial> run(std::vector<Variant> variants, const TrialSize& size, double done);
  Trial run_as_written(const TrialSize& size) { return run({{"", as_written_}}, size, 0)[0]; }

 private:
  const Study& study_;
  const CellPlan& plan_;
  std::string name_;
  Overrides overrides_;
  Batch batch_;
  RunMemory& memory_;
  reports::Metric metric_;
  Scenario as_written_;
  double done_ = 0;
};

/// The study's file as one cell sees it, with more arguments for `--set`. Throws `BadInput`.
CellPlan read_cell_with(const Study& study, const CellPlan& plan, Overrides overrides,
                        const std::vector<std::string>& settings);

}  // namespace squall::sim
