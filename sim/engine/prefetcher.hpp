#pragma once

#include "squall/sim/engine/game/game.hpp"
#include "squall/sim/engine/host/hosts.hpp"
#include "squall/sim/engine/judge/judge.hpp"
#include "squall/sim/network/network.hpp"

namespace squall::sim {

/// Runs a few events ahead of a crowd, whose state is too large for the cache, and asks for what
/// each will touch. One object leads to the next, so it comes back to each event several times. It
/// only reads, and a wrong guess costs only time.
class Prefetcher {
 public:
  struct Parts {
    const Scheduler& scheduler;
    Hosts& hosts;
    const Network& network;
    const PerClient<std::unique_ptr<Line>>& lines;
    const OfferQueue& offers;
    const Game& game;
    Judge& judge;
  };
  /// Of the events that it looks at.
  struct Owners {
    [[nodiscard]] bool lands(Scheduler::Event event) const {
      return event.owner == landing || event.owner == thawed_landing;
    }

    std::uint32_t creation, landing, thawed_landing;
  };
  Prefetcher(const Parts& parts, const Owners& owners, std::span<const Flow> flows);

  // Each is called as one of its kind is about to be handled.
  void before_event();
  void before_alarm(std::span<const std::uint32_t> ringing, std::size_t turn);
  void before_offer();
  void before_datagram(const Host& host, std::span<const Outbox::Datagram> datagrams,
                       std::size_t turn);

  /// In place of those, for a few clients: asks at once for all that is due before `end`.
  void before_stride(Time end, std::span<const EgressGate::Waiting> waiting);

 private:
  struct Visit {
    const Host* host = nullptr;
    std::uint32_t client = 0;
    Direction sends = up;
    Call call = Call::tick;
  };

  void find_alarms();
  void fetch_event(Scheduler::Event event) const;
  void expect_sending(std::uint32_t client, Direction sends);
  [[nodiscard]] std::optional<Visit> visit_for(Scheduler::Event event) const;
  [[nodiscard]] std::optional<Visit> visit_for_alarm(std::uint32_t alarm) const;
  void expect(const Visit& visit);
  // Each of these may read what the one before has fetched; `Transport::prefetch_state` comes
  // second.
  void fetch_end(const Visit& visit);
  void fetch_buffers(const Visit& visit);

  Parts parts_;
  Owners owners_;
  BothWays<std::size_t> busiest_flow_{};
  BothWays<std::size_t> least_size_{SIZE_MAX, SIZE_MAX};  ///< Of any message.
  std::array<Visit, 8> visits_{};                         ///< The latest, in a ring.
  std::size_t visit_count_ = 0;
  std::vector<Visit> stride_;

  std::vector<std::uint32_t> alarms_;  ///< Due in the next stretch of time, and yet to be visited.
  Duration stretch_ = 50us;
  Time stretch_ends_ = Time::min();
  Time next_search_ = Time::min();
};

}  // namespace squall::sim
