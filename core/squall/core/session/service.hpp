// KCP has no connections, identity or liveness; this layer adds them. A `Service` owns one UDP
// port and any number of sessions, and a `Client` is the other end of one of them. A session
// follows its client to a new address, but nothing here authenticates anyone.
#pragma once

#include <functional>
#include <memory>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "squall/core/session/session.hpp"
#include "squall/core/session/slot_index.hpp"
#include "squall/core/timer_queue.hpp"

namespace squall::session {

class Service final : public Transport {
 public:
  /// Decides whether a session id may join.
  using Admission = std::function<bool(Peer)>;

  Service(const Options& options, const Placement& placement, Admission admit);

  /// Begins a session with another service. False if the conv is in use.
  bool open(Time now, Peer id, std::uint32_t conv, Address to, Outbox& out);
  SendResult send(Time now, const Message& message, Outbox& out) override;
  /// Returns how many sessions took the message.
  std::size_t broadcast(Time now, Bytes message, Outbox& out);
  void close(Time now, Peer id, Outbox& out);
  void retune(Time now, Peer id, const Retuning& retuning);
  [[nodiscard]] const Statistics& statistics() const { return statistics_; }
  [[nodiscard]] const Session* find(Peer id) const;
  [[nodiscard]] std::size_t pending_count() const { return pending_.size(); }

  void receive(Time now, const Route& route, Bytes datagram, Outbox& out) override;
  void tick(Time now, Outbox& out) override;
  void command(Time now, const Command& command, Outbox& out) override;
  [[nodiscard]] Time next_wake() const override;
  [[nodiscard]] Promises promises() const override { return promises_of(options_); }
  [[nodiscard]] Counters counters() const override { return statistics_.counters(); }
  void prefetch_state(Peer peer) const override;
  void prefetch_buffers(Peer peer, Call call) const override;

 private:
  struct alignas(cache_line) Slot {
    Session session;
    std::size_t pending_bytes = 0;
    std::uint64_t pending_order = 0;  ///< 0 once it has been accepted.
  };
  struct Closed {
    std::uint32_t conv;
    std::uint32_t attempt;
    Time heard;
  };
  Context context(Time now, Outbox& out) { return {now, out, options_, statistics_}; }
  std::uint32_t add(Time now, std::uint32_t conv, Address peer);
  std::uint32_t add_pending(Time now, std::uint32_t conv, Address peer);
  void take_frame(const Context& context, Address from, std::uint32_t conv, Bytes kcp_bytes);
  /// For a frame that cannot open a session.
  template <class Frame>
  void take_side_frame(const Context& context, Address from, const Frame& frame);
  void take_pending(const Context& context, Address from, std::uint32_t conv, Bytes kcp_bytes);
  [[nodiscard]] bool is_outdated(Time now, Hello hello) const;
  void judge(const Context& context, std::uint32_t slot, Hello hello);
  void bind(const Context& context, std::uint32_t slot, Peer id);
  void prefetch_due(std::size_t turn) const;
  void review(std::uint32_t slot);
  void remove(std::uint32_t slot);

  Options options_;
  Placement placement_;
  Admission admit_;
  std::vector<std::unique_ptr<Slot>> slots_;
  std::vector<std::uint32_t> free_slots_;
  SlotIndex slot_of_conv_;
  SlotIndex slot_of_peer_;
  std::set<std::pair<std::uint64_t, std::uint32_t>> pending_;  ///< Oldest first.
  std::uint64_t pending_opened_ = 0;
  std::unordered_set<std::uint32_t> closed_convs_;
  Ring<std::pair<std::uint32_t, Peer>> closed_order_;
  std::unordered_map<Peer, Closed> last_closed_;
  TimerQueue timers_;
  std::vector<std::uint32_t> due_;
  Buffer scratch_;
  Statistics statistics_;
};

}  // namespace squall::session
