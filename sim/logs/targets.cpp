#include "squall/sim/logs/targets.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "squall/reports/tables.hpp"
#include "squall/sim/logs/log_text.hpp"

namespace squall::sim {

void Targets::count(std::string_view name, std::size_t replies) {
  auto known = replies_.find(name);
  if (known == replies_.end()) known = replies_.emplace(names_.emplace_back(name), 0).first;
  known->second += replies;
}

std::string Targets::choose(const std::optional<std::string>& wanted, ProbeLog& log) const {
  if (names_.empty()) return "";
  const auto all_but = [&](const std::string& chosen) {
    constexpr std::size_t few = 5;
    std::vector<std::string> others;
    for (const std::string& name : names_)
      if (name != chosen) others.push_back(quotable(name));
    return reports::listed(std::move(others), few, "and");
  };
  if (wanted) {
    if (replies_.contains(*wanted)) return *wanted;
    throw BadInput(
        fmt::format("--target: the log has no {}, only {}", quotable(*wanted), all_but(*wanted)));
  }
  const std::string& best = *std::ranges::max_element(
      names_, {}, [&](const std::string& name) { return replies_.at(name); });
  if (names_.size() > 1) {
    log.remarks.push_back(fmt::format(
        "Only {} is read, as it answered most; the log also has {}. Choose with --target.",
        quotable(best), all_but(best)));
  }
  return best;
}

}  // namespace squall::sim
