#pragma once

#include "squall/sim/plugin/guest_keys.hpp"

namespace squall::sim {

/// Has the protocol load the library at `path`, in child processes. Only Linux defines it.
void host_plugin(const std::filesystem::path& path, const BothWays<GuestEnd>& ends,
                 Protocol& protocol);

}  // namespace squall::sim
