#include "squall/sim/experiments/hunt/case_seed.hpp"

#include <ranges>

namespace squall::sim {

Draws CaseSeed::draws(std::string_view part) const {
  for (const Variation& variation : std::views::reverse(variations_)) {
    Draws own(variation.random.named(part));
    if (own.one_in(variation.rarity)) return own;
  }
  return Draws(origin_.named(part));
}

CaseSeed CaseSeed::varied(Random random) const {
  CaseSeed child = *this;
  const auto rarity = static_cast<std::uint64_t>(Draws(random.named("rarity")).scaled(3, 12));
  child.variations_.push_back({random.named("parts"), rarity});
  return child;
}

CaseSeed CaseSeed::made_long() const {
  CaseSeed longer = *this;
  longer.is_long_ = true;
  return longer;
}

}  // namespace squall::sim
