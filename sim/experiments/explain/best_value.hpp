#pragma once

#include <cmath>

#include "squall/sim/experiments/explain/changes.hpp"

namespace squall::sim {

/// What a change gains, and what it costs.
struct Bargain {
  double gain;
  double kbit_per_second;
  const Change* change;
};

/// Puts first the cheapest of those that give most of what the best does. `items` are best first.
template <class Item>
void lead_with_best_value(std::span<Item> items, auto bargain_of) {
  constexpr double most_of_it = 0.8;
  constexpr double much_the_same = 1.05;
  if (items.empty()) return;
  const double enough = most_of_it * bargain_of(items[0]).gain;
  const auto close = std::ranges::find_if(
      items, [&](const Item& each) { return !(bargain_of(each).gain >= enough); });
  if (close == items.begin()) return;
  double least = HUGE_VAL;
  for (const Item& each : std::span(items.begin(), close))
    least = std::min(least, bargain_of(each).kbit_per_second);
  const double best = bargain_of(items[0]).gain;
  const auto chosen = std::ranges::min_element(items.begin(), close, {}, [&](const Item& each) {
    const Bargain own = bargain_of(each);
    return std::tuple(own.kbit_per_second > much_the_same * least, own.gain < 0.97 * best,
                      changes_game(*own.change));
  });
  std::rotate(items.begin(), chosen, chosen + 1);
}

}  // namespace squall::sim
