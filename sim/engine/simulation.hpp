// One run: the clients and the server of a scenario, on one transport, from one seed. It is one
// thread and shares nothing. The work is done by five parts that do not call each other: scheduler,
// hosts, network with its competition, game and judge. This only carries what one of them
// has left to the next. `run_to_end` plays it on the virtual clock; live mode calls `step` itself.
#pragma once

#include "squall/sim/engine/game/event_commands.hpp"
#include "squall/sim/engine/game/flows.hpp"
#include "squall/sim/engine/host/hosts.hpp"
#include "squall/sim/engine/judge/judge.hpp"
#include "squall/sim/engine/prefetcher.hpp"
#include "squall/sim/network/competition/competition.hpp"
#include "squall/sim/network/network.hpp"

namespace squall::sim {

/// Thrown out of a run whose backlog passes `Hooks::most_backlog`.
struct Overloaded {
  Time at;
};

struct Hooks {
  Observer observer{};
  ViewListener on_view{};
  /// Is offered each datagram at the end of its path. One that it takes is its own to `arrive`.
  std::function<bool(const Arrival&)> carrier{};
  /// Called now and then with the share of the run that is done.
  std::function<void(double)> progress{};
  /// Is told at the end how long the last messages took, once the link had turned perfect.
  std::function<void(Duration)> recovered{};
  bool only_once = false;   ///< The user's own code is not run again to see that it repeats.
  bool every_tick = false;  ///< Skips no tick, which must change nothing.
  /// The server is someone else's, across a real network, and sends each message back.
  bool server_echoes = false;
  unsigned jobs = 1;                        ///< The threads that a crowd may use.
  EgressGate* gate = nullptr;               ///< As in `Network::Options`.
  std::uint64_t most_backlog = UINT64_MAX;  ///< In bytes of undelivered messages.
  // For the user's own programs.
  bool stops_at_violation = false;
  Time enough_after =
      never;  ///< From then on, a run is over if all that is required has been printed.
  bool dumps_core =
      false;  ///< The observer is given one for the first crash, hang or forbidden line.
};

class Simulation {
 public:
  /// Beyond this many bytes of undelivered messages, or of datagrams in flight, more are refused.
  static constexpr std::uint64_t max_held_bytes = 256U << 20U;

  explicit Simulation(const RunSpec& spec, Hooks hooks = {});

  /// Throws `Interrupted`.
  void run_to_end();
  /// As `Meter::collect`.
  reports::Tally collect();
  reports::Tally finish() { return Meter::conclude(collect(), spec_.scenario, spec_.seed); }

  /// Whether what one client does can change what another meets.
  [[nodiscard]] bool couples_clients() const {
    return network_.couples_clients() || hosts_.couple_clients() ||
           (game_ && game_->couples_clients());
  }
  [[nodiscard]] std::uint64_t peak_held_bytes() const {
    return std::max(network_.peak_bytes(), judge_.messages().peak_owed_bytes());
  }

  [[nodiscard]] Time next_time() const { return scheduler_.next_time(); }

  /// For a part of a crowd, until the drain ends. At `begin`, which is the last stride's `end`, it
  /// lets on what waits at the gate; then it does all that is due before `end`. Returns how many
  /// steps that took.
  std::uint64_t run_stride(Time begin, Time end);

  // For a real clock.
  /// Does what is due at `next_time`, as of `now`. False once the run is over.
  bool step(Time now);
  void arrive(Time now, const Arrival& arrival);
  /// Sends a datagram that no host of this run made.
  void inject(Time now, const Label& label, Bytes bytes);
  [[nodiscard]] bool is_owed_messages() const { return judge_.messages().owed_bytes() > 0; }

 private:
  bool step(Time due, Time now);
  bool cross_boundary(Time due);
  void stop_measuring();
  void drop_stranded_clients();
  void ring_alarms();
  /// Gives a part a way to schedule events, each of which is to go to `Handle`.
  template <void (Simulation::*Handle)(std::uint32_t)>
  Scheduler::Port events_for() {
    handlers_.at(handler_count_) = [](Simulation& self, std::uint32_t event) {
      (self.*Handle)(event);
    };
    return {scheduler_, handler_count_++};
  }
  void create(std::uint32_t event);
  void play(std::uint32_t event);
  void pace(std::uint32_t event);
  void wake_stage(std::uint32_t event);
  void wake_competitor(std::uint32_t event);
  void land_first(std::uint32_t event);
  void land_thawed(std::uint32_t event);
  void land(std::uint32_t event, bool is_thawed);
  bool finds_its_connection(const Label& label);
  void keep_waiting(Host& host, std::uint32_t event);
  void receive(const Arrival& arrival);
  void read_from_kernel(std::uint32_t alarm);
  void hand_up(std::uint32_t client, Direction sends, std::uint32_t channel, Bytes bytes,
               Time sent);
  void give_commands(std::uint32_t event);
  void follow_up(Host& host);
  void make_offers();
  void take_output(Host& host);
  void announce(std::uint32_t client, Direction sends, const Notice& notice);
  std::span<const Outbox::Datagram> in_round_order(std::span<const Outbox::Datagram> datagrams);
  [[nodiscard]] Address address_of(std::uint32_t client) const;
  void transmit(const Label& label, Bytes bytes);
  void report_fates();

  RunSpec spec_;
  Hooks hooks_;
  std::uint64_t most_owed_bytes_ = std::min(hooks_.most_backlog, max_held_bytes);
  Scheduler scheduler_{spec_.scenario.earliest_start()};
  std::array<void (*)(Simulation&, std::uint32_t), 1U << Scheduler::owner_bits> handlers_{};
  std::uint32_t handler_count_ = 0;
  Scheduler::Port landings_ = events_for<&Simulation::land_first>();
  Scheduler::Port thawed_landings_ = events_for<&Simulation::land_thawed>();
  Scheduler::Port readings_ = events_for<&Simulation::read_from_kernel>();
  Scheduler::Port creations_ = events_for<&Simulation::create>();
  Hosts hosts_;
  Network network_;
  PerClient<std::unique_ptr<Line>> lines_;
  Competition competition_;
  EventCommands commands_;
  OfferQueue offers_;
  Pacer pacer_;
  Flows flows_;
  std::unique_ptr<Game> game_;  ///< Null unless the scenario has one.
  Judge judge_;

  std::unique_ptr<Prefetcher> prefetcher_;         ///< Only for a crowd.
  std::unique_ptr<Prefetcher> stride_prefetcher_;  ///< Only for a small part of one.
  bool has_anyone_moved_ = false;                  ///< Until then, no address need be looked up.
  /// Only at an egress, and between groups, does the order of sending show.
  bool serves_in_round_ = network_.couples_clients() && spec_.scenario.groups.size() > 1;
  std::vector<Outbox::Datagram> in_round_order_;
  Outbox outbox_;
  Time boundary_{};            ///< Before this, `cross_boundary` has nothing to do.
  Duration pause_{};           ///< Between ticks, when all that is left is to watch.
  Time arrival_sent_ = never;  ///< When the latest datagram to arrive was sent.
};

/// Closes its record.
void count_egress(Egress& egress, reports::Tally& tally);

}  // namespace squall::sim
