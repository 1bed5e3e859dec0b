// The one rule for what is disqualified. A cell with a flaw is never a leader, a winner or
// "better", whatever its shares and its bandwidth.
#pragma once

#include "squall/reports/result/result.hpp"

namespace squall::reports {

struct Flaw {
  enum class Kind : std::uint8_t {
    broken_property,
    dropped_sessions,
    rejected_sessions,  ///< That the scenario did not ask to be.
    refused_messages,
    missed_messages,  ///< Of a flow that had to arrive, or of which none did.
  };

  /// Such as "refused 10 of 10 messages of level".
  [[nodiscard]] std::string deed() const;
  /// Such as "level refused", for a table.
  [[nodiscard]] std::string label() const;
  [[nodiscard]] const char* id() const;

  Kind kind;
  std::string subject;  ///< A property or a flow; empty for sessions.
  std::uint64_t count;
  std::uint64_t of;
  bool counts_replies = false;
};

/// The gravest first.
std::vector<Flaw> flaws_of(const Cell& cell);
/// The deeds of the first few, as part of a sentence.
std::string tell_flaws(const std::vector<Flaw>& flaws);

}  // namespace squall::reports
