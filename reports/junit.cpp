#include <fmt/format.h>

#include "squall/reports/render.hpp"
#include "squall/reports/tables.hpp"

namespace squall::reports {

std::string to_junit(const Result& result) {
  std::size_t tests = 0;
  std::size_t failures = 0;
  std::string cases;
  const auto add = [&](const std::string& owner, const std::string& name,
                       const std::vector<std::string>& problems) {
    ++tests;
    cases += fmt::format(R"(    <testcase classname="{}" name="{}">)", escape_markup(owner),
                         escape_markup(name));
    if (!problems.empty()) {
      ++failures;
      cases += fmt::format(R"(<failure message="{}">)", escape_markup(problems[0]));
      for (const std::string& problem : problems) cases += escape_markup(problem) + "\n";
      cases += "</failure>";
    }
    cases += "</testcase>\n";
  };

  for (const Cell& cell : result.cells) {
    std::vector<std::string> broken;
    broken.reserve(cell.tally.violations.size());
    for (const Violation& violation : cell.tally.violations)
      broken.push_back(explain(violation) + "; replay: " + violation.replay);
    add(cell.label(), "properties", broken);
    for (const Expectation& each : cell.expectations) {
      add(cell.label(), each.metric,
          each.passed ? std::vector<std::string>{} : std::vector{explain(each)});
    }
  }
  if (result.partial) add("squall", "finished", {"the run was interrupted"});
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites tests=\"{0}\" failures=\"{1}\">\n"
      "  <testsuite name=\"{2}\" tests=\"{0}\" failures=\"{1}\" errors=\"0\">\n{3}  "
      "</testsuite>\n</testsuites>\n",
      tests, failures, escape_markup(title_of(result)), cases);
}

}  // namespace squall::reports
