#include "squall/sim/plugin/guest_keys.hpp"

#include <nlohmann/json.hpp>

#include "squall/sim/transports/ends.hpp"

namespace squall::sim {
namespace {

void declare_guest_end(Keys& keys, GuestEnd& end) {
  const Value options = keys.optional("options", "The protocol's own options.");
  options.dictionary("{}");
  keys.usual("clock_start",
             "Milliseconds added to its clock, to reach a wrap; rounded down to whole ticks. A "
             "hunt varies it, unless it is given.")
      .integer(end.clock_start, 0, UINT32_MAX);
  if (!options) return;
  for (const auto& [name, item] : options.json().items()) end.options[name] = item.dump();
}

}  // namespace

BothWays<GuestEnd> declare_guest(Keys& keys, const Ticks& ticks, Protocol& protocol) {
  keys.optional("channels", "So many separately ordered channels, if the protocol offers them.")
      .integer(protocol.channels, 1, 65536);
  protocol.envelope.port = 29903;
  for (Advice& advice : protocol.guidance.advice)
    advice.window.cause =
        "Something in it holds them back, such as a window, a late next wake-up, or its not being "
        "ready.";
  protocol.idle_period = ticks.shortest;
  protocol.commands.assign(guest_commands.begin(), guest_commands.end());
  return declare_ends(keys, GuestEnd(), declare_guest_end, "plugin_end");
}

std::vector<CommandType> guest_command_types(const char* needs) {
  using Kind = Command::Kind;
  return {{Kind::switch_address, "switch_address", needs, {.moves_client = true}},
          {Kind::disconnect, "disconnect", needs, {.ends_session = true}},
          {Kind::reconnect, "reconnect", needs, {.ends_session = true}}};
}

void declare_word(const Value& value, std::string& word) {
  value.text(word);
  if (std::filesystem::path whole; std::filesystem::path(word).has_root_path()) value.path(whole);
}

void declare_command_line(const Value& value, std::vector<std::string>& words) {
  value.require(value.is_list(),
                R"(is not a list of the program and each argument, such as ["mono", "mine.exe"]; )"
                "no shell reads it");
  value.list(1, 256, [&](const Value& item) { declare_word(item, words.emplace_back()); });
}

}  // namespace squall::sim
