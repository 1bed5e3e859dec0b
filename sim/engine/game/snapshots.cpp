#include "squall/sim/engine/game/snapshots.hpp"

#include "squall/sim/scenario/round.hpp"

namespace squall::sim {

Snapshots::Snapshots(const GameParts& parts, const SnapshotRules& rules)
    : parts_(parts),
      rules_(rules),
      connections_(parts.spec.clients,
                   [&](std::uint32_t client) {
                     const Scenario& scenario = parts.spec.scenario;
                     const Flow& flow = scenario.flows[parts.flow(down)];
                     const Random phases = Random(parts.spec.seed).named("frames");
                     return Connection{
                         {FrameClock(parts, client, up, phases.numbered(client).uniform()),
                          FrameClock(parts, client, down, phases.named("server").uniform())},
                         Packer(std::min(flow.split, parts.spec.largest_message_of(flow))),
                         Screen(rules.buffer, scenario.duration),
                         group_of(scenario, client)};
                   }),
      counts_(parts.spec.scenario.groups.size()) {
  for (const std::uint32_t client : round_of(parts.spec)) {
    for (const Direction sends : {up, down}) schedule_next(2 * client + sends);
  }
}

void Snapshots::create(std::uint32_t event) {
  const std::uint32_t client = event / 2;
  if (parts_.is_over()) return;
  if (event % 2 == down) {
    send_snapshot(client);
    return;
  }
  const Connection& connection = connections_[client];
  parts_.offers.add() = {{.created = parts_.now(),
                          .size = rules_.input,
                          .flow = parts_.flow(up),
                          .note = connection.newest_received},
                         client,
                         up,
                         false,
                         connection.clocks[up].is_on_ticks()};
}

void Snapshots::send_snapshot(std::uint32_t client) {
  Connection& connection = connections_[client];
  const std::uint32_t tick = connection.newest_sent = connection.clocks[down].frame() + 1;
  const std::uint64_t changed =
      std::uint64_t{rules_.change} * (tick - connection.newest_acknowledged);
  const bool is_full = connection.newest_acknowledged == 0 || changed >= rules_.full;
  const std::uint32_t size = is_full ? rules_.full : static_cast<std::uint32_t>(changed);
  ++counts_[connection.group].by_size[size];
  counts_[connection.group].full += is_full ? 1 : 0;
  connection.packer.pack(
      {.created = parts_.now(), .size = size, .flow = parts_.flow(down), .note = tick},
      [&](const Entry& piece) {
        parts_.offers.add() = {piece, client, down, false, connection.clocks[down].is_on_ticks()};
      });
}

void Snapshots::schedule_next(std::uint32_t event) {
  connections_[event / 2].clocks[event % 2].schedule_next(parts_, event);
}

void Snapshots::receive(std::uint32_t client, const Entry& entry) {
  Connection& connection = connections_[client];
  if (parts_.now() >= parts_.spec.drain_ends()) return;
  if (entry.flow == parts_.flow(up)) {
    connection.newest_acknowledged = std::max(connection.newest_acknowledged, entry.note);
    connection.unshown.push_back({entry.created, connection.newest_sent});
  } else if (entry.note > connection.newest_received) {
    take_snapshot(connection, entry);
    parts_.show({client, entry.flow, parts_.now(),
                 std::min(connection.screen.position(parts_.now()), entry.created), entry.created});
  }
}

void Snapshots::take_snapshot(Connection& connection, const Entry& entry) {
  connection.newest_received = entry.note;
  const Time shown = connection.screen.take(parts_.now(), entry.created);
  for (Ring<AppliedInput>& inputs = connection.unshown;
       !inputs.empty() && inputs.front().after_tick < entry.note; inputs.pop_front())
    counts_[connection.group].input_to_screen.record(
        static_cast<std::uint64_t>((shown - inputs.front().created).count()));
}

void Snapshots::finish(reports::Tally& tally) {
  for (const Connection& connection : connections_)
    counts_[connection.group].starved_us +=
        static_cast<std::uint64_t>(connection.screen.starved() / 1us);
  for (std::size_t group = 0; group < counts_.size(); ++group)
    merge(tally.groups[group].game, {.snapshots = counts_[group]});
}

}  // namespace squall::sim
