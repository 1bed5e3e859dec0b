#include "squall/reports/result/result.hpp"

#include <nlohmann/json.hpp>

#include "squall/reports/result/allowance.hpp"
#include "squall/reports/result/json.hpp"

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

std::string Setting::brief() const {
  constexpr std::size_t longest = 24;
  const Json value = Json::parse(json);
  if (!value.is_object() || json.size() <= longest) return text();
  std::string first;
  for (const auto& [name, item] : value.items()) {
    if (item.is_structured()) continue;
    const std::string word = Setting{name, item.dump()}.text();
    if (!first.empty() && first.size() + word.size() > longest) break;
    first += (first.empty() ? "" : ",") + word;
  }
  return first.empty() ? text() : first;
}

}  // namespace squall::reports
