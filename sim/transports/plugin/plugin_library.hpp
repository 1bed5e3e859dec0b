#pragma once

#include <filesystem>

#include "squall/sim/plugin/squall_plugin.h"

namespace squall::sim {

/// Loads the library, for good; so call it in a child process. One with global state is loaded
/// afresh by each call. Throws `BadInput`.
const squall_plugin& load_plugin(const std::filesystem::path& path);

}  // namespace squall::sim
