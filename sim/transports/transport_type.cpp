#include "squall/sim/transports/transport_type.hpp"

namespace squall::sim {
namespace {

std::vector<CommandType> commands_of(const std::vector<TransportType>& types) {
  std::vector<CommandType> all;
  for (const TransportType& type : types) {
    for (const CommandType& command : type.commands) {
      const auto place = std::ranges::lower_bound(all, command.kind, {}, &CommandType::kind);
      if (place != all.end() && place->kind == command.kind) {
        place->needs += ", or " + command.needs;
      } else {
        all.insert(place, command);
      }
    }
  }
  return all;
}

}  // namespace

const TransportType& transport_type(std::string_view name) {
  return *std::ranges::find(transport_types(), name, &TransportType::name);
}

const std::vector<CommandType>& command_types() {
  static const std::vector<CommandType> all = commands_of(transport_types());
  return all;
}

const CommandType& command_type(Command::Kind kind) {
  return *std::ranges::find(command_types(), kind, &CommandType::kind);
}

}  // namespace squall::sim
