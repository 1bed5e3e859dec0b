#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "squall/sim/experiments/batch/run.hpp"

// Tests of the simulator give only the keys that they are about, laid over a small scenario.
namespace squall::sim {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

inline Study study_with(const std::string& keys, const std::vector<std::string>& settings = {}) {
  Json document = Json::parse(
      R"({"duration": "20s", "runs": 2, "transports": [{"type": "kcp", "preset": "turbo"}],
                                  "traffic": [{"name": "input", "rate": 50, "arrival": "poisson", "size": 100}]})");
  document.update(parse_document("{" + keys + "}"));
  return read_study(document, {}, {.settings = settings});
}

/// Why the scenario is refused.
inline std::string objection_to(const std::string& keys) {
  try {
    study_with(keys);
  } catch (const BadInput& error) {
    return error.what();
  }
  return "accepted";
}

/// The figures of the first cell.
class Played {
 public:
  explicit Played(const std::string& keys, const std::vector<std::string>& settings = {})
      : result(run_study(study_with(keys, settings))),
        cell(result.cells.at(0)),
        figures_(describe(cell, result.deadlines)) {}

  double operator[](std::string_view metric) const {
    const Json* found = reports::find_metric(figures_, metric);
    if (found == nullptr) throw std::out_of_range(std::string(metric));
    return *found;
  }
  [[nodiscard]] std::vector<std::string> findings() const {
    std::vector<std::string> ids(cell.findings.size());
    std::ranges::transform(cell.findings, ids.begin(), &reports::Finding::id);
    return ids;
  }
  [[nodiscard]] const reports::Finding& finding(const std::string& id) const {
    const auto found = std::ranges::find(cell.findings, id, &reports::Finding::id);
    if (found == cell.findings.end()) throw std::out_of_range(id);
    return *found;
  }

  reports::Result result;
  reports::Cell cell;

 private:
  Json figures_;
};

}  // namespace squall::sim
