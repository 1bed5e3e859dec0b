#include "squall/sim/transports/protocol.hpp"

#include "squall/core/filter.hpp"

namespace squall::sim {
namespace {

void add_filter(Protocol& protocol) {
  protocol.make = [bare = std::move(protocol.make)](const Placement& placement) {
    return std::make_unique<FilteredTransport>(bare(placement), std::make_unique<Crc32cFilter>());
  };
}

}  // namespace

const std::vector<TransportType>& transport_types() {
  static const std::vector types{kcp_type(), mercury_type(), tcp_type(), enet_type(),
                                 plugin_type()};
  return types;
}

const TransportType& transport_type(std::string_view name) {
  return *std::ranges::find(transport_types(), name, &TransportType::name);
}

BothWays<Promises> Protocol::promises() const {
  if (known_promises) return *known_promises;
  return {make({.role = Role::client})->promises(), make({.role = Role::server})->promises()};
}

std::size_t declare_checksum(Keys& keys, Protocol& protocol) {
  bool filtered = false;
  keys.usual("checksum",
             "`crc32c` adds a filter that discards damaged datagrams. Its four bytes count within "
             "`mtu`.")
      .choice(filtered, {"none", "crc32c"});
  return protocol.wire.trailer = filtered ? Crc32cFilter::size : 0;
}

void declare_transport(const Value& value, Duration tick, Protocol& protocol) {
  std::vector<std::string> names;
  for (const TransportType& type : transport_types()) names.emplace_back(type.name);
  std::size_t chosen = 0;
  if (value) {
    value.require(value.is_object(),
                  R"(is not an object, such as {"type": "kcp", "preset": "turbo"})");
    if (!value.member("type"))
      value.member("type").fail(
          R"(is missing; choose from "kcp", "mercury", "tcp", "enet" and "plugin")");
    value.member("type").choice(chosen, names);
  }
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!value.describing() && i != chosen) continue;
    const TransportType& type = transport_types()[i];
    value.object(
        [&](Keys& keys) {
          protocol.name = protocol.type = type.name;
          std::size_t only = 0;
          keys.required("type", type.summary).choice(only, {type.name});
          const Value own_name = keys.optional(
              "name", "Names it in results. By default its preset, or else its type.");
          type.declare(keys, tick, protocol);
          own_name.name(protocol.name);
        },
        type.name);
  }
  if (value && protocol.wire.trailer > 0) add_filter(protocol);
}

}  // namespace squall::sim
