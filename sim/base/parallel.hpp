#pragma once

#include <cstdint>
#include <functional>

namespace squall::sim {

/// Calls `work` with 0, 1, 2... on `jobs` threads, until `count` or until a call returns false. An
/// interrupt ends it quietly; any other exception is thrown again here.
void for_each_index(std::uint64_t count, unsigned jobs,
                    const std::function<bool(std::uint64_t)>& work);

}  // namespace squall::sim
