// The workbench's sliders: what they read in a scenario, and the settings that move them.
#pragma once

#include "squall/sim/experiments/study/study.hpp"

namespace squall::sim::web {

/// Those of one sweep point, and of the link of one group.
class Dials {
 public:
  Dials(const Study& study, const CellPlan& cell, std::size_t group);

  /// Each has a `kind`, a `key`, the `name` of its flow if it has one, and a `value`.
  [[nodiscard]] Json list() const;
  /// As arguments for `--set`. A delay keeps its shape, and a loss its bursts.
  [[nodiscard]] std::vector<std::string> move(const std::string& key, double value) const;

 private:
  [[nodiscard]] Json written(const std::string& key) const;
  [[nodiscard]] std::vector<std::string> set_on_link(const std::string& key,
                                                     const Json& value) const;

  const Scenario& scenario_;
  std::size_t group_;
  std::string document_;
};

}  // namespace squall::sim::web
