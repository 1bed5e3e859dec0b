// What `"version": "kcp-go"` changes about the type.
#pragma once

#include "squall/core/kcp/driver.hpp"
#include "squall/core/kcp/go/shard.hpp"
#include "squall/sim/base/keys.hpp"
#include "squall/sim/transports/protocol.hpp"

namespace squall::sim {

using KcpGoFec = std::optional<kcp::go::Shards>;

inline bool is_kcp_go(const kcp::Options& end) { return end.version == kcp::Version::kcp_go; }

void declare_kcp_go_fec(const Value& value, KcpGoFec& fec);
/// Gives kcp-go's ends its own defaults, and refuses the keys that do not go with the versions.
void settle_kcp_versions(const Value& transport, BothWays<kcp::Options>& ends);
/// For a bare protocol with kcp-go at either end.
void use_kcp_go(const Value& transport, const KcpGoFec& fec, Protocol& protocol);
std::string kcp_go_calls(const kcp::Options& options, const KcpGoFec& fec, Role role);

}  // namespace squall::sim
