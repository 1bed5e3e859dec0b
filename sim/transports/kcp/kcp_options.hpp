#pragma once

#include <array>
#include <string>
#include "squall/core/kcp/driver.hpp"
#include "squall/sim/base/keys.hpp"

namespace squall::sim {

inline constexpr std::int64_t max_kcp_window = 65535;

inline bool is_kcp2k(const kcp::Options& options) { return options.timeout != never; }

/// Each preset's name and meaning.
std::vector<std::pair<std::string, std::string>> describe_kcp_presets();
void declare_kcp_end(Keys& keys, kcp::Options& options);
void declare_nodelay(Keys& keys, std::array<int, 4>& nodelay);
/// The same options, as calls to upstream's library.
std::string calls_for(const kcp::Options& options);

}  // namespace squall::sim
