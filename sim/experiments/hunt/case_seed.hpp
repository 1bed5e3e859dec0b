#pragma once

#include <vector>

#include "squall/sim/transports/draws.hpp"

namespace squall::sim {

/// Where a case comes from. Each of its parts has draws of its own, so some can be drawn afresh
/// while the rest stay; and whatever is drawn is a valid case, within the transport's promises.
class CaseSeed {
 public:
  explicit CaseSeed(Random origin) : origin_(origin) {}

  [[nodiscard]] Draws draws(std::string_view part) const;
  /// With a few parts, picked by `random`, drawn afresh.
  [[nodiscard]] CaseSeed varied(Random random) const;
  /// Of a case with enough messages to wrap a 16-bit number.
  [[nodiscard]] CaseSeed made_long() const;
  [[nodiscard]] bool is_long() const { return is_long_; }

 private:
  struct Variation {
    Random random;
    std::uint64_t rarity;  ///< It touches one part in so many.
  };

  Random origin_;
  std::vector<Variation> variations_;
  bool is_long_ = false;
};

}  // namespace squall::sim
