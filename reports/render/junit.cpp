#include <fmt/format.h>

#include "squall/reports/render/render.hpp"
#include "squall/reports/render/tables.hpp"
#include "squall/reports/result/allowance.hpp"
#include "squall/reports/result/wording.hpp"
#include "squall/reports/verdict/answer.hpp"

namespace squall::reports {
namespace {

void add_checks(const Cell& cell, std::vector<Check>& checks) {
  Check& properties = checks.emplace_back(Check{cell.label(), "properties"});
  for (const Violation& violation : cell.tally.violations)
    properties.problems.push_back(explain(violation) + "; replay: " + violation.replay);
  if (!cell.untested.empty())
    checks.push_back({cell.label(), "events", {}, "untested: " + tell_untested(cell)});
  for (const Demand& demand : demands_on(cell)) {
    Check& check = checks.emplace_back(Check{cell.label(), demand.name});
    if (demand.outcome != Demand::Outcome::met) check.problems.push_back(demand.text);
  }
}

std::string test_case(const Check& check) {
  std::string text = fmt::format(R"(    <testcase classname="{}" name="{}">)",
                                 escape_markup(check.owner), escape_markup(check.name));
  if (!check.problems.empty()) {
    text += fmt::format(R"(<failure message="{}">)", escape_markup(check.problems[0]));
    for (const std::string& problem : check.problems) text += escape_markup(problem) + "\n";
    text += "</failure>";
  }
  if (!check.skipped.empty())
    text += fmt::format(R"(<skipped message="{}"/>)", escape_markup(check.skipped));
  return text + "</testcase>\n";
}

}  // namespace

std::string to_junit(const Result& result) {
  std::vector<Check> checks;
  for (const Cell& cell : result.cells) add_checks(cell, checks);
  if (result.ruling)
    checks.insert(checks.end(), result.ruling->checks.begin(), result.ruling->checks.end());
  if (result.partial) checks.push_back({"squall", "finished", {"the run was interrupted"}});

  std::size_t failures = 0;
  std::size_t skipped = 0;
  std::string cases;
  std::map<std::pair<std::string, std::string>, int> uses;
  for (Check& check : checks) {
    // Of the cases with one name, GitLab shows only the first.
    if (const int use = ++uses[{check.owner, check.name}]; use > 1)
      check.name += fmt::format(" ({})", use);
    failures += check.problems.empty() ? 0 : 1;
    skipped += check.skipped.empty() ? 0 : 1;
    cases += test_case(check);
  }
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites tests=\"{0}\" failures=\"{1}\">\n"
      "  <testsuite name=\"{2}\" tests=\"{0}\" failures=\"{1}\" errors=\"0\"{4}>\n{3}  "
      "</testsuite>\n</testsuites>\n",
      checks.size(), failures, escape_markup(title_of(result)), cases,
      skipped == 0 ? "" : fmt::format(R"( skipped="{}")", skipped));
}

}  // namespace squall::reports
