// A hunt tries many generated cases. A case is an ordinary scenario, as JSON, with one transport
// and one client, so whatever fails can be written to a file and run again.
#pragma once

#include "squall/sim/batch/run.hpp"

namespace squall::sim {

/// One transport of a scenario, to be hunted.
class Quarry {
 public:
  /// `beyond_promises` allows corruption without a checksum, and blackouts past any timeout.
  Quarry(const Study& study, const CellPlan& cell, bool beyond_promises);

  /// The same seed and index give the same case.
  [[nodiscard]] Json generate(std::uint64_t seed, std::uint64_t index) const;
  /// Throws `BadInput`.
  [[nodiscard]] Scenario read(Json document) const;
  [[nodiscard]] reports::Tally run(const Json& document) const;
  /// The first violation in a case.
  [[nodiscard]] std::optional<reports::Violation> attempt(const Json& document) const;

  [[nodiscard]] const std::string& name() const { return cell_.protocol().name; }
  /// The transport as the user wrote it.
  [[nodiscard]] const Json& transport() const;

 private:
  [[nodiscard]] Json draw_case(Random& random) const;

  CellPlan cell_;
  std::shared_ptr<const Json> source_;
  std::shared_ptr<const Json> edges_;
  Reading reading_;
  bool beyond_promises_;
  bool asks_for_corruption_ = false;
};

/// A failing case with no randomness left, from which no message, fault or event can be taken. Its
/// first violation is of the same property as that of `failing`.
/// `progress` is told of each attempt.
Json shrink(const Quarry& quarry, Json failing, const std::function<void()>& progress = {});

/// The same run, with its messages listed and its faults scripted.
Json make_explicit(const Quarry& quarry, const Json& document);

}  // namespace squall::sim
