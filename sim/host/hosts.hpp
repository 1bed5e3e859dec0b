#pragma once

#include <deque>

#include "squall/reports/tally.hpp"
#include "squall/sim/host/host.hpp"
#include "squall/sim/host/machines.hpp"

namespace squall::sim {

/// The clients' hosts and the server's.
class Hosts {
 public:
  Hosts(const Cast& cast, Scheduler& scheduler, bool every_tick);
  Hosts(const Hosts&) = delete;
  Hosts& operator=(const Hosts&) = delete;

  Host& with_alarm(std::uint32_t alarm) { return hosts_[alarm]; }
  /// The end of a client's connection that sends in this direction.
  Host& of(std::uint32_t client, Direction sends) { return hosts_[ends_[client][sends]]; }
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
  Process start_process(const Cast& cast, Direction sends, std::uint32_t number);

  Machines machines_;
  std::deque<Inbox> inboxes_;
  std::vector<Host> hosts_;
  PerClient<BothWays<std::uint32_t>> ends_;
};

}  // namespace squall::sim
