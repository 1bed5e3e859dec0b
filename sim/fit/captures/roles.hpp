#pragma once

#include "squall/sim/fit/captures/survey.hpp"

namespace squall::sim::captures {

struct Roles {
  std::size_t server = 0;  ///< Among the conversation's ends.
  std::string remark;      ///< Why, and how to overrule it.
};

/// Decides which end of a conversation is the server.
Roles assign_roles(const Conversation& conversation, const Survey& survey,
                   std::optional<std::uint16_t> port);

}  // namespace squall::sim::captures
