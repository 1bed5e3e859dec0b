#include "squall/sim/engine/game/rollback.hpp"

#include "squall/sim/base/stratified.hpp"
#include "squall/sim/scenario/round.hpp"

namespace squall::sim {
namespace {

constexpr std::uint32_t peer_message_kinds = 4;

Entry entry_for(const PeerMessage& message, Time now, std::uint8_t flow) {
  return {.created = now,
          .size = message.size,
          .flow = flow,
          .serial = static_cast<std::uint32_t>(message.value),
          .note = static_cast<std::uint32_t>(message.acknowledged + 1) * peer_message_kinds +
                  static_cast<std::uint32_t>(message.kind)};
}

PeerMessage message_in(const Entry& entry) {
  return {static_cast<PeerMessage::Kind>(entry.note % peer_message_kinds),
          static_cast<std::int32_t>(entry.serial),
          static_cast<std::int32_t>(entry.note / peer_message_kinds) - 1,
          static_cast<std::int32_t>(entry.created / 1ms)};
}

}  // namespace

Rollback::Rollback(const GameParts& parts, const RollbackRules& rules)
    : parts_(parts), matches_(parts.spec.clients, [&](std::uint32_t client) {
        const double phase = Stratified(parts.spec.seed).named("peer").numbered(client).uniform();
        return Match{{RollbackPeer(rules), RollbackPeer(rules)},
                     {FrameClock(parts, client, up, 0), FrameClock(parts, client, down, phase)},
                     {.by_depth = std::vector<std::uint64_t>(rules.max_rollback + 1)}};
      }) {
  for (const std::uint32_t client : round_of(parts.spec)) {
    for (const Direction sends : {up, down}) schedule_next(2 * client + sends);
  }
}

void Rollback::create(std::uint32_t event) {
  if (parts_.is_over()) return;
  Match& match = matches_[event / 2];
  RollbackPeer& peer = match.peers[event % 2];
  const Time before = parts_.on_view == nullptr ? Time() : peer.played();
  const std::uint32_t depth =
      peer.tick(parts_.now(), match.counts, [this, event](const PeerMessage& message) {
        const auto sends = static_cast<Direction>(event % 2);
        parts_.offers.add() = {entry_for(message, parts_.now(), parts_.flow(sends)), event / 2,
                               sends, false, matches_[event / 2].clocks[sends].is_on_ticks()};
      });
  if (parts_.on_view != nullptr && event % 2 == up)
    parts_.show({event / 2, parts_.flow(down), parts_.now(), before, peer.played(),
                 peer.confirmed(), depth});
}

void Rollback::schedule_next(std::uint32_t event) {
  matches_[event / 2].clocks[event % 2].schedule_next(parts_, event);
}

void Rollback::receive(std::uint32_t client, const Entry& entry) {
  if (!parts_.is_over())
    matches_[client].peers[entry.flow == parts_.flow(up) ? down : up].receive(message_in(entry));
}

void Rollback::finish(reports::Tally& tally) {
  for (std::uint32_t client = parts_.spec.clients.begin; client < parts_.spec.clients.end;
       ++client) {
    reports::RollbackTally& counts = matches_[client].counts;
    if (counts.rollbacks() > 0)
      counts.depth_millionths =
          reports::Spread::of(1'000'000 * counts.frames() / counts.rollbacks());
    merge(tally.groups[group_of(parts_.spec.scenario, client)].game, {.rollback = counts});
  }
}

}  // namespace squall::sim
