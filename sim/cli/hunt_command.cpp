#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "squall/sim/cli/inputs.hpp"
#include "squall/sim/cli/outputs.hpp"
#include "squall/sim/experiments/study/replay.hpp"

namespace squall::sim {
namespace {

/// As a file in `directory`, from which the user's own code must still be found.
std::string case_as_text(const std::string& scenario, const Protocol& protocol, const Study& study,
                         const std::filesystem::path& directory) {
  Json document = Json::parse(scenario);
  for (const std::string& pointer : protocol.foreign.place_keys) {
    const Json::json_pointer key(pointer);
    Json& transport = document["transports"][0];
    const auto place =
        std::filesystem::absolute(study.reading.directory / transport.value(key, "."));
    transport[key] = std::filesystem::proximate(place, directory).string();
  }
  return reports::pretty(document);
}

void shrink_and_save(const api::HuntedTransport& failed, const Study& study,
                     const Arguments& arguments) {
  const Protocol& protocol = failed.target.protocol();
  const std::string name = safe_file_name(fmt::format(
      "{}-seed{}-case{}", protocol.name.substr(0, 40), study.first().seed, failed.failing_index));
  const auto path = std::filesystem::path(arguments.out) / (name + ".json");
  std::error_code ignored;
  std::filesystem::create_directories(arguments.out, ignored);
  // Shrinking can be slow, so the case is kept first, and replaced when it is done.
  const bool is_new = !std::filesystem::exists(path);
  if (is_new) write_file(path, case_as_text(failed.failing_case, protocol, study, arguments.out));
  remark(fmt::format("{} fails case {}; shrinking {}", protocol.name, failed.failing_index,
                     path.string()));
  const ShrunkCase shrunk = api::shrink(failed, ProgressBar().control(1));
  (is_new ? write_file : write_scenario)(
      path, case_as_text(shrunk.scenario, protocol, study, arguments.out));
  say(arguments, fmt::format("{} breaks {} in case {}. {}Replay: squall run {}{}\n\n",
                             reports::printable(protocol.name), shrunk.violation.property,
                             failed.failing_index, shrunk.account,
                             reports::printable(path_word(path.string())),
                             std::string(protocol.foreign ? " --allow-plugins" : "") +
                                 (protocol.programs ? " --output logs" : "")));
}

}  // namespace

ExitStatus hunt_command(const Arguments& arguments) {
  const Study study = load_named_study(arguments.files.at(0), arguments);
  const api::HuntRequest request{arguments.cases, time_of(arguments),
                                 shard_of(arguments).value_or(reports::Shard()),
                                 !arguments.unsteered, arguments.beyond_promises};
  std::filesystem::path existing = std::filesystem::absolute(arguments.out);
  while (!std::filesystem::exists(existing)) existing = existing.parent_path();
  blaming("--out " + arguments.out, [&] { const OutputFile trial(existing / "case.json"); });
  const api::HuntAnswer answer =
      api::hunt(study, request, ProgressBar().control(jobs_of(arguments)));

  using enum api::HuntedTransport::Outcome;
  std::vector<std::string> held;
  std::size_t untried = 0;
  for (const api::HuntedTransport& each : answer.transports) {
    const std::string name = reports::printable(each.target.name());
    if (each.outcome == sound) {
      held.push_back(name);
    } else if (each.outcome != failed) {
      if (each.outcome == finished_no_case) ++untried;
      const char* const idleness = study.first().has_programs()
                                       ? " sent nothing that arrived in any case"
                                       : " delivered no message in any case";
      say(arguments, name + (each.outcome == finished_no_case ? " finished no case" : idleness) +
                         ", so its promises were not tested.\n");
    } else if (interrupted()) {
      remark(fmt::format("{} fails case {}; --cases {} finds it again and shrinks it",
                         each.target.name(), each.failing_index, each.failing_index + 1));
    } else {
      shrink_and_save(each, study, arguments);
    }
  }
  const bool found = held.size() + untried < answer.transports.size();
  // How many cases ran beside a failing one depends on the threads.
  const std::string extent =
      found ? "" : fmt::format(" in {} cases from seed {}", answer.cases_run, study.first().seed);
  if (!held.empty())
    say(arguments, fmt::format("Nothing found in {}{}.\n", fmt::join(held, ", "), extent));
  if (interrupted()) return was_interrupted;
  return found || (untried > 0 && arguments.time) ? something_failed : all_held;
}

}  // namespace squall::sim
