#include "squall/sim/network/weather.hpp"

#include <algorithm>

#include "squall/sim/network/spans.hpp"

namespace squall::sim {

Weather::Weather(const Path& path, const Random& random, const Stratified& start)
    : conditions_(&path.usual) {
  if (path.timeline.empty() && !path.spells) return;
  changes_ = std::make_unique<Changes>(Changes{path, random.named("spells")});
  next_change_ = Time::min();
  if (!path.spells) return;

  // One draw says whether it begins in a spell, and how much of that spell or gap is left.
  const auto length = static_cast<double>(path.spells->mean_length.count());
  const auto gap = static_cast<double>(path.spells->mean_gap.count());
  const double place = start.named("spells").uniform() * (length + gap);
  changes_->in_spell = place < length;
  const double left = changes_->in_spell ? -length * portable_log((length - place) / length)
                                         : -gap * portable_log((place - length + 1) / (gap + 1));
  changes_->spell_changes = Duration(static_cast<std::int64_t>(left)) - longest_head_start;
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
