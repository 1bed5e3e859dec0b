#pragma once

#include <array>
#include <map>
#include <string>

#include "squall/reports/result/feel.hpp"
#include "squall/reports/result/game_tally.hpp"
#include "squall/reports/result/program_tally.hpp"

// Each struct lists its members once, for merging and for the result file.
namespace squall::reports {

struct Messages {
  static void members(auto visit) {
    visit("sent", &Messages::sent);
    visit("delivered", &Messages::delivered);
    visit("duplicated", &Messages::duplicated);
    visit("out_of_order", &Messages::out_of_order);
    visit("corrupted", &Messages::corrupted);
    visit("refused", &Messages::refused);
    visit("abandoned", &Messages::abandoned);
  }
  std::uint64_t sent = 0;
  std::uint64_t delivered = 0;
  std::uint64_t duplicated = 0;
  std::uint64_t out_of_order = 0;
  std::uint64_t corrupted = 0;
  std::uint64_t refused = 0;
  std::uint64_t abandoned = 0;
};

struct Within {
  static void members(auto visit) {
    visit("count", &Within::count);
    visit("millionths", &Within::millionths);
  }
  std::uint64_t count = 0;
  Spread millionths;  ///< Of each run's messages.
};

/// Of the messages that were not delivered by the end of the drain.
struct Remainder {
  static void members(auto visit) {
    visit("lost", &Remainder::lost);
    visit("late", &Remainder::late);
    visit("missed", &Remainder::missed);
    visit("turned_away", &Remainder::turned_away);
  }
  std::uint64_t lost = 0;
  std::uint64_t late = 0;
  /// Messages and replies that had to arrive, and were lost or long overdue.
  std::uint64_t missed = 0;
  /// Messages and replies that an open connection refused.
  std::uint64_t turned_away = 0;
};

/// What became of some messages: a flow's, a group's, or all.
struct Traffic {
  static void members(auto visit) {
    visit("messages", &Traffic::messages);
    visit("within", &Traffic::within);
    visit("latency", &Traffic::latency);
    visit("round_trip", &Traffic::round_trip);
    visit("remainder", &Traffic::remainder);
    visit("on_time", &Traffic::on_time);
  }
  /// Whether each message that was sent is counted under exactly one outcome.
  [[nodiscard]] bool balances() const;

  Messages messages;
  std::vector<Within> within;  ///< By deadline.
  Histogram latency;
  Histogram round_trip;
  Remainder remainder;
  /// Only where a flow has a deadline of its own. The other flows are held to the last deadline.
  std::optional<Within> on_time{};
};

struct Wire {
  static void members(auto visit) {
    visit("datagrams", &Wire::datagrams);
    visit("bytes", &Wire::bytes);
    visit("dropped", &Wire::dropped);
    visit("retransmits", &Wire::retransmits);
    visit("spurious_retransmits", &Wire::spurious_retransmits);
    visit("first_transmissions", &Wire::first_transmissions);
    visit("ip_bytes", &Wire::ip_bytes);
    visit("dropped_oversize", &Wire::dropped_oversize);
    visit("dropped_queue", &Wire::dropped_queue);
    visit("dropped_egress", &Wire::dropped_egress);
    visit("duplicated", &Wire::duplicated);
    visit("corrupted", &Wire::corrupted);
  }
  std::uint64_t datagrams = 0;
  std::uint64_t bytes = 0;
  std::uint64_t dropped = 0;
  std::uint64_t retransmits = 0;
  std::uint64_t spurious_retransmits = 0;
  std::uint64_t first_transmissions = 0;
  std::uint64_t ip_bytes = 0;
  std::uint64_t dropped_oversize = 0;
  std::uint64_t dropped_queue = 0;
  std::uint64_t dropped_egress = 0;
  std::uint64_t duplicated = 0;
  std::uint64_t corrupted = 0;
};

struct Sessions {
  static void members(auto visit) {
    visit("opened", &Sessions::opened);
    visit("survived", &Sessions::survived);
    visit("rejected", &Sessions::rejected);
  }
  std::uint64_t opened = 0;
  std::uint64_t survived = 0;
  std::uint64_t rejected = 0;
};

/// What datagrams met in one direction of a link.
struct Crossings {
  static void members(auto visit) {
    visit("dropped", &Crossings::dropped);
    visit("overflowed", &Crossings::overflowed);
    visit("delay", &Crossings::delay);
    visit("overtaking", &Crossings::overtaking);
    visit("kept_in_order_us", &Crossings::kept_in_order_us);
    visit("peak_loss_us", &Crossings::peak_loss_us);
    visit("ip_bytes", &Crossings::ip_bytes);
  }
  [[nodiscard]] std::uint64_t datagrams() const { return dropped + delay.total; }

  std::uint64_t dropped = 0;
  std::uint64_t overflowed = 0;  ///< Those of them that the bottleneck's queue dropped.
  Histogram delay{};             ///< Of the others.
  std::uint64_t overtaking = 0;  ///< Those that arrived before one that was sent earlier.
  /// The part of all those delays that was spent behind a datagram which drew a longer one.
  std::uint64_t kept_in_order_us = 0;
  /// The longest time over which all that one end sent was lost.
  std::uint64_t peak_loss_us = 0;
  std::optional<std::uint64_t> ip_bytes{};  ///< Absent where it was not measured.
};

struct Link {
  static void members(auto visit) {
    visit("up", &Link::up);
    visit("down", &Link::down);
    visit("clients", &Link::clients);
    visit("competing_bytes", &Link::competing_bytes);
  }
  /// For one client in one run, up and then down.
  [[nodiscard]] std::optional<std::array<double, 2>> mean_bytes() const;
  /// The goodput of the flows that compete with one client.
  [[nodiscard]] double competing_kbit_per_second(std::int64_t duration_ns) const {
    return ratio(competing_bytes, clients) * 8e6 / static_cast<double>(duration_ns);
  }

  Crossings up;
  Crossings down;
  std::uint64_t clients = 0;  ///< Each counts once for each run.
  std::uint64_t competing_bytes = 0;
};

/// Of the messages that a group created in one of the equal parts of `duration`.
struct GroupSlice {
  static void columns(auto visit) {
    visit(&GroupSlice::sent);
    visit(&GroupSlice::in_time);
  }
  std::uint64_t sent = 0;
  std::uint64_t in_time = 0;  ///< As a `Player`'s.
};

struct Group {
  static void members(auto visit) {
    visit("traffic", &Group::traffic);
    visit("sessions", &Group::sessions);
    visit("link", &Group::link);
    visit("feel", &Group::feel);
    visit("slices", &Group::slices);
    visit("flows", &Group::flows);
    visit("game", &Group::game);
    visit("programs", &Group::programs);
  }
  Traffic traffic;
  Sessions sessions;
  // These are absent where they were not measured.
  std::optional<Link> link{};
  std::optional<std::vector<Feel>> feel{};  ///< By flow.
  std::optional<std::vector<GroupSlice>> slices{};
  std::optional<std::vector<Traffic>> flows{};  ///< Only with several groups and several flows.
  std::optional<GameTally> game{};
  std::optional<ProgramTally> programs{};
};

struct Egress {
  static void members(auto visit) {
    visit("busy_millionths", &Egress::busy_millionths);
    visit("storm_seconds", &Egress::storm_seconds);
  }
  Spread busy_millionths;
  std::uint64_t storm_seconds = 0;
};

/// One of the equal parts of `duration`.
struct Slice {
  static constexpr std::size_t count = 60;
  static void members(auto visit) {
    visit("delivered", &Slice::delivered);
    visit("latency_us", &Slice::latency_us);
    visit("backlog", &Slice::backlog);
    visit("server_bytes", &Slice::server_bytes);
  }
  std::uint64_t delivered = 0;  ///< Of the messages created in it.
  std::uint64_t latency_us = 0;
  std::uint64_t backlog = 0;  ///< Promised messages not yet delivered, at its end.
  std::uint64_t server_bytes = 0;
};

struct Violation {
  static void members(auto visit) {
    visit("property", &Violation::property);
    visit("seed", &Violation::seed);
    visit("time_ns", &Violation::time_ns);
    visit("detail", &Violation::detail);
    visit("replay", &Violation::replay);
  }
  std::string property;
  std::uint64_t seed = 0;
  std::int64_t time_ns = 0;
  std::string detail{};
  std::string replay{};
};

/// One client in one run.
struct Player {
  static void members(auto visit) {
    visit("seed", &Player::seed);
    visit("client", &Player::client);
    visit("group", &Player::group);
    visit("sent", &Player::sent);
    visit("delivered", &Player::delivered);
    visit("in_time", &Player::in_time);
    visit("latency_us", &Player::latency_us);
    visit("max_latency_us", &Player::max_latency_us);
    visit("retransmits", &Player::retransmits);
    visit("peak_backlog", &Player::peak_backlog);
    visit("timeouts", &Player::timeouts);
    visit("rejected", &Player::rejected);
  }
  std::uint64_t seed = 0;
  std::uint64_t client = 0;
  std::uint64_t group = 0;
  std::uint64_t sent = 0;
  std::uint64_t delivered = 0;
  std::uint64_t in_time = 0;  ///< Within its flow's own deadline, or else the last.
  std::uint64_t latency_us = 0;
  std::uint64_t max_latency_us = 0;
  std::uint64_t retransmits = 0;
  std::uint64_t peak_backlog = 0;
  std::uint64_t timeouts = 0;
  std::optional<bool> rejected{};
};

/// The main figures of one run's `Traffic`.
struct Sample {
  static constexpr std::array quantiles{0.5, 0.9, 0.99};
  static Sample of(const Traffic& traffic);
  static void columns(auto visit) {
    visit(&Sample::sent);
    visit(&Sample::delivered);
    visit(&Sample::within);
    visit(&Sample::latency);
    visit(&Sample::round_trip);
  }
  std::uint64_t sent = 0;
  std::uint64_t delivered = 0;
  std::vector<std::uint64_t> within;
  /// The histogram's bucket for each of `quantiles`; none if nothing arrived.
  std::vector<std::uint32_t> latency;
  std::vector<std::uint32_t> round_trip;
};

/// What one run's clients, or one group's, did beyond their messages.
struct ClientSample {
  static void columns(auto visit) {
    visit(&ClientSample::bytes);
    visit(&ClientSample::game);
    visit(&ClientSample::programs);
  }
  std::array<std::uint64_t, 2> bytes{};                     ///< For one client, up and then down.
  std::vector<double> game{};                               ///< The main figures, in order.
  std::optional<std::map<std::string, double>> programs{};  ///< The gated figures, by path.
};

/// One run, kept so that it can be compared with the run of the same seed in another cell.
struct Run {
  static constexpr std::size_t most_kept = 256;
  static void columns(auto visit) {
    visit(&Run::seed);
    visit(&Run::bits_per_second);
    visit(&Run::opened);
    visit(&Run::survived);
    visit(&Run::all);
    visit(&Run::flows);
    visit(&Run::groups);
    visit(&Run::ranked);
    visit(&Run::clients);
    visit(&Run::group_flows);
  }
  std::uint64_t seed = 0;
  std::uint64_t bits_per_second = 0;
  std::uint64_t opened = 0;
  std::uint64_t survived = 0;
  Sample all;
  std::vector<Sample> flows;  ///< These two are empty where the only one is `all`.
  std::vector<Sample> groups;
  std::optional<double> ranked{};                      ///< The figure that the result is ranked by.
  std::optional<std::vector<ClientSample>> clients{};  ///< All, and then each of several groups.
  std::optional<std::vector<Sample>> group_flows{};  ///< By group, then by flow, as `Group::flows`.
};

/// Names that start "peak_" merge to the largest, and the rest to the sum.
using Counts = std::map<std::string, std::uint64_t>;
void add_count(Counts& counts, const std::string& name, std::uint64_t value);

/// What was counted in one run, or in many. All of it is integers, so merging is exact and its
/// order never shows.
struct Tally {
  static void members(auto visit) {
    visit("runs", &Tally::runs);
    visit("digest", &Tally::digest);
    visit("all", &Tally::all);
    visit("flows", &Tally::flows);
    visit("groups", &Tally::groups);
    visit("wire", &Tally::wire);
    visit("bits_per_second", &Tally::bits_per_second);
    visit("egress", &Tally::egress);
    visit("slices", &Tally::slices);
    visit("counters", &Tally::counters);
    visit("failed_runs", &Tally::failed_runs);
    visit("violations", &Tally::violations);
    visit("worst", &Tally::worst);
    visit("by_seed", &Tally::by_seed);
    visit("programs", &Tally::programs);
  }
  static Tally sized(std::size_t deadlines, std::size_t flows, std::size_t groups);
  void merge(const Tally& other);
  /// Records a run's first violation of a property, and ignores later ones.
  void add(Violation violation);
  /// Makes the counts so far those of one whole run, whose bandwidth was `bits`.
  void close_run(std::uint64_t seed, std::uint64_t bits);
  [[nodiscard]] Sessions sessions() const;
  /// Of all groups together.
  [[nodiscard]] std::optional<Link> link() const;
  [[nodiscard]] std::optional<GameTally> game() const;
  /// Likewise, with the server.
  [[nodiscard]] std::optional<ProgramTally> all_programs() const;
  /// Null where it was not measured.
  [[nodiscard]] const Traffic* flow_of_group(std::size_t group, std::size_t flow) const;
  /// One flow's, in each group that has it.
  [[nodiscard]] std::vector<const Feel*> feel_by_group(std::size_t flow) const;
  /// 0 if there is no such counter.
  [[nodiscard]] std::uint64_t counter(const std::string& name) const;

  std::uint64_t runs = 0;
  std::uint64_t digest = 0;
  Traffic all;
  std::vector<Traffic> flows;
  std::vector<Group> groups;
  Wire wire;
  Spread bits_per_second;  ///< For one client, both ways, with the IP and UDP headers.
  Egress egress;
  std::vector<Slice> slices;
  Counts counters;
  Counts failed_runs;                 ///< By property.
  std::vector<Violation> violations;  ///< The first few of each property.
  std::vector<Player> worst;
  std::optional<std::vector<Run>> by_seed;  ///< The first runs, if any were kept.
  std::optional<ProgramRuns> programs{};
};

void merge(Traffic& into, const Traffic& from);
void merge(Link& into, const Link& from);
Feel merged(std::span<const Feel* const> parts);
/// Sorts the players, worst first, and keeps ten.
void keep_worst(std::vector<Player>& players);

}  // namespace squall::reports
