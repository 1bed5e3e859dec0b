// What all transports share; each type has a folder of its own below this one, and nothing else
// knows it by name. A `TransportType` is a row of the table that maps a scenario's `type` to its
// keys, commands and findings. A `Protocol` is one entry of a scenario's `transports`, read.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include "squall/core/transport.hpp"
#include "squall/reports/result/result.hpp"
#include "squall/sim/base/key_values.hpp"
#include "squall/sim/transports/advice.hpp"
#include "squall/sim/transports/envelope.hpp"
#include "squall/sim/transports/foreign_code.hpp"
#include "squall/sim/transports/program_plan.hpp"
#include "squall/sim/transports/wire_monitor.hpp"

namespace squall::sim {

inline constexpr std::uint32_t max_clients = 50'000;

/// The hosts' ticks, which groups of clients may each have their own of.
struct Ticks {
  BothWays<Duration> longest{};  ///< Of any client, and the server's.
  Duration shortest{};
};

/// What a command means outside the transport, to the network and the monitors.
struct Effects {
  bool moves_client = false;    ///< To a new address, and the old one goes dead.
  bool ends_session = false;    ///< On purpose.
  bool resets_channel = false;  ///< Both ends forget it, and number afresh.
  std::uint32_t window = 0;     ///< A sender may have so many out from now on.
};

/// A filter as a scenario asks for it: a transport around each end.
struct FilterPlan {
  std::size_t overhead = 0;  ///< The most that it adds to a datagram.
  std::function<std::unique_ptr<Transport>(std::unique_ptr<Transport> inner, const Placement&)>
      wrap;
  Unwrap unwrap;
  /// Those that it adds, for where no end can be made to ask.
  std::vector<std::string> counters;
  /// It sends copies or parity, from which its far end recovers lost datagrams.
  bool sends_spares = false;
  const char* spare = "parity";  ///< What a trace calls those.
  double load = 1;  ///< The most datagrams that it sends for each one that it is given.
};

/// What the searches try on one protocol.
struct SearchSpace {
  std::vector<KeyValues> options;  ///< By their paths within the transport.
  /// Changes that stand for edits of the library's source, which `explain` alone tries.
  std::vector<std::vector<reports::Setting>> patches;
};

/// What can be told to the user about a protocol's settings.
struct Guidance {
  std::vector<reports::Finding> warnings;  ///< Settings that do not do what they say.
  BothWays<Advice> advice;                 ///< By the direction in which an end sends.
  bool has_own_ends = false;  ///< Has `client` or `server` options, which overlay the others.
  std::string calls;          ///< The same settings, as calls to the original library.
};

struct Protocol {
  using Factory = std::function<std::unique_ptr<Transport>(const Placement&)>;

  /// Of the client's end, and then the server's.
  [[nodiscard]] BothWays<Promises> promises() const;
  [[nodiscard]] bool supports(Command::Kind kind) const {
    return std::ranges::count(commands, kind) > 0;
  }
  /// For a builder that cannot `make` it.
  void lack(std::string why) {
    why_missing = std::move(why);
    known_promises.emplace();
  }

  std::string name;
  std::string type;
  std::map<std::string, std::string> libraries;  ///< The version of each outside one that it runs.
  std::string why_missing;                       ///< Empty if this build can run it.
  Factory make;
  /// If set, makes a server's end to suit a stranger's first datagram.
  std::function<std::unique_ptr<Transport>(const Placement&, Bytes first)> accept;
  std::vector<FilterPlan> filters;  ///< Outermost last. `make` and `wire` already allow for them.
  WireFormat wire;
  Envelope envelope;
  std::optional<Duration> own_tick;  ///< If its timers are not the application's.
  bool shared_server = false;        ///< One transport on the server takes all clients.
  /// Its server finds a connection by the sender's address, and so hears no other.
  bool knows_client_by_address = false;
  /// Games call it on every frame, so on a computer that is late, even an idle tick matters.
  bool is_serviced_on_each_frame = false;
  bool has_alarms = false;       ///< Its ends use `Transport::next_alarm`.
  Duration idle_period = never;  ///< How often an idle end wakes, for the limit on work.
  std::uint32_t channels = 0;
  double rejected_share = 0;  ///< Of the clients, those that the scenario has the server reject.
  std::vector<Command::Kind> commands;
  std::optional<BothWays<Promises>> known_promises;
  ForeignCode foreign;
  /// If set, it has no ends to `make`, and no traffic is given to it.
  std::optional<ProgramPlan> programs;
  SearchSpace search;
  Guidance guidance;
};

}  // namespace squall::sim
