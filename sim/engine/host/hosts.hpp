#pragma once

#include <deque>

#include "squall/reports/result/tally.hpp"
#include "squall/sim/engine/host/host.hpp"
#include "squall/sim/engine/host/machines.hpp"

namespace squall::sim {

/// The clients' hosts and the server's.
class Hosts {
 public:
  Hosts(const RunSpec& spec, Scheduler& scheduler, bool every_tick);
  Hosts(const Hosts&) = delete;
  Hosts& operator=(const Hosts&) = delete;

  Host& with_alarm(std::uint32_t alarm) { return hosts_[alarm]; }
  /// The end of a client's connection that sends in this direction.
  Host& of(std::uint32_t client, Direction sends) {
    assert(place_of(client) < round_.size() && round_[place_of(client)] == client);
    if (shared_count_ == 0) return hosts_[2 * place_of(client) + sends];
    return hosts_[sends == up ? shared_count_ + place_of(client) : client % shared_count_];
  }
  /// In the run's round, which is also the order of their alarms.
  [[nodiscard]] std::uint32_t place_of(std::uint32_t client) const { return places_[client]; }
  /// Whose host that is, and which way it sends, without a look at the host itself.
  [[nodiscard]] std::pair<std::uint32_t, Direction> end_with_alarm(std::uint32_t alarm) const {
    if (alarm < shared_count_) return {Host::many, down};
    if (shared_count_ > 0) return {round_[alarm - shared_count_], up};
    return {round_[alarm / 2], alarm % 2 == 0 ? up : down};
  }
  Machines& machines() { return machines_; }

  void skip_idle_ticks() { std::ranges::for_each(hosts_, &Host::skip_idle_ticks); }
  [[nodiscard]] bool couple_clients() const {
    return std::ranges::any_of(hosts_, &Host::couples_clients);
  }
  [[nodiscard]] reports::Counts counters() const;

 private:
  /// What the hosts of one process share.
  struct Process {
    Machine* machine;
    Time start;
    Inbox* inbox;
  };
  Process start_process(const RunSpec& spec, Direction sends, std::uint32_t number);

  std::vector<std::uint32_t> round_;
  PerClient<std::uint32_t> places_;
  std::uint32_t shared_count_;  ///< These come first, and then each client's own.
  Machines machines_;
  std::deque<Inbox> inboxes_;
  std::vector<Host> hosts_;
};

}  // namespace squall::sim
