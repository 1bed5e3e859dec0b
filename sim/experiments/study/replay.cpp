#include "squall/sim/experiments/study/replay.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "squall/sim/base/units.hpp"
#include "squall/sim/scenario/paths.hpp"

namespace squall::sim {
namespace {

/// The file's own name is kept, since what it names is relative to the link if it is one.
std::string relative_path(const std::filesystem::path& path, const std::filesystem::path& from) {
  const std::filesystem::path folder =
      std::filesystem::proximate(path.parent_path(), std::filesystem::absolute(from / "."));
  // No relative path leads to another drive, and a result must not hold the absolute one.
  return ((folder.is_absolute() ? "" : folder) / path.filename())
      .lexically_normal()
      .generic_string();
}

void make_paths_relative(Json& value, const Reading& reading) {
  if (value.is_string() && reading.absolute_paths.contains(value.get<std::string>()))
    value = relative_path(value.get<std::string>(),
                          reading.directory.empty() ? "." : reading.directory);
  if (!value.is_structured()) return;
  for (Json& item : value) make_paths_relative(item, reading);
}

std::string set_flag(const std::string& key, Json value, const Reading& reading, PathForm paths) {
  if (paths == PathForm::relative) make_paths_relative(value, reading);
  const std::string text = value.is_string() ? value.get<std::string>() : "";
  const bool needs_no_quotes =
      value.is_string() && !text.starts_with('{') && !text.starts_with('[') && !Json::accept(text);
  return " --set " + shell_word(key + "=" + (needs_no_quotes ? text : value.dump()));
}

std::string set_flags(const std::vector<reports::Setting>& settings, const Reading& reading,
                      PathForm paths) {
  std::string flags;
  for (const auto& [key, json] : settings)
    flags += set_flag(key, Json::parse(json), reading, paths);
  return flags;
}

}  // namespace

std::string path_word(const std::string& path) {
  return shell_word(path.starts_with('-') ? "./" + path : path);
}

std::string flag_for_transport(const std::string& name) {
  return (name.starts_with('-') ? " --transport=" : " --transport ") + shell_word(name);
}

std::string flags_for_point(const Study& study, const CellPlan& cell, PathForm paths) {
  return set_flags(cell.point->pins, study.reading, paths);
}

std::string command_for(const Study& study, const std::string& command, const CellPlan* cell,
                        bool at_its_point) {
  const Invocation& asked = study.invocation;
  std::string text = fmt::format("squall {} {}{}", command, path_word(asked.file),
                                 set_flags(asked.settings, study.reading, PathForm::as_typed));
  if (cell != nullptr && asked.has_other_transports)
    text += flag_for_transport(cell->protocol().name);
  for (const std::string& name : asked.transports)
    text += cell == nullptr ? flag_for_transport(name) : "";
  if (cell != nullptr && at_its_point) text += flags_for_point(study, *cell, PathForm::as_typed);
  const auto is_foreign = [](const CellPlan& each) {
    return static_cast<bool>(each.protocol().foreign);
  };
  const bool runs_code =
      cell == nullptr ? std::ranges::any_of(study.cells, is_foreign) : is_foreign(*cell);
  return runs_code ? text + " --allow-plugins" : text;
}

std::string replay_command(const Study& study, const CellPlan& cell, std::uint64_t seed,
                           PathForm paths) {
  const Invocation& asked = study.invocation;
  const bool is_shortened =
      paths == PathForm::relative && std::filesystem::path(asked.file).has_root_path();
  std::string command =
      fmt::format("squall {} {}", asked.command,
                  path_word(is_shortened ? relative_path(asked.file, ".") : asked.file));
  command += set_flags(asked.settings, study.reading, paths);
  const auto variant = asked.variants.find(cell.protocol().name);
  const bool is_variant = variant != asked.variants.end();
  if (is_variant) command += set_flags(variant->second.settings, study.reading, paths);
  command += flags_for_point(study, cell, paths);
  if (asked.has_other_transports)
    command += flag_for_transport(is_variant ? variant->second.transport : cell.protocol().name);
  if (cell.protocol().foreign) command += " --allow-plugins";
  if (!asked.peer.empty())
    command +=
        " --connect " + (paths == PathForm::as_typed ? shell_word(asked.peer) : R"("$SERVER")");
  return command + fmt::format(" --seed {} --runs 1", seed);
}

}  // namespace squall::sim
