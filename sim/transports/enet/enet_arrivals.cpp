#include "squall/sim/transports/enet/enet_arrivals.hpp"

#include <algorithm>

namespace squall::sim {

void EnetArrivals::note(Bytes datagram, const ENetPeer& peer) {
  // Unsequenced messages are numbered across channels, and no message is on this one.
  constexpr std::uint8_t across_channels = 255;
  for_each_enet_command(datagram, [&](const EnetCommand& command) {
    const bool is_fragment = command.kind() == ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE_FRAGMENT;
    const bool is_sequenced =
        is_fragment || command.kind() == ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE;
    if (command.channel() >= peer.channelCount ||
        (!is_sequenced && command.kind() != ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED))
      return;
    const std::uint8_t sequence = is_sequenced ? command.channel() : across_channels;
    // All three kinds have their own number at the same place.
    const std::uint64_t id = std::uint64_t{sequence} << 32U |
                             std::uint64_t{command.number()} << 16U |
                             command.field<std::uint16_t>(
                                 offsetof(ENetProtocolSendUnreliable, unreliableSequenceNumber));
    if (is_copy(sequence, id) || (is_fragment && !completes(command, id))) return;
    remember(sequence, id);
    ++whole_;
    const std::uint16_t reached = peer.channels[command.channel()].incomingReliableSequenceNumber;
    const bool is_ahead = static_cast<std::int16_t>(command.number() - reached) > 0;
    if (is_sequenced && is_ahead && peer.state == ENET_PEER_STATE_CONNECTED) ++held_;
  });
}

bool EnetArrivals::is_copy(std::uint8_t sequence, std::uint64_t id) const {
  const auto highest = highest_.find(sequence);
  return highest != highest_.end() && id <= highest->second &&
         std::ranges::find(recent_, id) != recent_.end();
}

bool EnetArrivals::completes(const EnetCommand& fragment, std::uint64_t id) {
  constexpr std::size_t most_partials = 256;
  // ENet's largest message, in its smallest datagrams, has fewer.
  constexpr std::uint32_t most_fragments = 65536;
  const auto count =
      fragment.field<std::uint32_t>(offsetof(ENetProtocolSendFragment, fragmentCount));
  const auto place =
      fragment.field<std::uint32_t>(offsetof(ENetProtocolSendFragment, fragmentNumber));
  if (count > most_fragments) return false;
  auto partial = std::ranges::find(partials_, id, &Partial::id);
  if (partial == partials_.end()) {
    if (partials_.size() == most_partials) partials_.erase(partials_.begin());
    partial = partials_.insert(partials_.end(), {id, count, std::vector<bool>(count)});
  }
  if (place >= partial->has.size() || partial->has[place]) return false;
  partial->has[place] = true;
  if (--partial->missing > 0) return false;
  partials_.erase(partial);
  return true;
}

void EnetArrivals::remember(std::uint8_t sequence, std::uint64_t id) {
  std::uint64_t& highest = highest_[sequence];
  highest = std::max(highest, id);
  if (recent_.size() < remembered) {
    recent_.push_back(id);
  } else {
    recent_[oldest_++ % remembered] = id;
  }
}

void EnetArrivals::restart() {
  recent_.clear();
  highest_.clear();
  partials_.clear();
  oldest_ = 0;
}

std::uint64_t EnetArrivals::discarded(const ENetPeer& peer) const {
  std::uint64_t kept = delivered_;
  for (const ENetChannel& channel : std::span(peer.channels, peer.channelCount)) {
    const ENetListNode* const end = &channel.incomingUnreliableCommands.sentinel;
    for (const ENetListNode* node = end->next; node != end; node = node->next)
      kept += reinterpret_cast<const ENetIncomingCommand*>(node)->fragmentsRemaining == 0 ? 1 : 0;
  }
  return whole_ - std::min(whole_, kept);
}

}  // namespace squall::sim
