#include "squall/sim/network/weather.hpp"

#include <algorithm>

#include "squall/sim/network/spans.hpp"

namespace squall::sim {

Weather::Weather(const Path& path, const Random& random) : conditions_(&path.usual) {
  if (path.timeline.empty() && !path.spells) return;
  changes_ = std::make_unique<Changes>(Changes{path, random.named("spells")});
  if (path.spells)
    changes_->spell_changes = exponential_span(path.spells->mean_gap, changes_->spells);
  next_change_ = 0ns;
}

void Weather::change(Time now) {
  auto& [path, random, conditions, in_spell, spell_changes] = *changes_;
  conditions = path.usual;
  conditions_ = &conditions;
  if (const auto& spells = path.spells) {
    while (spell_changes <= now) {
      in_spell = !in_spell;
      spell_changes += exponential_span(in_spell ? spells->mean_length : spells->mean_gap, random);
    }
    if (in_spell) spells->patch.apply_to(conditions);
  }
  next_change_ = spell_changes;
  for (const Phase& phase : path.timeline) {
    const auto [holds, changes] = phase.period.state_at(now);
    if (holds) phase.patch.apply_to(conditions);
    next_change_ = std::min(next_change_, changes);
  }
}

}  // namespace squall::sim
