// A hunt tries many generated cases. A case is an ordinary scenario, as JSON, with one transport
// and a few clients at most, so whatever fails can be written to a file and run again.
#pragma once

#include "squall/sim/experiments/batch/run.hpp"
#include "squall/sim/experiments/hunt/case_seed.hpp"

namespace squall::sim {

/// Those of a case that owes nothing to an earlier one.
CaseSeed fresh_case_seed(std::uint64_t seed, std::uint64_t index);

/// One transport of a scenario, to be hunted.
class HuntTarget {
 public:
  /// `beyond_promises` allows corruption without a checksum, and blackouts past any timeout.
  HuntTarget(const Study& study, const CellPlan& cell, bool beyond_promises);

  /// The same seed gives the same case.
  [[nodiscard]] Json generate(const CaseSeed& case_seed) const;
  [[nodiscard]] Json generate(std::uint64_t seed, std::uint64_t index) const;
  /// Throws `BadInput`.
  [[nodiscard]] Scenario read(Json document) const;
  [[nodiscard]] reports::Tally run(const Json& document, const Hooks& hooks = {}) const;
  /// The first violation in a case.
  [[nodiscard]] std::optional<reports::Violation> attempt(const Json& document) const;

  [[nodiscard]] const std::string& name() const { return protocol().name; }
  [[nodiscard]] const Scenario& scenario() const { return cell_.scenario(); }
  /// These two are the transport as the user wrote it.
  [[nodiscard]] const Protocol& protocol() const { return cell_.protocol(); }
  [[nodiscard]] const Json& transport() const;

 private:
  [[nodiscard]] Json draw_frame(const CaseSeed& case_seed) const;
  [[nodiscard]] Json draw_transport(const CaseSeed& case_seed, int attempt) const;
  void draw_clocks(const CaseSeed& case_seed, const Scenario& bare, Json& transport) const;

  CellPlan cell_;
  std::shared_ptr<const Json> source_;
  Reading reading_;
  bool beyond_promises_;
  bool asks_for_corruption_ = false;
};

/// A failing case with no randomness left, from which no client, message, fault or event can be
/// taken. Its first violation is of the same property as that of `failing`. One that needs a long
/// run keeps its rates and its random link.
/// `progress` is told of each attempt.
Json shrink(const HuntTarget& target, Json failing, const std::function<void()>& progress = {});

/// The same run, with its messages listed and its faults scripted.
Json make_explicit(const HuntTarget& target, const Json& document);

}  // namespace squall::sim
