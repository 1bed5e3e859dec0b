#include <fmt/format.h>
#include <fmt/ranges.h>

#include "squall/sim/experiments/findings/rules.hpp"

namespace squall::sim::rules {

std::vector<reports::Finding> oddities_of(const reports::ProgramRuns& runs) {
  constexpr std::array<const char*, oddity_ids.size()> advice{
      "That got an error: Squall carries only UDP for programs.",
      "That is outside the simulation, and got an error. The server is at 127.0.0.1 and ::1.",
      "Squall does not model that, so it got an error. Many programs then do without.",
      "What it writes there stays, and other runs see it. Use a directory with no mount inside it, "
      "on Linux 5.11 or later.",
      "Nothing could wake it, so it never ran again.",
      "Such datagrams are lost. See in the server's log, from --output, that it has started, and "
      "that both commands have the same port; a server bound to 127.0.0.1 does not hear ::1.",
      "That is not a number up to 1e13, so it was left out. Check the brackets of its pattern.",
      R"(A mark is "squall: sent FLOW ID" or "squall: got FLOW ID", and others are left out.)"};
  std::vector<reports::Finding> findings;
  for (std::size_t i = 0; i < oddity_ids.size(); ++i) {
    if (const auto deeds = runs.warnings.find(oddity_ids.at(i)); deeds != runs.warnings.end())
      findings.push_back(
          {oddity_ids.at(i), fmt::format("{}. {}", fmt::join(deeds->second, ". "), advice.at(i))});
  }
  return findings;
}

}  // namespace squall::sim::rules
