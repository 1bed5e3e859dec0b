#pragma once

#include <vector>

#include "squall/sim/transports/dice.hpp"

namespace squall::sim {

/// Where a case comes from. Each of its parts has dice of its own, so some can be drawn afresh
/// while the rest stay; and whatever is drawn is a valid case, within the transport's promises.
class Genes {
 public:
  explicit Genes(Random origin) : origin_(origin) {}

  [[nodiscard]] Dice dice(std::string_view part) const;
  /// With a few parts, picked by `random`, drawn afresh.
  [[nodiscard]] Genes varied(Random random) const;
  /// Of a case with enough messages to wrap a 16-bit number.
  [[nodiscard]] Genes made_long() const;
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
