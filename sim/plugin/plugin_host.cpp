#include "squall/sim/plugin/plugin_host.hpp"

#include <fmt/format.h>

#include "squall/sim/os/linux/isolation.hpp"
#include "squall/sim/plugin/plugin_library.hpp"
#include "squall/sim/plugin/plugin_transport.hpp"
#include "squall/sim/transports/ends.hpp"

namespace squall::sim {
namespace {

constexpr std::uint32_t max_clients_with_global_state = 200;

void ask_plugin(const PluginLibrary& library, Protocol& protocol, std::uint32_t clients) {
  if (library.has_global_state() && clients > max_clients_with_global_state)
    throw BadInput(fmt::format("has global state, which limits it to {} clients",
                               max_clients_with_global_state));
  library.description().apply_to(protocol);
  protocol.known_promises = protocol.promises();
}

/// Asks the plug-in for its description and promises, in a child process.
void probe_plugin(const std::filesystem::path& path, Protocol& protocol, std::uint32_t clients) {
  if (is_isolated()) {
    ask_plugin(PluginLibrary::at(path), protocol, clients);
    return;
  }
  if (!std::filesystem::exists(path)) throw BadInput("there is no such file; build it first");
  const Isolated probed = isolate([&](const ChildWriter& write) {
    const PluginLibrary& library = PluginLibrary::at(path);
    ask_plugin(library, protocol, clients);
    const BothWays<Promises> promises = protocol.promises();
    write({reinterpret_cast<const char*>(&promises), sizeof promises});
    write(library.description_text());
  });
  // One that crashes or hangs here does so in its runs too, which report it with their seeds.
  BothWays<Promises>& promises = protocol.known_promises.emplace();
  if (probed.fault) return;
  std::memcpy(static_cast<void*>(&promises), probed.output.data(), sizeof promises);
  Description(std::string_view(probed.output).substr(sizeof promises)).apply_to(protocol);
}

std::unique_ptr<Transport> make_plugin_end(const PluginLibrary& library, const GuestEnd& end,
                                           std::uint32_t channels, const Placement& placement) {
  const Description& description = library.description();
  GuestBoundary boundary(placement, end, channels, description.has_shared_server());
  return std::make_unique<PluginTransport>(*library.for_one_endpoint(),
                                           description.complete(end.options), std::move(boundary));
}

}  // namespace

void host_plugin(const std::filesystem::path& path, const BothWays<GuestEnd>& ends,
                 Protocol& protocol) {
  protocol.foreign.isolator = &process_isolator;
  protocol.foreign.prepare = [path](Protocol& self, std::uint32_t clients) {
    blaming(path.string(), [&] { probe_plugin(path, self, clients); });
  };
  protocol.make = [path, ends, channels = protocol.channels](const Placement& placement) {
    return make_plugin_end(PluginLibrary::at(path), end_at(ends, placement), channels, placement);
  };
}

}  // namespace squall::sim
