#include <nlohmann/json.hpp>

#include "squall/reports/baseline.hpp"
#include "squall/reports/render.hpp"
#include "squall/sim/batch/run.hpp"
#include "squall/sim/cli/outputs.hpp"

namespace squall::sim {
namespace {

reports::Result load_result(const std::string& path) {
  constexpr std::size_t max_result_mib = 1024;
  return blaming(path, [&] {
    return reports::result_from_json(parse_document(read_file(path, max_result_mib)));
  });
}

}  // namespace

ExitStatus report_command(const Arguments& arguments) {
  std::vector<std::filesystem::path> inputs(arguments.files.begin(), arguments.files.end());
  if (arguments.baseline) inputs.emplace_back(*arguments.baseline);
  check_outputs(arguments, inputs);
  std::vector<std::pair<std::string, reports::Result>> shards;
  shards.reserve(arguments.files.size());
  for (const std::string& file : arguments.files) shards.emplace_back(file, load_result(file));
  reports::Result result = merge_shards(std::move(shards));
  if (const auto& path = arguments.baseline) {
    const reports::Result baseline = merge_shards({{*path, load_result(*path)}});
    result.ruling = blaming(
        *path, [&]() -> reports::Ruling { return compare_with_baseline(result, baseline); });
    result.recipe = {"squall run scenario.json" + reports::flags_to_remake(result) +
                         " --json result.json\n"
                         "squall report result.json --baseline baseline.json --report report.html",
                     result.scenario, "It also needs the baseline's result, as baseline.json."};
  }
  write_outputs(arguments, result);
  say(arguments, reports::to_terminal(result));
  return result.failed() ? something_failed : all_held;
}

}  // namespace squall::sim
