// What a reader should be told beyond who leads.
#pragma once

#include "squall/reports/verdict/contest.hpp"

namespace squall::reports {

/// The figure that decides, or else the share within each deadline.
std::vector<Metric> deciding_figures(const Result& result);

/// These are sentences that each follow a space. What each swept key changed, best for `transport`.
std::string tell_sweep(const Result& result, const std::string& transport);
/// The transport that is far behind at a contest's point, if one is, and why.
std::string tell_last_place(const Contest& contest, const Result& result);

/// Of the deciding figures, in these pairs of a baseline's cell and the result's. It ends in a
/// space.
std::string tell_largest_change(const Result& result, const Result& baseline,
                                std::span<const std::pair<const Cell*, const Cell*>> cells);

/// One finding, of the cell that it harms most.
struct Highlight {
  const Cell* cell;
  const Finding* finding;
  std::size_t others = 0;  ///< The further cells that have it.
};
/// Each id once, from the one that matters most.
std::vector<Highlight> highlights_of(const Result& result);

}  // namespace squall::reports
