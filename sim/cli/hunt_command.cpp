#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>

#include "squall/reports/last_words.hpp"
#include "squall/reports/table.hpp"
#include "squall/reports/tables.hpp"
#include "squall/sim/cli/inputs.hpp"
#include "squall/sim/cli/outputs.hpp"
#include "squall/sim/keys/units.hpp"
#include "squall/sim/search/edge_values.hpp"
#include "squall/sim/search/hunt.hpp"
#include "squall/sim/search/long_case.hpp"
#include "squall/sim/study/replay.hpp"
#include "squall/sim/system/interrupt.hpp"
#include "squall/sim/trace/trace.hpp"

namespace squall::sim {
namespace {

constexpr std::uint64_t usual_cases = 20'000;
/// Fewer may all have had messages that were too large, or a link that let none through.
constexpr std::uint64_t few_cases = 10;

/// One for each transport, and for each value of a swept option of theirs.
std::vector<Quarry> quarries_of(const Study& study, bool beyond_promises) {
  std::vector<Quarry> quarries;
  std::set<std::string> seen;
  for (const CellPlan& cell : study.cells) {
    Quarry quarry(study, cell, beyond_promises);
    if (seen.insert(quarry.transport().dump()).second) quarries.push_back(std::move(quarry));
  }
  return quarries;
}

/// The start of the story, and the part that leads up to the violation.
std::string tell_story(const Scenario& scenario) {
  if (is_long(scenario)) return "Its story is too long to tell; replay it with --trace.\n";
  constexpr std::ptrdiff_t head = 50;
  constexpr std::ptrdiff_t tail = 12;
  std::vector<std::string> lines;
  run_once(scenario, scenario.protocols[0], scenario.seed,
           {.observer = write_story(lines, scenario, scenario.protocols[0]), .only_once = true});
  const auto broken = std::ranges::find_if(lines, [](const std::string& line) {
    return line.find("ms  ** BROKEN") != std::string::npos;
  });
  if (broken != lines.end()) {
    broken->erase(reports::find_last_words(*broken));
    lines.erase(broken + 1, lines.end());
  }
  if (const std::ptrdiff_t skipped = std::ssize(lines) - head - tail; skipped > 1) {
    lines.insert(
        lines.erase(lines.begin() + head, lines.end() - tail),
        fmt::format("{:17}... {} more; replay it with --trace to see them all", "", skipped));
  }
  std::string story;
  for (const std::string& line : lines) story += reports::printable(line) + "\n";
  return story;
}

std::string tell_violation(const reports::Violation& violation) {
  std::string text = reports::printable(reports::explain(violation));
  const std::string last_words = reports::take_last_words(text, "  ");
  return text + "\n" + last_words;
}

std::string tell_size(const Scenario& shrunk) {
  if (is_long(shrunk))
    return fmt::format("It takes a long run, and is shrunk to about {} messages in {}.",
                       unlisted_messages(shrunk), spell(shrunk.duration));
  if (shrunk.flows[0].listed.empty())
    return "It does not fail with its faults scripted, so the case keeps its random link.";
  std::size_t messages = 0;
  for (const Flow& flow : shrunk.flows) messages += flow.listed.size();
  std::size_t faults = 0;
  for (const Group& group : shrunk.groups)
    faults += group.link[up].script.size() + group.link[down].script.size();
  return fmt::format("Shrunk to: {}messages {}, faults {}, events {}.",
                     shrunk.clients() > 1 ? fmt::format("clients {}, ", shrunk.clients()) : "",
                     messages, faults, shrunk.events.size());
}

std::string tell_settings(const std::vector<std::string>& settings) {
  return settings.empty()
             ? ""
             : reports::printable(fmt::format("It needs {}.", fmt::join(settings, ", "))) + "\n";
}

std::filesystem::path path_for_case(std::string name, const std::filesystem::path& directory) {
  std::ranges::replace_if(
      name, [](unsigned char each) { return std::isalnum(each) == 0 && each != '-'; }, '_');
  std::error_code ignored;
  std::filesystem::create_directories(directory, ignored);
  return directory / (name + ".json");
}

std::string case_as_text(Json document, const Quarry& quarry, const Study& study,
                         const std::filesystem::path& directory) {
  if (const std::string& key = quarry.protocol().place_key; !key.empty()) {
    Json& transport = document["transports"][0];
    transport[key] =
        std::filesystem::proximate(
            std::filesystem::absolute(study.reading.directory / transport.value(key, ".")),
            directory)
            .string();
  }
  return reports::pretty(document);
}

void report_catch(const Quarry& quarry, const Catch& caught, const Study& study,
                  const Arguments& arguments) {
  const std::uint64_t seed = study.first().seed;
  const std::uint64_t index = caught.index;
  const Json found = quarry.generate(caught.genes);
  const std::string stem =
      fmt::format("{}-seed{}-case{}", quarry.name().substr(0, 40), seed, index);
  // Shrinking can be slow, so the case is kept first, and replaced when it is done.
  const auto path = path_for_case(stem, arguments.out);
  const bool is_new = !std::filesystem::exists(path);
  if (is_new) write_file(path, case_as_text(found, quarry, study, arguments.out));
  remark(fmt::format("{} fails case {}; shrinking {}", quarry.name(), index, path.string()));
  ProgressBar bar;
  std::uint64_t attempts = 0;
  Json shrunk = shrink(quarry, found,
                       [&] { bar.show(1, fmt::format("shrinking: {} attempts", ++attempts)); });
  bar.clear();
  // Only a transport that is not deterministic can fail to fail again.
  const reports::Violation violation = quarry.attempt(shrunk).value_or(
      reports::Violation{"determinism", seed, 0,
                         "a failure did not repeat; look for a real clock, random numbers, or "
                         "state that outlives an endpoint"});
  const Scenario scenario = quarry.read(shrunk);

  if (scenario.events.empty()) shrunk.erase("events");
  Json named{{"name", fmt::format("A hunt's case, in which {} once broke {}",
                                  quarry.name().substr(0, 900), violation.property)}};
  named.update(shrunk);
  (is_new ? write_file : write_scenario)(path, case_as_text(named, quarry, study, arguments.out));
  const std::string account =
      violation.property == "determinism"
          ? "Any one replay may pass by chance, so add --runs 20.\n"
          : fmt::format("{}\n{}\n{}", tell_size(scenario),
                        tell_settings(needed_edge_values(quarry, shrunk, violation.property)),
                        tell_story(scenario));
  say(arguments,
      fmt::format("{} breaks {} in case {}. {}\n{}Replay: squall run {}{}\n\n",
                  reports::printable(quarry.name()), violation.property, index, account,
                  tell_violation(violation), reports::printable(path_word(path.string())),
                  scenario.protocols[0].foreign ? " --allow-plugins" : ""));
}

}  // namespace

ExitStatus hunt_command(const Arguments& arguments) {
  const Study study = load_named_study(arguments.files.at(0), arguments);
  const Duration time = time_of(arguments);
  std::filesystem::path existing = std::filesystem::absolute(arguments.out);
  while (!std::filesystem::exists(existing)) existing = existing.parent_path();
  blaming("--out " + arguments.out, [&] { const OutputFile trial(existing / "case.json"); });

  const std::vector<Quarry> quarries = quarries_of(study, arguments.beyond_promises);
  ProgressBar bar;
  Hunt plan{study.first().seed, arguments.cases.value_or(arguments.time ? UINT64_MAX : usual_cases),
            jobs_of(arguments), shard_of(arguments).value_or(reports::Shard()),
            !arguments.unsteered};
  if (arguments.time) plan.ends = std::chrono::steady_clock::now() + time;
  plan.progress = [&](std::uint64_t done) {
    const double by_cases =
        static_cast<double>(done * plan.shard.count) / static_cast<double>(plan.cases);
    bar.show(std::max(by_cases, std::chrono::duration<double>(bar.elapsed()) / time),
             fmt::format("{} cases", done));
  };
  const Bag bag = hunt(quarries, plan);
  bar.clear();

  std::vector<std::string> sound;
  std::size_t untried = 0;
  for (std::size_t i = 0; i < quarries.size(); ++i) {
    const std::optional<Catch>& caught = bag.failing[i];
    if (bag.finished[i] == 0) {
      ++untried;
      say(arguments, reports::printable(quarries[i].name()) +
                         " finished no case, so its promises were not tested.\n");
    } else if (!caught && bag.delivered[i] == 0 && bag.finished[i] >= few_cases) {
      say(arguments, reports::printable(quarries[i].name()) +
                         " delivered no message in any case, so its promises were not tested.\n");
    } else if (!caught) {
      sound.push_back(reports::printable(quarries[i].name()));
    } else if (interrupted()) {
      remark(fmt::format("{} fails case {}; --cases {} finds it again and shrinks it",
                         quarries[i].name(), caught->index, caught->index + 1));
    } else {
      report_catch(quarries[i], *caught, study, arguments);
    }
  }
  const bool found = sound.size() + untried < quarries.size();
  // How many cases ran beside a failing one depends on the threads.
  const std::string extent =
      found ? "" : fmt::format(" in {} cases from seed {}", bag.cases_run, plan.seed);
  if (!sound.empty())
    say(arguments, fmt::format("Nothing found in {}{}.\n", fmt::join(sound, ", "), extent));
  if (interrupted()) return was_interrupted;
  return found || (untried > 0 && arguments.time) ? something_failed : all_held;
}

}  // namespace squall::sim
