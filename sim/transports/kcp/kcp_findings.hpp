#pragma once

#include "squall/core/kcp/driver.hpp"
#include "squall/core/session/session.hpp"
#include "squall/sim/transports/kcp/kcp_layout.hpp"
#include "squall/sim/transports/transport_type.hpp"

namespace squall::sim {

std::vector<FindingRule> kcp_findings();
std::vector<const char*> kcp_warning_ids();

void warn_about_kcp(const kcp::Options& options, Duration tick, Protocol& protocol);
void warn_about_sessions(const session::Options& options, Protocol& protocol);
Advice advise_on_kcp(const kcp::Options& options, const KcpLayout& layout);
Counsel counsel_on_timeouts(const session::Options& options);

}  // namespace squall::sim
