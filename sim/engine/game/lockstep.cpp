#include "squall/sim/engine/game/lockstep.hpp"

#include <cmath>

#include "squall/sim/scenario/round.hpp"

namespace squall::sim {

Lockstep::Lockstep(const GameParts& parts, const LockstepRules& rules)
    : parts_(parts),
      rules_(rules),
      period_(std::llround(1e9 / rules.rate)),
      round_(round_of(parts.spec)),
      players_(parts.spec.clients,
               [&](std::uint32_t client) { return Player{group_of(parts.spec.scenario, client)}; }),
      oldest_turn_(rules.input_delay),
      unsent_turn_(rules.input_delay),
      counts_(parts.spec.scenario.groups.size()) {
  if (const Flow& turns = parts.spec.scenario.flows[parts.flow(down)]; turns.is_packed())
    packer_.emplace(turns);
  for (const std::uint32_t client : round_) {
    // The turns before the first input need nothing.
    for (std::uint32_t i = 0; i < rules.input_delay; ++i) players_[client].has_come.push_back(1);
    parts_.events.schedule(parts_.machines.when_running(client, up, 0ns), client);
  }
}

void Lockstep::create(std::uint32_t event) {
  if (parts_.is_over()) return;
  if (event == server_event) {
    std::uint32_t end = unsent_turn_;
    for (std::uint32_t number = end; number - oldest_turn_ < turns_.size(); ++number) {
      if (turn(number).deadline <= parts_.now()) end = number + 1;
    }
    send_turns_before(end);
  } else if (Player& player = players_[event];
             !player.has_come.empty() && player.has_come.front() != 0) {
    start_turn(event);
  } else {
    player.waiting_since = parts_.now();
  }
}

void Lockstep::start_turn(std::uint32_t client) {
  Player& player = players_[client];
  const std::uint32_t number = player.next_turn++;
  player.has_come.pop_front();
  ++counts_[player.group].turns_played;
  parts_.show({client, parts_.flow(down), parts_.now(), number * period_, (number + 1) * period_});
  parts_.offers.add() = {{.created = parts_.now(),
                          .size = rules_.input,
                          .flow = parts_.flow(up),
                          .note = number + rules_.input_delay},
                         client,
                         up};
  if (const Time next = parts_.now() + period_; next < parts_.spec.scenario.duration)
    parts_.events.schedule(parts_.machines.when_running(client, up, next), client);
  if (number < oldest_turn_) return;
  ++turn(number).started_by;
  while (!turns_.empty() && turns_.front().started_by == round_.size() &&
         turns_.front().inputs == round_.size())
    retire_oldest_turn();
}

void Lockstep::end_wait(Player& player, Time until) {
  constexpr Duration felt = 100ms;
  const Duration waited = until - std::exchange(player.waiting_since, never);
  if (waited > 0ns) turn(player.next_turn).has_delayed = true;
  if (waited <= felt) return;
  reports::LockstepTally& counts = counts_[player.group];
  ++counts.stalls;
  counts.longest_stall_us =
      std::max(counts.longest_stall_us, static_cast<std::uint64_t>(waited / 1us));
}

void Lockstep::receive(std::uint32_t client, const Entry& entry) {
  entry.flow == parts_.flow(up) ? take_input(client, entry.note) : take_turn(client, entry.note);
}

void Lockstep::take_turn(std::uint32_t client, std::uint32_t number) {
  Player& player = players_[client];
  if (parts_.is_over() || number < player.next_turn) return;
  const std::uint32_t ahead = number - player.next_turn;
  while (player.has_come.size() <= ahead) player.has_come.push_back(0);
  player.has_come[ahead] = 1;
  if (ahead > 0 || player.waiting_since == never) return;
  end_wait(player, parts_.now());
  start_turn(client);
}

void Lockstep::take_input(std::uint32_t client, std::uint32_t number) {
  if (number < oldest_turn_) return;
  Turn& its = turn(number);
  its.last_group = players_[client].group;
  ++its.inputs_by_group[its.last_group];
  const bool is_first = ++its.inputs == 1;
  if (parts_.is_over() || number < unsent_turn_) return;
  if (is_first && rules_.wait != never) {
    its.deadline = parts_.now() + rules_.wait;
    parts_.events.schedule(parts_.machines.when_running(client, down, its.deadline), server_event);
  }
  send_turns_before(unsent_turn_);
}

/// Those too that have every input, in order.
void Lockstep::send_turns_before(std::uint32_t end) {
  for (; unsent_turn_ < end || turn(unsent_turn_).inputs == round_.size(); ++unsent_turn_) {
    const Turn& its = turn(unsent_turn_);
    for (std::size_t group = 0; group < counts_.size(); ++group) {
      const std::uint32_t players = parts_.spec.scenario.groups[group].count;
      counts_[group].inputs_due += players;
      counts_[group].late_inputs += players - its.inputs_by_group[group];
    }
    const Entry whole{.created = parts_.now(),
                      .size = rules_.input * std::max(its.inputs, 1U),
                      .flow = parts_.flow(down),
                      .note = unsent_turn_};
    const auto offer = [&](const Entry& entry) {
      for (const std::uint32_t client : round_) parts_.offers.add() = {entry, client, down};
    };
    packer_ ? packer_->pack(whole, offer) : offer(whole);
  }
}

Lockstep::Turn& Lockstep::turn(std::uint32_t number) {
  while (turns_.size() <= number - oldest_turn_) {
    Turn& added = turns_.extend();
    added = {std::move(added.inputs_by_group)};
    added.inputs_by_group.assign(counts_.size(), 0);
  }
  return turns_[number - oldest_turn_];
}

void Lockstep::retire_oldest_turn() {
  const Turn& oldest = turns_.front();
  std::size_t blamed = oldest.last_group;
  // An input that never came would have been the last.
  for (std::size_t group = 0, most_missing = 0; group < counts_.size(); ++group) {
    const std::size_t missing =
        parts_.spec.scenario.groups[group].count - oldest.inputs_by_group[group];
    if (missing > most_missing) std::tie(blamed, most_missing) = std::pair(group, missing);
  }
  counts_[blamed].delayed_turns += oldest.has_delayed ? 1 : 0;
  turns_.pop_front();
  ++oldest_turn_;
}

void Lockstep::finish(reports::Tally& tally) {
  const Time end = parts_.spec.scenario.duration;
  for (Player& player : players_) {
    if (player.waiting_since != never) end_wait(player, end);
    counts_[player.group].turns_allowed +=
        static_cast<std::uint64_t>(round_up(end, period_) / period_);
  }
  while (!turns_.empty()) retire_oldest_turn();
  for (std::size_t group = 0; group < counts_.size(); ++group)
    merge(tally.groups[group].game, {.lockstep = counts_[group]});
}

}  // namespace squall::sim
