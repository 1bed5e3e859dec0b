#pragma once

#include "squall/sim/logs/log_table.hpp"
#include "squall/sim/logs/read_log.hpp"

namespace squall::sim {

/// Which column of a table holds what, counted from 0.
struct ColumnRoles {
  std::size_t round_trip = 0;
  std::optional<Duration> round_trip_unit;
  std::optional<std::size_t> time;
  std::optional<Duration> time_unit;  ///< Unless the cells are dates, or have their own.
  std::optional<std::size_t> sequence;
  std::optional<std::size_t> target;
  std::optional<std::size_t> lost;      ///< True in the rows of lost probes.
  std::optional<std::size_t> answered;  ///< False in them.
};

/// From the options, else the header, else the values. Throws `BadInput` rather than guess.
ColumnRoles find_column_roles(const LogTable& table, const LogOptions& options);

}  // namespace squall::sim
