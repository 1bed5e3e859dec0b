#include "squall/sim/transports/enet/enet_backlog.hpp"

#include <algorithm>
#include <utility>

namespace squall::sim {
namespace {

constexpr std::size_t largest_enet_window = ENET_PROTOCOL_MAXIMUM_WINDOW_SIZE;

std::size_t unsent_bytes_of(const ENetListNode& node) {
  const auto& command = reinterpret_cast<const ENetOutgoingCommand&>(node);
  return command.sendAttempts == 0 ? command.fragmentLength : 0;
}

}  // namespace

void EnetBacklog::review(ENetPeer& peer) {
  const std::size_t room =
      largest_enet_window - std::min<std::size_t>(peer.reliableDataInTransit, largest_enet_window);
  ENetListNode& end = peer.outgoingCommands.sentinel;
  if (first_hidden_ != nullptr) show_after(*last_shown_);
  ENetListNode* node = &end;
  for (std::size_t unsent = 0; node->next != &end && unsent <= room;) {
    node = node->next;
    unsent += unsent_bytes_of(*node);
  }
  hide_after(*node, end);
}

void EnetBacklog::expect(std::size_t size, const ENetPeer& peer) {
  const std::size_t most_freed =
      std::min(size / sizeof(ENetProtocolAcknowledge) * peer.mtu, largest_enet_window);
  for (std::size_t shown = 0; first_hidden_ != nullptr && shown < most_freed;) {
    ENetListNode& node = *first_hidden_;
    first_hidden_ = &node == last_hidden_ ? nullptr : node.next;
    node.previous = last_shown_;
    node.next = last_shown_->next;
    node.next->previous = &node;
    last_shown_ = last_shown_->next = &node;
    shown += unsent_bytes_of(node);
  }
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
