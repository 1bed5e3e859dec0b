#pragma once

#include "squall/reports/tally.hpp"
#include "squall/sim/monitor/ledger.hpp"
#include "squall/sim/monitor/liveness.hpp"
#include "squall/sim/monitor/wire_monitor.hpp"
#include "squall/sim/network/address.hpp"
#include "squall/sim/network/link.hpp"

namespace squall::sim {

/// One transport on one host.
struct Endpoint {
  static constexpr std::uint32_t many = UINT32_MAX;
  std::unique_ptr<Transport> transport;
  Time start{};       ///< When its host's clock read 0.
  Time slot = never;  ///< The tick that it waits for, by that clock.
  Time last_slot = -1ns;
  std::uint32_t client = 0;  ///< Or `many`.
  Direction sends = up;
};

/// All that belongs to one client. What is indexed by direction belongs to the end that sends so.
struct Connection {
  struct Side {
    std::uint32_t endpoint = 0;
    std::uint32_t window = 0;  ///< The largest that it has been given.
    Ledger first_ledger;
    Link link;
    std::vector<Ledger> more_ledgers{};
    Ring<Entry> held{};  ///< Messages that the transport was not ready for.

    Ledger& ledger(std::uint32_t channel) {
      return channel <= 1 ? first_ledger : more_ledgers[channel - 2];
    }
    void for_each_ledger(auto visit) {
      visit(first_ledger);
      for (Ledger& each : more_ledgers) visit(each);
    }
  };

  std::uint32_t moves = 0;
  std::uint32_t session = 0;
  bool over = false;          ///< Its session has ended, so nothing is promised.
  bool asked_to_end = false;  ///< The scenario closes or rejects this session.
  bool rejected = false;
  bool damaged = false;  ///< A damaged datagram went unchecked, so its numbers mean nothing.
  std::uint64_t backlog = 0;
  std::uint64_t digest = 0;
  reports::Player player{};
  Liveness liveness{};
  WireMonitor monitor;
  BothWays<Side> sides;
};

}  // namespace squall::sim
