// Expectations say what the user wants, and nobody wants what disqualifies unless they say so.
#pragma once

#include "squall/reports/result/flaws.hpp"

namespace squall::reports {

/// The flaws that fail a cell because it has expectations, and none of them allows that flaw. A
/// broken property is left out, as it fails any cell.
std::vector<Flaw> flaws_not_allowed(const Cell& cell);

/// Such as `it cannot "reset", and ran without that event`; empty if it met every event.
std::string tell_untested(const Cell& cell);

/// One of the things that a cell's expectations hold it to.
struct Demand {
  enum class Outcome : std::uint8_t { met, failed, untested };
  /// As a report shows it.
  [[nodiscard]] const char* word() const;

  std::string name;
  Outcome outcome;
  std::string text;
};
/// Each expectation; and one more, if the cell has flaws that they do not allow.
std::vector<Demand> demands_on(const Cell& cell);

}  // namespace squall::reports
