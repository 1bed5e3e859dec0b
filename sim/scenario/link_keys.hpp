#pragma once

#include "squall/sim/base/keys.hpp"
#include "squall/sim/network/conditions.hpp"

namespace squall::sim {

/// Lays the value's keys over what `link` already holds. A profile starts afresh, beneath the keys
/// that `shared` writes out.
void declare_link(const Value& value, BothWays<Path>& link, const Json* shared = nullptr);
void declare_bytes_or_unlimited(const Value& value, std::size_t& bytes, std::int64_t least);
void declare_queue(Keys& keys, std::optional<std::size_t>& queue);
/// `at`, `for` and `every`.
void declare_period(Keys& keys, Period& period, bool needs_start = true);
void check_period(const Keys& keys, const Period& period);

/// Throws `BadInput`, which names the line.
CapacityTrace parse_trace(std::string_view text);

}  // namespace squall::sim
