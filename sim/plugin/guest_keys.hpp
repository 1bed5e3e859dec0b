#pragma once

#include "squall/sim/plugin/description.hpp"
#include "squall/sim/transports/transport_type.hpp"

namespace squall::sim {

struct GuestEnd {
  WrittenOptions options;
  std::uint32_t clock_start = 0;  ///< In milliseconds.
};

/// The keys that all guests have. Until its description says otherwise, one takes every command.
BothWays<GuestEnd> declare_guest(Keys& keys, const Ticks& ticks, Protocol& protocol);

/// `needs` is as in `CommandType`.
std::vector<CommandType> guest_command_types(const char* needs);

/// Text that may be an absolute path, which is kept out of a result.
void declare_word(const Value& value, std::string& word);
void declare_command_line(const Value& value, std::vector<std::string>& words);

}  // namespace squall::sim
