// The engine knows no protocol by name. `transport_types` is the one table that maps a scenario's
// `type` to its options, presets and factory, and a `Protocol` is one entry of `transports`, read.
#pragma once

#include "squall/core/transport.hpp"
#include "squall/sim/keys/keys.hpp"
#include "squall/sim/monitor/wire_monitor.hpp"

namespace squall::sim {

/// What to try when a finding fires. An empty `recovery` means that there is nothing to try.
struct Advice {
  std::string recovery;
  Duration recovery_floor{};  ///< A p99 below this is not those settings' fault.
  std::string queue = "Send less, or open the window.";
  std::string storm = "Resend less eagerly, or give the server more egress.";
  std::string spurious = "Give the resend timer more slack.";
  std::string timeouts = "The silence outlasted the transport's timeout.";
};

/// What a command means outside the transport, to the network and the monitors.
struct Effects {
  bool moves_client = false;    ///< To a new address, and the old one goes dead.
  bool ends_session = false;    ///< On purpose.
  bool resets_channel = false;  ///< Both ends forget it, and number afresh.
  std::uint32_t window = 0;     ///< A sender may have so many out from now on.
};

struct Protocol {
  using Factory = std::function<std::unique_ptr<Transport>(const Placement&)>;

  /// Of the client's end, and then the server's.
  [[nodiscard]] BothWays<Promises> promises() const;
  [[nodiscard]] bool supports(Command::Kind kind) const {
    return std::ranges::count(commands, kind) > 0;
  }

  std::string name;
  std::string type;
  Factory make;
  /// If set, makes a server's end to suit a stranger's first datagram.
  std::function<std::unique_ptr<Transport>(const Placement&, Bytes first)> accept;
  WireFormat wire;
  std::size_t headers = ip_header_size + udp_header_size;
  std::uint16_t port = 7000;
  std::optional<Duration> own_tick;  ///< If its timers are not the application's.
  bool shared_server = false;        ///< One transport on the server takes all clients.
  bool foreign = false;              ///< Runs only in a child process.
  Duration idle_period = never;      ///< How often an idle end wakes, for the limit on work.
  std::uint32_t channels = 0;
  double rejected_share = 0;  ///< Of the clients, those that the scenario has the server reject.
  std::vector<Command::Kind> commands;
  /// Makes sure that it can run with so many clients. Throws `BadInput`.
  std::function<void(Protocol&, std::uint32_t clients)> prepare;
  std::optional<BothWays<Promises>> known_promises;
  std::uint64_t fingerprint = 0;  ///< Of any code that it loads.

  std::vector<reports::Finding> warnings;  ///< Settings that do not do what they say.
  Advice advice;
  std::string calls;  ///< The same settings, as calls to the original library.
};

struct TransportType {
  const char* name;
  const char* summary;
  std::vector<std::pair<std::string, std::string>> presets;
  void (*declare)(Keys& keys, Duration tick, Protocol& protocol);
  /// JSON objects from option paths to lists of values: those a hunt tries, and those tuning does.
  const char* edges = "{}";
  const char* space = "{}";
};

const std::vector<TransportType>& transport_types();
const TransportType& transport_type(std::string_view name);
void declare_transport(const Value& value, Duration tick, Protocol& protocol);

// For the rows of the table.
TransportType kcp_type();
TransportType mercury_type();
TransportType tcp_type();
TransportType enet_type();
TransportType plugin_type();

/// Reads `checksum`, for a protocol with none of its own. Returns the bytes that the filter adds.
std::size_t declare_checksum(Keys& keys, Protocol& protocol);

/// Reads the options that both ends share, and then `client` and `server` over them.
template <class Options, class Declare>
BothWays<Options> declare_ends(Keys& keys, const Options& usual, Declare declare,
                               const std::string& name) {
  BothWays<Options> ends{usual, usual};
  declare(keys, ends[0]);
  ends[1] = ends[0];
  keys.optional("client", "Options for the client's end alone.")
      .object([&](Keys& own) { declare(own, ends[0]); }, name);
  keys.optional("server", "Options for the server's end alone.")
      .object([&](Keys& own) { declare(own, ends[1]); }, name);
  return ends;
}

template <class Options>
const Options& end_at(const BothWays<Options>& ends, const Placement& placement) {
  return ends[placement.role == Role::client ? 0 : 1];
}

}  // namespace squall::sim
