#include "squall/sim/cli/inputs.hpp"

#include <fmt/format.h>

#include <charconv>
#include <nlohmann/json.hpp>

#include "squall/sim/base/platform.hpp"
#include "squall/sim/base/units.hpp"
#include "squall/sim/experiments/study/replay.hpp"
#include "squall/sim/experiments/tune/tune.hpp"
#include "squall/sim/os/this_process.hpp"
#include "squall/sim/scenario/paths.hpp"

namespace squall::sim {
namespace {

/// Windows PowerShell 5 and cmd.exe drop the double quotes within an argument.
void restore_quotes(std::string& setting) {
  std::size_t at = setting.find('=') + 1;
  if (setting.find('"') != std::string::npos || setting.find_first_of("[{", at) != at) return;
  std::string mended = setting.substr(0, at);
  while (at < setting.size()) {
    const std::size_t end = std::min(setting.find_first_of("[]{},:", at), setting.size());
    const std::string word(trimmed(std::string_view(setting).substr(at, end - at)));
    mended +=
        (word.empty() || Json::accept(word) ? word : '"' + word + '"') + setting.substr(end, 1);
    at = end + 1;
  }
  setting = mended;
}

}  // namespace

std::filesystem::path bundled_scenarios() { return data_folder() / "scenarios"; }

std::filesystem::path find_scenario(const std::string& name) {
  std::error_code ignored;
  if (std::filesystem::exists(name, ignored) && !std::filesystem::is_directory(name, ignored))
    return name;
  const std::filesystem::path bundled =
      bundled_scenarios() / (name.ends_with(".json") ? name : name + ".json");
  return std::filesystem::exists(bundled, ignored) ? bundled : std::filesystem::path(name);
}

std::optional<FileKind> kind_of_file(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return std::nullopt;
  std::ifstream file(path, std::ios::binary);
  if (!file) return std::nullopt;
  std::string start(telling_bytes, '\0');
  file.read(start.data(), std::ssize(start));
  start.resize(static_cast<std::size_t>(file.gcount()));
  return kind_of(start);
}

void refuse_measurements(const std::filesystem::path& path, std::string_view wanted) {
  const auto kind = kind_of_file(path);
  if (!kind || (kind->kind != FileKind::log && kind->kind != FileKind::capture)) return;
  throw BadInput(fmt::format(
      "{}: looks like {}, not {}; make a scenario of it with: squall fit {} --out fitted.json",
      path.string(), kind->looks_like, wanted, path_word(path.string())));
}

Overrides overrides_of(const Arguments& arguments) {
  Overrides overrides = arguments.overrides;
  if (is_windows) std::ranges::for_each(overrides.settings, restore_quotes);
  if (arguments.seed) overrides.settings.push_back("seed=" + *arguments.seed);
  if (arguments.runs) overrides.settings.push_back("runs=" + *arguments.runs);
  overrides.shards = shard_of(arguments).value_or(reports::Shard()).count;
  return overrides;
}

Study load_named_study(const std::string& name, const Arguments& arguments) try {
  std::error_code ignored;
  const bool is_json = name.starts_with('{') && !std::filesystem::exists(name, ignored);
  Study study = is_json ? blaming("the scenario",
                                  [&] { return read_study_text(name, overrides_of(arguments)); })
                        : load_study(find_scenario(name), overrides_of(arguments));
  study.invocation.file = name;
  blaming(name, [&] { check_tune_key(study); });
  return study;
} catch (const BadInput&) {
  refuse_measurements(name, "a scenario");
  throw;
}

std::optional<reports::Shard> shard_of(const Arguments& arguments) {
  constexpr std::uint64_t max_shards = 100'000;
  if (!arguments.shard) return std::nullopt;
  const std::string_view text = *arguments.shard;
  const auto number = [](std::string_view digits) {
    std::uint64_t value = 0;
    return std::from_chars(digits.begin(), digits.end(), value).ptr == digits.end() ? value : 0;
  };
  const std::size_t slash = std::min(text.find('/'), text.size());
  reports::Shard shard{number(text.substr(0, slash)),
                       number(text.substr(std::min(slash + 1, text.size())))};
  if (shard.index < 1 || shard.index > shard.count || shard.count > max_shards) {
    throw BadInput(
        fmt::format("--shard: \"{}\" is not I/N, with I from 1 to N and N up to {}, such as 2/8",
                    text, max_shards));
  }
  return shard;
}

unsigned jobs_of(const Arguments& arguments) { return arguments.jobs.value_or(available_cores()); }

Duration duration_of(const std::string& flag, const std::string& text, Duration min, Duration max) {
  Duration duration{};
  Json written = parse_setting_value(text);
  Reading reading;
  Value::to_read(written, reading, flag).duration(duration, min, max);
  return duration;
}

Duration time_of(const Arguments& arguments) {
  return arguments.time ? duration_of("--time", *arguments.time, 1ms, 365 * 24h) : never;
}

void require_one_cell(const Study& study, const std::string& who, bool one_run) {
  const CellPlan& first = study.cells.front();
  const std::uint64_t runs = one_run ? first.scenario().runs : 1;
  if (study.cells.size() == 1 && runs == 1) return;
  std::string flags;
  if (first.transport != study.cells.back().transport)
    flags += flag_for_transport(first.protocol().name);
  flags += flags_for_point(study, first, PathForm::as_typed);
  if (runs > 1) flags += fmt::format(" --seed {} --runs 1", first.scenario().seed);
  throw BadInput(fmt::format(
      "{}: {} needs {}one cell, but there are {}{}; pick one by adding, say,{}", study.file_name,
      who, one_run ? "one run of " : "", study.cells.size() * runs, one_run ? " runs" : "", flags));
}

}  // namespace squall::sim
