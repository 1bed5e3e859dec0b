#include "squall/sim/transports/plugin/plugin_type.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <nlohmann/json.hpp>

#include "squall/sim/system/isolation.hpp"
#include "squall/sim/transports/ends.hpp"
#include "squall/sim/transports/plugin/plugin_library.hpp"
#include "squall/sim/transports/plugin/plugin_transport.hpp"

namespace squall::sim {
namespace {

constexpr std::uint32_t max_clients_with_global_state = 200;
constexpr std::size_t max_plugin_mib = 1024;

void declare_plugin_end(Keys& keys, PluginOptions& options) {
  const Value value = keys.optional("options", "Handed to the plug-in, which judges them.");
  value.dictionary("{}");
  if (!value) return;
  for (const auto& [name, item] : value.json().items())
    options[name] = item.is_string() ? item.get<std::string>() : item.dump();
}

/// Asks the plug-in for its promises, in a child process.
void probe(const std::filesystem::path& path, Protocol& protocol, std::uint32_t clients) {
  const std::string code = read_file(path, max_plugin_mib);
  protocol.fingerprint = XXH3_64bits(code.data(), code.size());
  const Isolated probed = isolate([&](const ChildWriter& write) {
    try {
      if ((load_plugin(path).flags & SQUALL_GLOBAL_STATE) != 0 &&
          clients > max_clients_with_global_state) {
        throw BadInput(fmt::format("has global state, which limits it to {} clients",
                                   max_clients_with_global_state));
      }
      const BothWays<Promises> promises = protocol.promises();
      write("+");
      write({reinterpret_cast<const char*>(&promises), sizeof promises});
    } catch (const BadInput& error) {
      write(fmt::format("-{}", error.what()));
    }
  });
  if (probed.output.starts_with('-')) throw BadInput(probed.output.substr(1));
  // One that crashes or hangs here does so in its runs too, which report it with their seeds.
  BothWays<Promises>& promises = protocol.known_promises.emplace();
  if (probed.output.size() == 1 + sizeof promises)
    std::memcpy(static_cast<void*>(&promises), &probed.output[1], sizeof promises);
}

Builder declare_plugin(Keys& keys, const Ticks& ticks, Protocol& protocol) {
  std::filesystem::path path;
  keys.required("path", "The shared library. It is loaded only with --allow-plugins.").path(path);
  const auto ends = declare_ends(keys, PluginOptions(), declare_plugin_end, "plugin_end");
  protocol.port = 29903;
  protocol.foreign = true;
  protocol.idle_period = ticks.shortest;
  protocol.code_key = "path";
  protocol.prepare = [path](Protocol& self, std::uint32_t clients) {
    blaming(path.string(), [&] { probe(path, self, clients); });
  };
  // A plug-in states its own MTU, so the overhead comes on top of that.
  return [path, ends](std::size_t /*overhead*/, Protocol& built) {
    built.make = [path, ends](const Placement& placement) {
      return std::make_unique<PluginTransport>(load_plugin(path), end_at(ends, placement),
                                               placement);
    };
  };
}

}  // namespace

TransportType plugin_type() {
  return {.name = "plugin",
          .summary = "Your own protocol, from a shared library.",
          .declare = declare_plugin};
}

}  // namespace squall::sim
