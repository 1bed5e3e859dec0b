#pragma once

#include <memory>

#include "squall/reports/verdict/figure_comparison.hpp"

namespace squall::reports {

/// Two cells by one figure.
struct Lead {
  /// In the figure's unit, or as a part of the larger where that is no share.
  [[nodiscard]] double size() const;

  const Cell* ahead = nullptr;
  const Cell* behind = nullptr;
  std::shared_ptr<const FigureComparison> by{};
};

/// How the transports stand at one sweep point.
struct Contest {
  enum class Outcome : std::uint8_t {
    nobody,     ///< None qualifies.
    walkover,   ///< Only `lead.ahead` takes part.
    unclear,    ///< The runs cannot tell whether `lead` matters.
    level,      ///< The runs show that no difference among the `rivals` matters.
    trade_off,  ///< `lead` is one way, and `reverse` the other.
    won,
  };
  /// One for each sweep point at which several transports were measured.
  static std::vector<Contest> all_in(const Result& result);

  [[nodiscard]] bool has_winner() const {
    return outcome == Outcome::walkover || outcome == Outcome::won;
  }

  Outcome outcome = Outcome::nobody;
  Lead lead{};
  Lead reverse{};
  /// If it is unclear or level: those that are not clearly behind, from the least bandwidth up.
  Cells rivals{};
  std::optional<std::uint64_t> runs_to_tell{};
  /// If it is level, but the messages that miss the deadline may be far later with one of them.
  bool tails_may_differ = false;
  /// The user's figure, if it could not see the difference and another had to decide.
  Lead blind{};
  /// Those that qualify, but were left out for failing expectations while another met its own.
  Cells short_of_goal{};
  const Cell* any = nullptr;  ///< A cell of its sweep point.
};

}  // namespace squall::reports
