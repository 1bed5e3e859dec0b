// A guest is the user's own protocol, in a plug-in or in a program. This folder holds what the two
// share: what a guest says of itself, its keys in a scenario, and its view of the transport
// interface. Nothing here loads or starts code.
#pragma once

#include <map>

#include "squall/sim/transports/protocol.hpp"

namespace squall::sim {

/// Each option's value, as JSON.
using WrittenOptions = std::map<std::string, std::string>;
/// Each option's value as a guest gets it: a string's text, and anything else as JSON.
using GuestOptions = std::vector<std::pair<std::string, std::string>>;

/// What a guest offers.
class Description {
 public:
  Description() = default;
  /// Throws `BadInput`.
  explicit Description(std::string_view json);

  /// All its options, with defaults for those that are not written. Throws `BadInput`.
  [[nodiscard]] GuestOptions complete(const WrittenOptions& written) const;
  /// Throws `BadInput` if the protocol asks for more than it offers.
  void apply_to(Protocol& protocol) const;

  [[nodiscard]] bool has_shared_server() const { return shared_server_; }
  [[nodiscard]] bool has_commands() const { return !commands_.empty(); }

  struct Option {
    std::string name;
    std::string usual{};  ///< As JSON. Every value must be of its kind.
    double min = -1e15;
    double max = 1e15;
  };

 private:
  std::vector<Option> options_;
  std::vector<KeyValues> key_values_;
  std::uint32_t channels_ = 1;
  std::vector<Command::Kind> commands_;
  bool shared_server_ = false;
};

/// In the order of `squall_command`.
inline constexpr std::array guest_commands{Command::Kind::switch_address, Command::Kind::disconnect,
                                           Command::Kind::reconnect};

}  // namespace squall::sim
