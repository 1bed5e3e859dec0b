// A run sees the machine's files, but what it writes in the usual places is its own, and goes when
// it ends. So runs do not meet, and each begins as the last one did.
#pragma once

#include <filesystem>
#include <vector>

namespace squall::sim::tracing {

inline const std::filesystem::path run_folder = "/dev/shm/squall";
inline const std::filesystem::path run_home = run_folder / "home";
inline const std::filesystem::path run_temporary = run_folder / "tmp";

/// For the first process of an enclosure. Gives those of `directories` that stay shared.
std::vector<std::filesystem::path> make_files_private(
    const std::vector<std::filesystem::path>& directories);

}  // namespace squall::sim::tracing
