#include "squall/sim/transports/kcp/kcp_commands.hpp"

#include <nlohmann/json.hpp>
#include "squall/sim/transports/kcp/kcp_options.hpp"

namespace squall::sim {
namespace {

void declare_retune(Keys& keys, Command& command) {
  Retuning& retuning = command.retuning;
  declare_nodelay(keys, retuning.nodelay);
  keys.optional("send_window", "For `retune`, as is `nodelay`.")
      .integer(retuning.send_window, 1, max_kcp_window);
  keys.optional("receive_window", "For `retune`.")
      .integer(retuning.receive_window, 1, max_kcp_window);
}

void finish_retune(const Value& event, const Command& command, Effects& effects) {
  event.require(
      event.member("nodelay") || event.member("send_window") || event.member("receive_window"),
      R"("retune" needs "nodelay", "send_window" or "receive_window")");
  effects.window = static_cast<std::uint32_t>(std::max(command.retuning.send_window, 0));
}

void draw_retune(Draws& draws, Json& event) {
  event["nodelay"] = {draws.between(0, 2), draws.scaled(10, 100), draws.between(0, 2),
                      draws.between(0, 1)};
  event["send_window"] = draws.scaled(1, 256);
}

}  // namespace

std::vector<CommandType> kcp_commands() {
  using Kind = Command::Kind;
  constexpr const char* with_session = R"(kcp with "session")";
  return {{.kind = Kind::retune,
           .name = "retune",
           .needs = "kcp",
           .keys = {"nodelay", "send_window", "receive_window"},
           .declare = declare_retune,
           .finish = finish_retune,
           .draw = draw_retune},
          {Kind::switch_address, "switch_address", with_session, {.moves_client = true}},
          {Kind::disconnect, "disconnect", with_session, {.ends_session = true}},
          {Kind::reconnect, "reconnect", with_session, {.ends_session = true}}};
}

}  // namespace squall::sim
