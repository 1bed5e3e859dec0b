// The competition is the other traffic on the clients' links: steady streams, and downloads by the
// same TCP that a game may use. Nothing judges them, and all that is kept is how much they deliver.
// The simulator and the real-time proxy both run it.
#pragma once

#include "squall/core/transport.hpp"
#include "squall/sim/network/network.hpp"

namespace squall::sim {

class Competition {
 public:
  /// The events of `wakings` are for `wake`. Goodput counts until `counts_until`.
  Competition(Network& network, Scheduler::Port wakings, std::uint64_t seed, Time counts_until)
      : network_(network),
        wakings_(wakings),
        random_(Random(seed).named("competing")),
        counts_until_(counts_until) {}

  /// Starts the flows that `paths` ask for. Both must last until `leave`.
  void join(const BothWays<Path>& paths, Line& line, std::uint32_t client);
  void leave(const Line& line);
  /// Ends every flow, and tells `report` its client and the bytes that it delivered.
  void stop(auto report) {
    for (std::unique_ptr<Rival>& rival : rivals_) {
      if (rival) report(rival->client, rival->delivered_bytes);
      rival.reset();
    }
  }

  void wake(std::uint32_t event);
  /// Takes the landing of a competitor's datagram.
  void land(std::uint32_t landing);
  /// Of payload, in order and once.
  [[nodiscard]] std::uint64_t delivered_bytes() const { return delivered_bytes_; }

 private:
  struct Rival {
    const Competitor& plan;
    Line& line;
    std::uint32_t client;
    Direction direction;
    std::size_t packet_size;
    Random random;
    Duration lag{};  ///< Behind its period, so that flows do not run in lock-step.
    Time changes = Time::min();
    Time wakes = never;
    std::uint64_t delivered_bytes = 0;
    std::uint16_t connection = 0;  ///< Tells its datagrams from those of the one before.
    BothWays<std::unique_ptr<Transport>>
        ends{};  ///< By the way they send. Null where there is none.
  };
  void start_or_stop(Rival& rival);
  void carry_output(std::uint32_t index, Direction sends);
  void count_delivery(Rival& rival, std::size_t bytes);
  void schedule(std::uint32_t index);

  Network& network_;
  Scheduler::Port wakings_;
  Random random_;
  Time counts_until_;
  std::vector<std::unique_ptr<Rival>> rivals_;  ///< Null once gone, so that numbers stay.
  Outbox outbox_;
  std::uint64_t delivered_bytes_ = 0;
};

}  // namespace squall::sim
