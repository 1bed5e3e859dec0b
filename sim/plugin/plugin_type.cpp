#include "squall/sim/plugin/plugin_type.hpp"

#include "squall/sim/base/platform.hpp"
#include "squall/sim/plugin/plugin_host.hpp"

namespace squall::sim {
namespace {

Builder declare_plugin(Keys& keys, const Ticks& ticks, Protocol& protocol) {
  std::filesystem::path path;
  keys.required("path", "The shared library. It is loaded only with --allow-plugins.").path(path);
  const BothWays<GuestEnd> ends = declare_guest(keys, ticks, protocol);
  protocol.foreign.code_key = "path";
  protocol.foreign.place_keys = {"/path"};
  protocol.foreign.files = {path};
  // A plug-in states its own MTU, so the overhead comes on top of that.
  return [path, ends](std::size_t /*overhead*/, Protocol& built) {
    if constexpr (is_web) {
      built.lack(std::string("a plug-in ") + needs_system);
    } else if constexpr (is_windows) {
      built.lack(std::string("a plug-in ") + needs_linux + R"(, or use "type": "process")");
    } else {
      host_plugin(path, ends, built);
    }
  };
}

}  // namespace

TransportType plugin_type() {
  return {.name = "plugin",
          .summary = "Your own protocol, from a shared library.",
          .declare = declare_plugin,
          .commands = guest_command_types("a plugin that lists it")};
}

}  // namespace squall::sim
