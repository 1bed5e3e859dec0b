// One run: the clients and the server of a scenario, on one transport, from one seed. It is one
// thread and shares nothing. `run_to_end` plays it on the virtual clock; live mode calls `step`
// itself.
#pragma once

#include "squall/core/timer_queue.hpp"
#include "squall/sim/engine/connection.hpp"
#include "squall/sim/engine/event_queue.hpp"
#include "squall/sim/engine/meter.hpp"
#include "squall/sim/monitor/happening.hpp"
#include "squall/sim/monitor/settling.hpp"

namespace squall::sim {

/// A datagram on its way.
struct Flight {
  Route route{};
  Time sent{};
  std::uint64_t number = 0;
  std::uint32_t client = 0;
  Direction direction = up;
  Buffer bytes{};
  bool is_intact = true;
  bool is_first = true;  ///< No other copy of its datagram lands before it.
};

struct Hooks {
  Observer observer{};
  /// Takes each datagram off the end of its link, in place of its host, and gives it to `arrive`.
  std::function<void(const Flight&)> carrier{};
  /// Called now and then with the share of the run that is done.
  std::function<void(double)> progress{};
  bool every_tick = false;  ///< Skips no tick, which must change nothing.
};

class Simulation {
 public:
  /// Beyond this many bytes of undelivered messages, or of datagrams in flight, more are refused.
  static constexpr std::uint64_t max_held_bytes = 256U << 20U;

  /// `scenario` and `protocol` must outlive it. With `only`, the other clients are left out.
  Simulation(const Scenario& scenario, const Protocol& protocol, std::uint64_t seed,
             Hooks hooks = {}, std::optional<ClientRange> only = {});

  /// Throws `Interrupted`.
  void run_to_end();

  [[nodiscard]] Time next_time() const { return std::min(events_.earliest(), timers_.earliest()); }
  /// Does what is due at `next_time`, as of `now`. False once the run is over.
  bool step(Time now);
  void arrive(Time now, const Flight& flight);
  /// As `Meter::collect`.
  reports::Tally collect();
  reports::Tally finish() { return Meter::conclude(collect(), scenario_, seed_); }
  [[nodiscard]] std::uint64_t peak_held_bytes() const { return peak_held_bytes_; }

 private:
  enum class Due : std::uint8_t { arrival, creation, command, thawed };
  struct Feed {
    Source source;
    std::uint32_t client;  ///< Or `Endpoint::many`.
    std::uint8_t flow;
  };
  struct Reply {
    std::uint32_t client;
    Entry entry;
  };

  // simulation.cpp: hosts and the clock.
  void add_client(std::uint32_t client, std::size_t group);
  std::uint32_t add_endpoint(Direction sends, std::uint32_t client, bool shared);
  void add_feeds();
  void schedule(Time at, Due what, std::size_t index) {
    events_.push(at, static_cast<std::uint32_t>(index << 2U | static_cast<unsigned>(what)));
  }
  void run_event();
  void run_ticks(Time due);
  void follow_up(std::uint32_t endpoint);
  void take_output(Endpoint& endpoint);
  void set_timer(std::uint32_t index);
  Time when_running(const Endpoint& endpoint, Time time) {
    time = std::max(time, endpoint.start);
    return has_stalls_ && endpoint.sends == down ? after_stalls(time) : time;
  }
  Time after_stalls(Time time);
  // ending.cpp: the end of measuring, and what follows on a perfect link.
  bool cross_boundary(Time due);
  void stop_measuring();
  void check_ending();
  void check_arrivals(std::uint32_t client, Direction direction);
  void write_off_the_rest();
  // messages.cpp
  void create(std::uint32_t index);
  void schedule_creation(std::uint32_t feed);
  void offer(std::uint32_t client, const Entry& entry);
  bool hand_over(std::uint32_t client, const Entry& entry);
  void refuse(std::uint32_t client, const Entry& entry);
  void write_off(const Connection& connection, const Entry& entry);
  void write_off_given_up(const Connection& connection, Ledger& ledger);
  void take_delivery(const Endpoint& endpoint, const Outbox::Delivery& delivery);
  void take_verdict(std::uint32_t client, Direction direction, const Verdict& verdict);
  void report_fault(std::uint32_t client, Direction direction, const Verdict& verdict);
  void change_backlog(Connection& connection, const Entry& entry, int by);
  [[nodiscard]] Direction direction_of(const Entry& entry) const;
  [[nodiscard]] std::uint32_t channel_of(const Entry& entry) const {
    return protocol_.channels > 0 ? scenario_.flows[entry.flow].channel : 0;
  }
  [[nodiscard]] std::string name_message(std::uint32_t client, Direction direction,
                                         const Entry& entry) const;
  void tell_of_message(Happening::Kind kind, std::uint32_t client, const Entry& entry,
                       bool numbered);
  // datagrams.cpp
  void hash(Connection& connection, std::uint64_t kind, Bytes bytes) const;
  void transmit(const Endpoint& endpoint, const Outbox::Datagram& datagram);
  Fate decide_fate(Connection& connection, Direction direction, const Route& route,
                   std::size_t size);
  Sighting inspect(std::uint32_t client, Direction direction, const Outbox::Datagram& datagram,
                   const Fate& fate);
  void count(Connection& connection, Direction direction, std::size_t size, const Fate& fate,
             const Sighting& sighting);
  void note_withholding(Connection& connection, const Fate& fate) const;
  void land(std::uint32_t index, bool thawed);
  // sessions.cpp: notices and events.
  void take_notice(const Endpoint& endpoint, const Notice& notice);
  void end_session(std::uint32_t client, Direction direction, const Notice& notice);
  void check_liveness(std::uint32_t client, Direction direction, Notice::Kind ending);
  void count_ending(Connection& connection, Notice::Kind ending);
  void release_held(std::uint32_t client, Direction direction);
  void excuse(std::uint32_t client, Direction direction,
              std::optional<std::uint32_t> reset_channel = {});
  void run_command(std::uint32_t index);
  void command(std::uint32_t client, Command command);

  Connection& connection_of(std::uint32_t client) { return connections_[client - clients_.begin]; }
  [[nodiscard]] bool is_known_to_break(const char* property) {
    return meter_.tally().failed_runs.contains(property);
  }
  void violate(const char* property, std::uint32_t client, const std::string& detail);
  void tell(Happening happening) const;

  const Scenario& scenario_;
  ClientRange clients_;
  const Protocol& protocol_;
  Hooks hooks_;
  std::uint64_t seed_;
  Random random_;
  Duration tick_;
  BothWays<Promises> promises_;
  Meter meter_;
  std::optional<Egress> egress_;

  Time now_ = -1s;
  Time boundary_{};  ///< Before this, `cross_boundary` has nothing to do.
  Time measure_end_;
  bool measuring_ = true;
  bool has_stalls_;
  std::pair<Time, Time> last_stall_{never, never};
  Duration telling_delay_ = Liveness::telling_delay(promises_);
  Duration longest_lateness_{};
  Time in_flight_until_{};
  std::optional<Settling> settling_;  ///< Once measuring is over.

  EventQueue events_;
  TimerQueue timers_;
  std::vector<Endpoint> endpoints_;
  std::vector<Connection> connections_;
  std::vector<Feed> feeds_;
  std::vector<Flight> flights_;
  std::vector<std::uint32_t> free_flights_;
  std::vector<std::uint32_t> due_;
  std::vector<Reply> replies_;
  std::vector<std::pair<std::uint32_t, Direction>> newly_open_;
  std::vector<Time> next_command_;
  std::uint32_t commands_run_ = 0;
  std::uint64_t backlog_ = 0;
  std::uint64_t backlog_bytes_ = 0;
  std::uint64_t flight_bytes_ = 0;
  std::uint64_t peak_held_bytes_ = 0;
  std::uint64_t damage_unchecked_ = 0;
  Time arriving_sent_ = never;
  Outbox outbox_;
  Buffer scratch_;
};

}  // namespace squall::sim
