#include "squall/reports/verdict/failures.hpp"

#include <fmt/format.h>

#include "squall/reports/result/allowance.hpp"
#include "squall/reports/result/finding_titles.hpp"
#include "squall/reports/result/metric.hpp"
#include "squall/reports/result/wording.hpp"

namespace squall::reports {
namespace {

std::string tell_missed(const Expectation& expectation) {
  const auto metric = Metric::named(expectation.metric);
  if (!metric || !expectation.value) return explain(expectation);
  const bool is_low = expectation.value < expectation.min;
  const std::optional<double> bound = is_low ? expectation.min : expectation.max;
  // Rounding may make the two look the same.
  if (metric->in_words(bound) == metric->in_words(expectation.value)) return explain(expectation);
  return fmt::format("{}, where at {} {} is expected ({})", metric->clause(expectation.value),
                     is_low ? "least" : "most", metric->in_words(bound), expectation.metric);
}

}  // namespace

std::vector<Failure> failures_of(const Result& result) {
  std::vector<Failure> failures;
  for (const Cell& cell : result.cells) {
    Counts unreported = cell.tally.failed_runs;
    for (const Violation& violation : cell.tally.violations) {
      if (const auto runs = unreported.extract(violation.property))
        failures.push_back(
            {&cell,
             fmt::format("With {}{}, {}, in {} of {} runs.", cell.transport, at_point(cell),
                         meaning_of_property(violation.property), runs.mapped(), cell.tally.runs),
             &violation});
    }
  }
  for (const Cell& cell : result.cells) {
    const std::vector<Demand> demands = demands_on(cell);
    for (std::size_t i = 0; i < demands.size(); ++i) {
      if (demands[i].outcome == Demand::Outcome::met) continue;
      const bool is_plain = i < cell.expectations.size() && cell.untested.empty();
      failures.push_back(
          {&cell, fmt::format("With {}{}, {}.", cell.transport, at_point(cell),
                              is_plain ? tell_missed(cell.expectations[i]) : demands[i].text)});
    }
  }
  return failures;
}

}  // namespace squall::reports
