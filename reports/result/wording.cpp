#include "squall/reports/result/wording.hpp"

#include <fmt/format.h>

#include <fmt/ranges.h>
#include <cmath>

namespace squall::reports {

std::string percent(double share) {
  // Only all is 100% and only none is 0%.
  if (share > 0 && share < 0.0005) return "<0.1%";
  return fmt::format("{:.1f}%", 100 * (share < 1 ? std::min(share, 0.999) : share));
}

std::string reading_text(double value) {
  return fmt::format(fmt::runtime(std::abs(value) < 1000 ? "{:.4g}" : "{:.0f}"), value);
}

std::string quantile_text(const Histogram& histogram, double share) {
  return histogram.total == 0 ? "-" : fmt::format("{:.1f}", histogram.quantile(share));
}

std::string listed(std::vector<std::string> items, std::size_t most, std::string_view conjunction) {
  if (items.size() > most) {
    items[most] = fmt::format("{} more", items.size() - most);
    items.resize(most + 1);
  }
  if (items.size() < 2) return items.empty() ? "" : items[0];
  return fmt::format("{} {} {}", fmt::join(items.begin(), items.end() - 1, ", "), conjunction,
                     items.back());
}

std::string capitalised(std::string text) {
  if (!text.empty()) text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
  return text;
}

std::string at_point(const Cell& cell) {
  std::string text;
  for (const Setting& setting : cell.sweep)
    text += (text.empty() ? " at " : ", ") + setting.key + "=" + setting.brief();
  return text;
}

std::string bounds_of(const Expectation& expectation) {
  std::vector<std::string> bounds;
  if (expectation.min) bounds.push_back(fmt::format("at least {:.8g}", *expectation.min));
  if (expectation.max) bounds.push_back(fmt::format("at most {:.8g}", *expectation.max));
  return listed(bounds);
}

std::string explain(const Expectation& expectation) {
  return expectation.metric +
         (expectation.value ? fmt::format(" is {:.8g}", *expectation.value) : " has no value") +
         ", expected " + bounds_of(expectation);
}

std::string set_flags(const std::vector<std::string>& settings) {
  std::string flags;
  for (const std::string& setting : settings)
    flags += (flags.empty() ? "--set " : " --set ") + shell_word(setting);
  return flags;
}

std::string explain(const Violation& violation) {
  return fmt::format("{} at {:.3f} ms, seed {}: {}", violation.property,
                     static_cast<double>(violation.time_ns) / 1e6, violation.seed,
                     violation.detail);
}

}  // namespace squall::reports
