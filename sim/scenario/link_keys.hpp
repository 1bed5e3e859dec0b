#pragma once

#include "squall/sim/keys/keys.hpp"
#include "squall/sim/network/conditions.hpp"

namespace squall::sim {

/// An illustrative network. None is measured.
struct Profile {
  const char* name;
  const char* link;  ///< As JSON.
};
std::span<const Profile> profiles();

/// Lays the value's keys over what `link` already holds.
void declare_link(const Value& value, BothWays<Path>& link);
void declare_delay(const Value& value, Delay& delay);
void declare_queue(Keys& keys, std::optional<std::size_t>& queue);
/// `at`, `for` and `every`.
void declare_period(Keys& keys, Period& period);
void check_period(const Keys& keys, const Period& period);

/// Throws `BadInput`, which names the line.
CapacityTrace parse_trace(std::string_view text);

}  // namespace squall::sim
