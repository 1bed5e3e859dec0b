#pragma once

#include "squall/core/ring.hpp"
#include "squall/sim/network/stage.hpp"

namespace squall::sim {

/// One queue under CoDel (RFC 8289): once its packets have waited more than `target` for a whole
/// `interval`, it drops from its head, ever more often, until they no longer do.
class CodelQueue {
 public:
  static constexpr Duration target = 5ms;
  static constexpr Duration interval = 100ms;

  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  void push(const Packet& packet);
  Packet pop_oldest();
  /// The next packet to send, if any is left. `backlog` is the bytes in all the bottleneck's
  /// queues, and loses those that are taken or dropped.
  std::optional<Packet> pop(Network& network, std::size_t& backlog);

 private:
  struct Head {
    std::optional<Packet> packet{};
    bool may_drop = false;
  };
  Head take_head(Time now, std::size_t& backlog);
  [[nodiscard]] Time drop_after(Time time) const;

  Ring<Packet> packets_;
  std::size_t bytes_ = 0;
  Time above_target_until_ = never;  ///< When it will have been above for an interval.
  bool is_dropping_ = false;
  Time next_drop_ = -1h;
  std::uint32_t drops_ = 0;
  std::uint32_t drops_at_start_ = 0;
};

}  // namespace squall::sim
