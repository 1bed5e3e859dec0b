#include "squall/reports/verdict/program_answer.hpp"

#include <fmt/format.h>

#include "squall/reports/result/series.hpp"
#include "squall/reports/result/wording.hpp"

namespace squall::reports {

std::string tell_programs(const Cell& cell) {
  const std::optional<ProgramTally> seen = cell.tally.all_programs();
  if (!seen) return "";
  if (cell.tally.wire.dropped >= cell.tally.wire.datagrams)
    return fmt::format(" With {}, no datagram reached a program, so the network was not tested.",
                       cell.transport + at_point(cell));
  std::vector<std::string> facts;
  for (const auto* named : {&seen->figures, &seen->scores}) {
    for (const auto& [name, read] : *named)
      facts.push_back(read.count() == 0
                          ? name + " is never printed"
                          : fmt::format("{} averages {}", name, reading_text(read.mean())));
  }
  facts.resize(std::min<std::size_t>(facts.size(), 3));
  facts.push_back(seen->down.sizes.total == 0
                      ? "the server never answers"
                      : fmt::format("a client hears nothing for {:.0f} ms at the longest",
                                    ratio(seen->down.gaps.max, 1'000'000)));
  const std::uint64_t runs = cell.tally.runs;
  return fmt::format(" With {}, {}.{}", cell.transport + at_point(cell), listed(facts),
                     cell.tally.violations.empty()
                         ? fmt::format(" Nothing broke in {}.",
                                       runs == 1 ? "its one run" : fmt::format("{} runs", runs))
                         : "");
}

}  // namespace squall::reports
