#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <set>

#include "squall/sim/cli/inputs.hpp"
#include "squall/sim/cli/outputs.hpp"
#include "squall/sim/scenario/reference.hpp"

namespace squall::sim {
namespace {

std::string list_bundled() {
  std::set<std::string> names;
  std::error_code ignored;
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator(bundled_scenarios(), ignored)) {
    const std::filesystem::path name =
        entry.path().lexically_relative(bundled_scenarios()).replace_extension();
    if (entry.path().extension() == ".json" && !name.has_extension())
      names.insert("  " + name.generic_string() + "\n");
  }
  return fmt::format("{}", fmt::join(names, ""));
}

}  // namespace

ExitStatus validate_command(const Arguments& arguments) {
  Arguments own = arguments;
  own.overrides.load_plugins = arguments.overrides.allow_plugins;
  ExitStatus status = all_held;
  for (const std::string& file : arguments.files) {
    try {
      const Study study = load_named_study(file, own);
      say(arguments, fmt::format("{}: valid; cells {}, runs of each {}\n", reports::printable(file),
                                 study.cells.size(), study.first().runs));
    } catch (const BadInput& error) {
      remark(error.what());
      status = bad_input;
    }
  }
  return status;
}

ExitStatus schema_command(const Arguments& arguments) {
  say(arguments, arguments.markdown ? key_reference() : reports::pretty(scenario_schema()));
  return all_held;
}

ExitStatus list_command(const Arguments& arguments) {
  say(arguments, api::catalogue() + "\nBundled scenarios, which run by name\n" + list_bundled());
  return all_held;
}

}  // namespace squall::sim
