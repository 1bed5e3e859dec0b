// A `Scenario` is one sweep point of a scenario file, read and checked. `Study`, in study/, is
// the whole file.
#pragma once

#include "squall/sim/base/keys.hpp"
#include "squall/sim/network/egress.hpp"
#include "squall/sim/scenario/computer.hpp"
#include "squall/sim/scenario/flow.hpp"
#include "squall/sim/scenario/game.hpp"
#include "squall/sim/transports/protocol.hpp"

namespace squall::sim {

inline constexpr int scenario_format = 1;
inline constexpr std::uint32_t max_message_size = 1U << 20U;
inline constexpr std::uint32_t max_split_message_size = 1U << 26U;
inline constexpr std::int64_t max_seed = INT64_MAX;
inline constexpr std::int64_t max_runs = 1'000'000;

struct Group {
  std::string name = "all";
  std::uint32_t count = 1;
  BothWays<Path> link{};
  Computer computer{};
};

struct Server {
  std::optional<EgressOptions> egress;
  Computer computer;
  std::uint32_t instances = 1;
};

struct Event {
  /// A change of address is the network's doing, so it asks nothing of a transport.
  [[nodiscard]] bool happens_to(const Protocol& protocol) const {
    return effects.moves_client || protocol.supports(command.kind);
  }

  Time at{};
  Duration every = never;
  Command command{};  ///< Channel 0 stands for each channel.
  std::optional<std::size_t> group{};
  double share = 1;
  std::string name{};
  Effects effects{};
};

struct ClientRange {
  [[nodiscard]] bool has(std::uint32_t client) const { return client >= begin && client < end; }
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

struct Scenario {
  [[nodiscard]] Time drain_ends() const { return duration + drain; }
  [[nodiscard]] ClientRange clients_of(std::size_t group) const;
  [[nodiscard]] std::uint32_t clients() const;
  [[nodiscard]] ClientRange clients_with(const Flow& flow) const {
    return flow.group ? clients_of(*flow.group) : ClientRange{0, clients()};
  }
  /// What the flow's `stagger` comes to for one of its clients, and when the flow then ends.
  [[nodiscard]] Duration lag_of(const Flow& flow, std::uint32_t client) const;
  [[nodiscard]] Time end_of(const Flow& flow, std::uint32_t client) const;
  /// What hosts start earlier by, unless `head_start` says when. A match does not begin until its
  /// players have joined, which may take a few tries.
  [[nodiscard]] Duration time_to_join() const { return game ? 3s : 0s; }
  [[nodiscard]] Time earliest_start() const { return -longest_head_start - time_to_join(); }
  [[nodiscard]] Ticks ticks() const;
  [[nodiscard]] bool has_flow_deadlines() const;
  /// Then all its transports are, and it has no flows.
  [[nodiscard]] bool has_programs() const;
  [[nodiscard]] reports::Tally blank_tally() const;

  std::string name;
  Duration duration = 60s;
  Duration drain = 30s;
  std::uint64_t seed = 1;
  std::uint64_t runs = 10;
  std::vector<reports::Deadline> deadlines{{"50ms", 50'000'000}, {"100ms", 100'000'000}};
  Duration tick = Computer::usual_tick;          ///< Of the computers that have none of their own.
  BothWays<std::optional<Duration>> head_start;  ///< The clients', and the server's.
  std::vector<Protocol> protocols;
  std::vector<Group> groups;
  Server server;
  std::vector<Flow> flows;
  std::optional<GameRules> game;
  std::vector<Event> events;
  std::vector<std::string> overridden_keys{};
  std::string rank_by{};  ///< As written; empty if it is not.
};

/// Throws `BadInput`. Leaves `document` in its usual spelling. The keys `sweep`, `expect` and
/// `tune` are only checked for their shape.
Scenario read_scenario(Json& document, Reading& reading);
const Json& scenario_schema();

/// Whether the sender's loop makes the flow's messages, just before it services its transport.
bool is_made_on_ticks(const Flow& flow, const Computer& sender);

void declare_flow(const Value& value, const Scenario& scenario, Flow& flow);

}  // namespace squall::sim
