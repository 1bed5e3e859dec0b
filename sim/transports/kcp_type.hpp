#pragma once

#include "squall/sim/keys/keys.hpp"

namespace squall::sim {

/// The options that a live connection can change: `nodelay` and the windows.
void declare_nodelay(Keys& keys, std::array<int, 4>& nodelay);
inline constexpr std::int64_t max_kcp_window = 65535;

}  // namespace squall::sim
