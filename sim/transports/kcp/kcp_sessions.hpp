#pragma once

#include "squall/core/session/session.hpp"
#include "squall/sim/base/keys.hpp"
#include "squall/sim/transports/protocol.hpp"

namespace squall::sim {

struct SessionSettings {
  bool on = false;
  session::Options options;
  double rejected = 0;
};

void declare_session(const Value& value, SessionSettings& settings);
/// Puts the session layer on top of a bare KCP protocol.
void use_sessions(const BothWays<kcp::Options>& ends, const SessionSettings& settings,
                  const Ticks& ticks, Protocol& protocol);

}  // namespace squall::sim
