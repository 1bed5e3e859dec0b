#include "squall/sim/network/link.hpp"

#include <algorithm>

namespace squall::sim {
namespace {

Duration exponential(Duration mean, Random& random) {
  return Duration(
      1 + static_cast<std::int64_t>(static_cast<double>(mean.count()) * random.exponential()));
}

}  // namespace

const char* name_of(Drop drop) {
  constexpr std::array names{"", "oversize", "queue", "loss", "script", "egress", "address"};
  return names.at(static_cast<std::size_t>(drop));
}

Link::Link(const Path& path, const Random& random)
    : conditions_(&path.usual),
      loss_(random.named("loss")),
      delay_(random.named("delay")),
      path_(&path) {
  const Conditions& usual = path.usual;
  const bool changes = !path.timeline.empty() || path.spells;
  if (!changes && path.script.empty() && !usual.capacity.limited() &&
      usual.duplicate + usual.corrupt + usual.reorder.share == 0)
    return;
  extras_ = std::make_unique<Extras>(Extras{random.named("duplicate"), random.named("corrupt"),
                                            random.named("reorder"), random.named("copy"),
                                            random.named("spells")});
  if (path.spells) extras_->spell_changes = exponential(path.spells->mean_gap, extras_->spells);
  if (changes) next_change_ = 0ns;
}

Fate Link::carry(Time now, std::size_t size, std::size_t headers) {
  if (now >= next_change_) update_conditions(now);
  Fate fate{.number = ++count_};
  cross(now, size + headers, fate);
  if (fate.drop != Drop::no) return fate;
  fate.copies[fate.copy_count++].arrives = arrival(now, delay_);
  if (extras_) add_faults(fate, now, size);
  return fate;
}

Fate Link::carry_perfectly(Time now) {
  // With no delay at all, two ends that answer each other at once would stop the clock.
  return {.number = ++count_,
          .copy_count = 1,
          .copies = {{{now + std::max<Duration>(path_->usual.delay.min, 1us)}}}};
}

void Link::update_conditions(Time now) {
  Extras& extras = *extras_;
  extras.conditions = path_->usual;
  conditions_ = &extras.conditions;
  if (const auto& spells = path_->spells) {
    while (extras.spell_changes <= now) {
      extras.in_spell = !extras.in_spell;
      extras.spell_changes +=
          exponential(extras.in_spell ? spells->mean_length : spells->mean_gap, extras.spells);
    }
    if (extras.in_spell) spells->patch.apply_to(extras.conditions);
  }
  next_change_ = extras.spell_changes;
  for (const Phase& phase : path_->timeline) {
    const auto [holds, changes] = phase.period.state_at(now);
    if (holds) phase.patch.apply_to(extras.conditions);
    next_change_ = std::min(next_change_, changes);
  }
}

/// Takes a packet past the MTU, the bottleneck and loss, and moves `time` on to when it is through.
void Link::cross(Time& time, std::size_t packet, Fate& fate) {
  if (packet <= conditions_->mtu || !conditions_->fragment_oversize) {
    fate.drop = packet <= conditions_->mtu ? cross_whole(time, packet) : Drop::oversize;
    return;
  }
  const Time sent = time;
  const std::size_t piece = (conditions_->mtu - ip_header_size) / 8 * 8;
  for (std::size_t left = packet - ip_header_size; left > 0;) {
    const std::size_t taken = left + ip_header_size <= conditions_->mtu ? left : piece;
    time = sent;
    const Drop drop = cross_whole(time, taken + ip_header_size);
    if (fate.drop == Drop::no) fate.drop = drop;
    left -= taken;
    if (left > 0) ++fate.more_fragments;
  }
}

Drop Link::cross_whole(Time& time, std::size_t packet) {
  if (const Capacity& capacity = conditions_->capacity; capacity.limited()) {
    const std::size_t queue = conditions_->queue.value_or(capacity.default_queue(conditions_->mtu));
    const auto leaves = extras_->bottleneck.pass(time, packet, capacity, queue);
    if (!leaves) return Drop::queue;
    time = *leaves;
  }
  return should_drop() ? Drop::loss : Drop::no;
}

bool Link::should_drop() {
  const Loss& loss = conditions_->loss;
  if (loss.to_bad == 0) return loss_.chance(loss.when_good);
  in_bad_state_ = in_bad_state_ ? !loss_.chance(loss.to_good) : loss_.chance(loss.to_bad);
  return loss_.chance(in_bad_state_ ? loss.when_bad : loss.when_good);
}

Time Link::arrival(Time sent, Random& random) {
  const Time arrives = sent + conditions_->delay.draw(random);
  last_arrival_ = std::max(last_arrival_, arrives);
  return conditions_->keep_order ? last_arrival_ : arrives;
}

void Link::add_faults(Fate& fate, Time sent, std::size_t size) {
  Extras& extras = *extras_;
  const auto damage_and_hold = [&](Copy& copy, Random& corrupt, Random& reorder) {
    if (size > 0 && corrupt.chance(conditions_->corrupt))
      copy.flipped_bit = static_cast<std::uint32_t>(corrupt.below(8 * size));
    if (reorder.chance(conditions_->reorder.share)) copy.arrives += conditions_->reorder.by;
  };
  damage_and_hold(fate.copies[0], extras.corrupt, extras.reorder);
  if (extras.duplicate.chance(conditions_->duplicate)) {
    fate.copies[fate.copy_count++].arrives = arrival(sent, extras.copy);
    damage_and_hold(fate.copies[1], extras.copy, extras.copy);
  }
  if (!path_->script.empty()) follow_script(fate, size);
}

void Link::follow_script(Fate& fate, std::size_t size) {
  auto& faults = extras_->faults;
  const auto& script = path_->script;
  for (std::size_t& next = extras_->next_fault;
       next < script.size() && script[next].datagram <= count_; ++next) {
    faults.push_back(&script[next]);
  }
  std::erase_if(
      faults, [&](const ScriptedFault* fault) { return fault->datagram + fault->count <= count_; });

  const Time on_time = fate.copies[0].arrives;
  const auto bits = static_cast<std::uint32_t>(8 * size);
  const auto within = [&](std::uint32_t bit) { return size == 0 ? Copy::intact : bit % bits; };
  for (const ScriptedFault* fault : faults) {
    switch (fault->action) {
      case ScriptedFault::Action::drop:
        fate = {.number = count_, .drop = Drop::script, .more_fragments = fate.more_fragments};
        return;
      case ScriptedFault::Action::duplicate:
        fate.copy_count = 2;
        fate.copies[1] = {on_time + fault->by, fault->bit ? within(*fault->bit) : Copy::intact};
        break;
      case ScriptedFault::Action::corrupt:
        fate.copies[0].flipped_bit = within(fault->bit.value_or(bits - 1));
        break;
      case ScriptedFault::Action::delay:
        fate.copies[0].arrives += fault->by;
        break;
    }
  }
}

}  // namespace squall::sim
