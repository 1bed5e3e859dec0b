#include "squall/sim/transports/transport_type.hpp"

#include <nlohmann/json.hpp>
#include <stdexcept>

namespace squall::sim {
namespace {

struct Registry {
  std::vector<TransportType> types;
  std::vector<CommandType> commands;
};

Registry& registry() {
  static Registry only;
  return only;
}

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

void register_transport_types(std::vector<TransportType> types) {
  registry().commands = commands_of(types);
  registry().types = std::move(types);
}

const std::vector<TransportType>& transport_types() {
  if (registry().types.empty()) throw std::logic_error("no transport types are registered");
  return registry().types;
}

const TransportType& transport_type(std::string_view name) {
  return *std::ranges::find(transport_types(), name, &TransportType::name);
}

Json edges_of(const Protocol& protocol) {
  return Json::parse(protocol.search.own_edges.empty() ? transport_type(protocol.type).edges
                                                       : protocol.search.own_edges);
}

Json space_of(const Protocol& protocol) {
  return Json::parse(protocol.search.own_space.empty() ? transport_type(protocol.type).space
                                                       : protocol.search.own_space);
}

const std::vector<CommandType>& command_types() { return registry().commands; }

const CommandType& command_type(Command::Kind kind) {
  return *std::ranges::find(command_types(), kind, &CommandType::kind);
}

}  // namespace squall::sim
