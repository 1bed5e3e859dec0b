#pragma once

#include "squall/sim/base/keys.hpp"
#include "squall/sim/transports/draws.hpp"
#include "squall/sim/transports/protocol.hpp"

namespace squall::sim {

/// What an event's `do` may name. Types that have the same command mean the same by it.
struct CommandType {
  Command::Kind kind{};
  const char* name = "";
  std::string needs{};  ///< What a scenario must have for it, as a message says it.
  Effects effects{};
  bool on_channel = false;
  /// The keys that go with it alone, and their declaration.
  std::vector<std::string> keys{};
  void (*declare)(Keys& keys, Command& command) = nullptr;
  /// Checks across those keys, and adds the effects that follow from them.
  void (*finish)(const Value& event, const Command& command, Effects& effects) = nullptr;
  /// Adds those keys to an event of a hunt.
  void (*draw)(Draws& draws, Json& event) = nullptr;
};

/// A finding that follows from a type's own counters.
struct FindingRule {
  const char* id;
  /// The evidence and advice, or nothing.
  std::string (*judge)(const reports::Tally& tally);
  Counsel counsel{};  ///< Follows that. Its remedy is given only where there is room to send more.
};

/// Completes a protocol once all its keys are read. Its ends must leave `overhead` bytes of each
/// datagram to the filters. Throws `BadInput`. It is not called when keys are only described.
using Builder = std::function<void(std::size_t overhead, Protocol& protocol)>;

struct TransportType {
  const char* name = "";
  const char* summary = "";
  Builder (*declare)(Keys& keys, const Ticks& ticks, Protocol& protocol) = nullptr;
  std::vector<std::pair<std::string, std::string>> presets{};
  const char* typical_preset = nullptr;  ///< For examples in messages.
  std::vector<CommandType> commands{};
  std::vector<FindingRule> findings{};
  std::vector<const char*> warning_ids{};  ///< Of all that may go into `Protocol::warnings`.
  /// Keys that switch a feature on by being there. A path through one, set on all transports,
  /// passes over those that lack it.
  std::vector<std::string> feature_keys{};
  /// Lists, each with the JSON that it starts as when a path sets one of its items.
  std::map<std::string, std::string> blank_lists{};
  /// Names that users take for a type, each with the keys that make this type that.
  std::map<std::string, std::string> variants{};
  bool takes_filters = true;
};

/// The table, which is in table/.
const std::vector<TransportType>& transport_types();
const TransportType& transport_type(std::string_view name);

/// The commands of all types, each once, in the order of their kinds.
const std::vector<CommandType>& command_types();
const CommandType& command_type(Command::Kind kind);

}  // namespace squall::sim
