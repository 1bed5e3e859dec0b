#pragma once

#include <deque>

#include "squall/sim/transports/program_plan.hpp"

namespace squall::sim {

/// Holds what one program prints to its end's patterns, and reads its figures.
class OutputJudge {
 public:
  struct Verdict {
    std::string offence{};  ///< Empty if the line is not forbidden.
    std::string oddity{};   ///< Likewise, if its figures could be read.
  };

  /// `end` must outlive it.
  explicit OutputJudge(const ProgramEnd& end) : end_(&end), is_met_(end.require.size()) {}

  Verdict read(std::string_view line, reports::ProgramTally& tally);
  /// The first that it has left unmet, or nothing.
  [[nodiscard]] std::string unmet_requirement() const;
  /// To end a violation's detail with.
  [[nodiscard]] std::string last_words() const;

 private:
  const ProgramEnd* end_;
  std::vector<bool> is_met_;
  std::deque<std::string> last_lines_;
};

/// Without the escape sequences and the return that a terminal would have acted on.
std::string plain_line(std::string_view printed);

}  // namespace squall::sim
