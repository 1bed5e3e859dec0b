#pragma once

#include "squall/sim/experiments/explain/explain.hpp"

namespace squall::sim {

/// One variant of a cell, and how it has done in its runs so far.
struct Trial {
  [[nodiscard]] std::optional<double> value() const { return series.value; }

  CellPlan plan;
  reports::Cell cell;
  reports::Series series{};
};

struct Seeds {
  std::uint64_t first = 0;
  std::uint64_t count = 0;
};

/// Makes variants of one cell, and runs them. A variant is a scenario with one transport.
class VariantRunner {
 public:
  VariantRunner(const Study& study, const CellPlan& plan, Overrides overrides, Batch batch);

  [[nodiscard]] const reports::Metric& metric() const { return metric_; }
  [[nodiscard]] const Scenario& as_written() const { return as_written_; }
  /// The whole file, as JSON.
  [[nodiscard]] const std::string& source() const { return study_.source; }
  [[nodiscard]] std::size_t transport() const { return plan_.transport; }
  [[nodiscard]] Seeds own_seeds() const { return {as_written_.seed, as_written_.runs}; }

  void turn_to(reports::Metric metric) { metric_ = std::move(metric); }

  /// As the command line would make it. Nothing if it would refuse these arguments for `--set`.
  [[nodiscard]] std::optional<Scenario> with(const std::vector<std::string>& settings) const;
  /// With no run made yet.
  [[nodiscard]] Trial start(Scenario variant, Seeds seeds) const;
  /// `share` is this step's part of the cell's progress. Both throw `Interrupted`.
  void run_up_to(std::uint64_t runs, std::span<Trial* const> trials, double share);
  std::vector<Trial> run(std::vector<Scenario> variants, Seeds seeds, double share);

 private:
  const Study& study_;
  const CellPlan& plan_;
  Overrides overrides_;
  Batch batch_;
  reports::Metric metric_;
  Scenario as_written_;
  double done_ = 0;
};

Diagnosis find_causes(VariantRunner& runner, const Trial& as_written);
Prescription find_remedies(VariantRunner& runner, const Trial& as_written);

}  // namespace squall::sim
