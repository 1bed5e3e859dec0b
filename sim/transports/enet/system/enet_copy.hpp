// Debian has ENet only as a shared library. Were the program to link that and export its own
// sockets, they would take over a plug-in's ENet too. So it loads a private copy, in whose symbols
// they are replaced.
#pragma once

namespace squall::sim {

/// Loads the copy on the first call. Throws `BadInput`.
void* function_of_system_enet(const char* name);

}  // namespace squall::sim
