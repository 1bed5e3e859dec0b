#pragma once

#include "squall/sim/experiments/study/study.hpp"

namespace squall::sim {

/// A result must not hold an absolute path, so its commands have relative ones.
enum class PathForm : std::uint8_t { as_typed, relative };

/// The command that, from the present directory, runs one seed of one cell again.
std::string replay_command(const Study& study, const CellPlan& cell, std::uint64_t seed,
                           PathForm paths);

/// The flags that leave only this cell's sweep point, each after a space.
std::string flags_for_point(const Study& study, const CellPlan& cell, PathForm paths);
std::string flag_for_transport(const std::string& name);
/// A path as one word that cannot be taken for a flag.
std::string path_word(const std::string& path);

/// Such as "squall explain FILE", with the settings as they were typed; for one cell's transport,
/// and its point.
std::string command_for(const Study& study, const std::string& command,
                        const CellPlan* cell = nullptr, bool at_its_point = true);

}  // namespace squall::sim
