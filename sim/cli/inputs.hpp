#pragma once

#include "squall/sim/cli/commands.hpp"
#include "squall/sim/fit/logs/file_kind.hpp"

namespace squall::sim {

/// Where the scenarios that come with the program are.
std::filesystem::path bundled_scenarios();
/// The file itself if there is one, and otherwise the bundled scenario of that name.
std::filesystem::path find_scenario(const std::string& name);

/// Nothing unless it is a file on disk, which can be looked at without using it up.
std::optional<FileKind> kind_of_file(const std::filesystem::path& path);
/// Refuses a log or a capture, where `wanted` was asked for, and points to `squall fit`.
void refuse_measurements(const std::filesystem::path& path, std::string_view wanted);

/// With `--seed`, `--runs` and `--shard` folded in.
Overrides overrides_of(const Arguments& arguments);
Study load_named_study(const std::string& name, const Arguments& arguments);

std::optional<reports::Shard> shard_of(const Arguments& arguments);
unsigned jobs_of(const Arguments& arguments);
Duration duration_of(const std::string& flag, const std::string& text, Duration min, Duration max);
/// `--time`, or `never`.
Duration time_of(const Arguments& arguments);

/// Refuses a study of several cells, and says how to pick one. `who` is what needs just one.
void require_one_cell(const Study& study, const std::string& who, bool one_run);

}  // namespace squall::sim
