#include "squall/sim/transports/enet/enet_backlog.hpp"

#include <cassert>
#include <utility>

namespace squall::sim {
namespace {

/// One call may send a window, read the ACKs for all of it, and send another.
constexpr std::size_t enet_reach =
    std::size_t{2} * (ENET_PROTOCOL_MAXIMUM_WINDOW_SIZE + ENET_PROTOCOL_MAXIMUM_MTU);

}  // namespace

void EnetBacklog::review(ENetPeer& peer) {
  ENetListNode& end = peer.outgoingCommands.sentinel;
  const bool has_sent =
      std::exchange(datagrams_sent_, peer.host->totalSentPackets) != peer.host->totalSentPackets;
  if (!has_sent && end.previous == last_shown_) return;

  std::size_t unsent = 0;
  ENetListNode* node = &end;
  while (node->next != &end && unsent <= enet_reach) {
    node = node->next;
    if (node == last_shown_) show_after(*node);
    const auto& command = *reinterpret_cast<const ENetOutgoingCommand*>(node);
    if (command.sendAttempts == 0) unsent += command.fragmentLength;
  }
  assert(first_hidden_ == nullptr);
  hide_after(*node, end);
}

bool EnetBacklog::give_back(ENetPeer& peer) {
  const bool has_any = first_hidden_ != nullptr;
  show_after(*peer.outgoingCommands.sentinel.previous);
  last_shown_ = nullptr;
  return has_any;
}

void EnetBacklog::show_after(ENetListNode& node) {
  if (first_hidden_ == nullptr) return;
  last_hidden_->next = node.next;
  node.next->previous = last_hidden_;
  first_hidden_->previous = &node;
  node.next = std::exchange(first_hidden_, nullptr);
}

void EnetBacklog::hide_after(ENetListNode& node, ENetListNode& end) {
  last_shown_ = &node;
  if (node.next == &end) return;
  first_hidden_ = std::exchange(node.next, &end);
  last_hidden_ = std::exchange(end.previous, &node);
}

}  // namespace squall::sim
