#pragma once

#include <ostream>

#include "squall/sim/live/passage.hpp"
#include "squall/sim/live/sockets.hpp"
#include "squall/sim/live/stand_ins.hpp"
#include "squall/sim/network/competition/competition.hpp"

namespace squall::sim {

struct ProxyOptions {
  Address listen;
  Address to;
  std::size_t max_clients = 256;
  std::ostream* capture = nullptr;
};

/// Puts a scenario's link between real UDP clients and a real server. Time 0 of the link is the
/// first datagram. Each client has a link and an upstream socket of its own.
class Proxy {
 public:
  static constexpr std::size_t max_queued_bytes = 64U << 20U;
  /// With the table full, a client that has been silent this long gives way to a new one.
  static constexpr Duration idle_limit = 30s;

  Proxy(const Scenario& scenario, const ProxyOptions& options);
  [[nodiscard]] Address address() const { return address_; }
  /// Runs for `length`, or until an interrupt. `on_unreachable` is called at most once.
  void run(Duration length, std::function<void()> on_unreachable = {});
  /// What became of the datagrams, and the delay that it added.
  [[nodiscard]] std::string report() const;
  [[nodiscard]] std::string report_as_json() const;

 private:
  struct Client {
    Sockets::Socket upstream;
    std::uint32_t role;  ///< Which of the scenario's clients it plays.
    std::unique_ptr<Line> line;
    Inbox inbox;
    Time last_active{};
  };
  enum Owner : std::uint8_t { landing, reading, stage, competitor };

  bool admit(Address client);
  bool evict_idlest();
  void take(Address client, Direction direction, Bytes bytes);
  void run_what_is_due();
  void count_fates();
  void land(std::uint32_t event, bool has_waited);

  const Scenario& scenario_;
  ProxyOptions options_;
  Sockets sockets_;
  Sockets::Socket front_;
  Address address_;
  Scheduler scheduler_{0ns};
  Network network_;
  Competition competition_;
  StandIns stand_ins_;
  Inbox server_inbox_;
  Time origin_ = never;
  std::map<Address, Client> clients_;
  std::vector<std::unique_ptr<Line>> retired_;  ///< Of clients that left, while they hold packets.
  BothWays<Passage> passages_;
  std::uint32_t admitted_ = 0;
  std::uint64_t turned_away_ = 0;
};

}  // namespace squall::sim
