#include "squall/sim/transports/transport_keys.hpp"

#include <nlohmann/json.hpp>

#include "squall/sim/base/units.hpp"
#include "squall/sim/transports/filters.hpp"
#include "squall/sim/transports/transport_type.hpp"

namespace squall::sim {
namespace {

/// On the transport's own port, a capture's reader would take a filter's header for the
/// transport's.
constexpr std::uint16_t filtered_port = 29903;

std::string example_of(const TransportType& type) {
  const std::string preset = type.typical_preset == nullptr
                                 ? ""
                                 : std::string(R"(, "preset": ")") + type.typical_preset + '"';
  return std::string(R"({"type": ")") + type.name + '"' + preset + '}';
}

std::size_t choose_type(const Value& value) {
  std::vector<std::string> names;
  for (const TransportType& type : transport_types()) names.emplace_back(type.name);
  if (!value.is_object())
    value.fail("is not an object, such as " + example_of(transport_types().front()));
  const Value type = value.member("type");
  if (!type) type.fail("is missing; choose from " + listed(names, "and"));
  for (const TransportType& each : transport_types()) {
    for (const auto& [variant, keys] : each.variants) {
      if (type.json().is_string() && folded(type.json().get<std::string>()) == variant)
        type.fail(quote(type.json()) + " is the type \"" + each.name + "\" with " + keys);
    }
  }
  std::size_t chosen = 0;
  type.choice(chosen, names);
  return chosen;
}

Builder declare_options(const TransportType& type, Keys& keys, const Ticks& ticks,
                        Protocol& protocol) {
  const Value& whole = keys.whole();
  const NotingValues noting(whole, &protocol.search.options);
  Builder build = type.declare(keys, ticks, protocol);
  for (KeyValues& each : protocol.search.options) each.path.erase(0, whole.place().size() + 1);
  return build;
}

void declare_as(const TransportType& type, const Value& value, const Ticks& ticks,
                Protocol& protocol) {
  value.object(
      [&](Keys& keys) {
        protocol.name = protocol.type = type.name;
        std::size_t only = 0;
        keys.required("type", type.summary).choice(only, {type.name});
        const Value own_name =
            keys.optional("name", "Names it in results. By default its preset, or else its type.");
        const Builder build = declare_options(type, keys, ticks, protocol);
        if (type.takes_filters) declare_filters(keys, protocol);
        if (value) {
          if (!type.takes_filters) keys.finish();
          build(overhead_of(protocol.filters), protocol);
          apply_filters(protocol);
          if (const Value filters = value.member("filters"); filters && !filters.json().empty()) {
            protocol.envelope.port = filtered_port;
            if (!protocol.guidance.calls.empty())
              protocol.guidance.calls +=
                  "/* Filters are not in this library. Add them around it at both ends; its MTU "
                  "leaves room. */\n";
          }
          protocol.guidance.has_own_ends = value.member("client") || value.member("server");
        }
        own_name.name(protocol.name);
      },
      type.name);
}

}  // namespace

void declare_transport(const Value& value, const Ticks& ticks, Protocol& protocol) {
  if (value) declare_as(transport_types()[choose_type(value)], value, ticks, protocol);
  if (!value.describing()) return;
  for (const TransportType& type : transport_types()) declare_as(type, value, ticks, protocol);
}

}  // namespace squall::sim
