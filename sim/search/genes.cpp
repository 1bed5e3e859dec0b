#include "squall/sim/search/genes.hpp"

#include <ranges>

namespace squall::sim {

Dice Genes::dice(std::string_view part) const {
  for (const Variation& variation : std::views::reverse(variations_)) {
    Dice own(variation.random.named(part));
    if (own.one_in(variation.rarity)) return own;
  }
  return Dice(origin_.named(part));
}

Genes Genes::varied(Random random) const {
  Genes child = *this;
  const auto rarity = static_cast<std::uint64_t>(Dice(random.named("rarity")).scaled(3, 12));
  child.variations_.push_back({random.named("parts"), rarity});
  return child;
}

Genes Genes::made_long() const {
  Genes longer = *this;
  longer.is_long_ = true;
  return longer;
}

}  // namespace squall::sim
