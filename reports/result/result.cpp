#include "squall/reports/result/result.hpp"

#include "squall/reports/result/allowance.hpp"

namespace squall::reports {

bool Cell::failed() const {
  return !tally.violations.empty() || !std::ranges::all_of(expectations, &Expectation::passed) ||
         !flaws_not_allowed(*this).empty();
}

std::string Cell::point() const {
  std::string text;
  for (const Setting& setting : sweep)
    text += (text.empty() ? "" : ", ") + setting.key + "=" + setting.text();
  return text;
}

std::string Cell::label() const { return sweep.empty() ? transport : transport + " at " + point(); }

bool Ruling::failed() const {
  return std::ranges::any_of(checks, [](const Check& check) { return !check.problems.empty(); });
}

bool Result::failed() const {
  return partial || (ruling && ruling->failed()) || std::ranges::any_of(cells, &Cell::failed);
}

}  // namespace squall::reports
