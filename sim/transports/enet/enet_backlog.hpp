#pragma once

#include <enet/enet.h>

namespace squall::sim {

/// ENet walks its whole queue on every call, so a backlog would take quadratic time. This keeps out
/// of its sight the reliable commands that are too far back for its next call to send.
class EnetBacklog {
 public:
  EnetBacklog() = default;
  EnetBacklog(const EnetBacklog&) = delete;
  EnetBacklog& operator=(const EnetBacklog&) = delete;
  ~EnetBacklog() = default;

  /// Call it when ENet has sent all that it may.
  void review(ENetPeer& peer);
  /// Call it before ENet reads a datagram of this size, whose ACKs may make room for more.
  void expect(std::size_t size, const ENetPeer& peer);
  /// Puts them all at the end of the queue, for ENet to free. False if there were none.
  bool give_back(ENetPeer& peer);

 private:
  void show_after(ENetListNode& node);
  void hide_after(ENetListNode& node, ENetListNode& end);

  ENetListNode* first_hidden_ = nullptr;
  ENetListNode* last_hidden_ = nullptr;
  ENetListNode* last_shown_ = nullptr;  ///< The hidden ones belong after it.
};

}  // namespace squall::sim
