#pragma once

#include "squall/reports/verdict/contest.hpp"

namespace squall::reports {

/// How a contest that somebody took part in came out, in whole sentences.
std::string tell(const Contest& contest, const Result& result);
struct Choice {
  std::string transports;
  std::string reason;
};
/// The same, short enough for a table.
Choice choice_in(const Contest& contest, const Result& result);
/// Such as "90.0% within 50ms and 99.0% within 100ms, at 80.0 kbit/s".
std::string all_shares(const Cell& cell, const Result& result);

}  // namespace squall::reports
