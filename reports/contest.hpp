#pragma once

#include "squall/reports/result.hpp"

namespace squall::reports {

/// Two cells' shares within one deadline.
struct Lead {
  [[nodiscard]] double size() const;

  const Cell* ahead = nullptr;
  const Cell* behind = nullptr;
  std::size_t deadline = 0;
};

/// How the transports stand at one sweep point. Only those without a flaw take part.
struct Contest {
  enum class Outcome : std::uint8_t {
    nobody,     ///< None qualifies.
    walkover,   ///< Only `lead.ahead` does.
    unclear,    ///< `lead` is within noise, as it is at every deadline.
    trade_off,  ///< `lead` is clear, but so is `reverse`, at another deadline.
    won,
  };
  static Contest among(const std::vector<const Cell*>& cells);
  /// By the result's `rank_by`, if it has one. A trade-off is then with what that figure hides.
  static Contest among(const std::vector<const Cell*>& cells, const Result& result);
  /// One for each sweep point at which several transports were measured.
  static std::vector<Contest> all_in(const Result& result);

  [[nodiscard]] bool has_winner() const {
    return outcome == Outcome::walkover || outcome == Outcome::won;
  }

  Outcome outcome = Outcome::nobody;
  Lead lead{};
  Lead reverse{};
  const Cell* any = nullptr;  ///< A cell of its sweep point.
  /// If it is unclear: all that are not clearly behind the first, from the least bandwidth up.
  std::vector<const Cell*> level{};
};

}  // namespace squall::reports
