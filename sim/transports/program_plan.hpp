#pragma once

#include <memory>

#include "squall/reports/result/tally.hpp"
#include "squall/sim/base/programs.hpp"
#include "squall/sim/network/conditions.hpp"

namespace squall::sim {

/// A regular expression.
struct LinePattern {
  std::string text;
  /// What its first group takes of a line that matches. Throws `BadInput` if it takes too long.
  std::function<std::optional<std::string_view>(std::string_view line)> find{};
};

struct ProgramEnd {
  ProgramStart start;
  std::vector<LinePattern> forbid;
  std::vector<LinePattern> require;
  std::map<std::string, LinePattern> figures;
  std::map<std::string, LinePattern> scores;
};

/// A transport that is the user's own game: its client, and its server.
struct ProgramPlan {
  static constexpr std::uint32_t most_clients = 1000;

  /// So that one which is never printed is seen to be missing.
  void name_figures_in(reports::Tally& tally) const {
    const auto name = [](const ProgramEnd& end, reports::ProgramTally& in) {
      for (const auto& each : end.figures) in.figures[each.first];
      for (const auto& each : end.scores) in.scores[each.first];
    };
    if (tally.programs) name(ends[down], tally.programs->server);
    for (reports::Group& group : tally.groups) {
      if (group.programs) name(ends[up], *group.programs);
    }
  }

  BothWays<ProgramEnd> ends{};
  Duration date{};
  Duration hang_after = 10s;
  Duration freeze_after = 100ms;
  bool runs_twice = true;
  /// Only within the work of the protocol's `Isolator`.
  std::unique_ptr<Programs> (*trace)(ProgramWorld&, const ProgramSetup&) = nullptr;
};

}  // namespace squall::sim
