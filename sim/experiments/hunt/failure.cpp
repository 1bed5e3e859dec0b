#include "squall/sim/experiments/hunt/failure.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "squall/reports/result/last_words.hpp"
#include "squall/reports/result/wording.hpp"
#include "squall/sim/base/units.hpp"
#include "squall/sim/engine/trace/trace.hpp"
#include "squall/sim/experiments/hunt/edge_values.hpp"
#include "squall/sim/experiments/hunt/hunt.hpp"
#include "squall/sim/experiments/hunt/long_case.hpp"
#include "squall/sim/experiments/hunt/program_cases.hpp"

namespace squall::sim {
namespace {

std::string abridged(std::vector<std::string> lines, std::ptrdiff_t head, std::ptrdiff_t tail) {
  if (const std::ptrdiff_t skipped = std::ssize(lines) - head - tail; skipped > 1) {
    lines.insert(
        lines.erase(lines.begin() + head, lines.end() - tail),
        fmt::format("{:17}... {} more; replay it with --trace to see them all", "", skipped));
  }
  std::string story;
  for (const std::string& line : lines) story += reports::printable(line) + "\n";
  return story;
}

/// The start of the story, and the part that leads up to the first violation.
std::string tell_story(const Scenario& scenario) {
  if (is_long(scenario)) return "Its story is too long to tell; replay it with --trace.\n";
  constexpr std::ptrdiff_t head = 50;
  constexpr std::ptrdiff_t tail = 12;
  std::vector<std::string> lines;
  const Observer write = write_story(lines, scenario, scenario.protocols[0]);
  bool is_broken = false;
  const Observer until_broken = [&](const Happening& happening) {
    if (is_broken) return;
    write(happening);
    is_broken = happening.kind == Happening::Kind::violation;
    if (is_broken) lines.back().erase(reports::find_last_words(lines.back()));
  };
  run_once(scenario, scenario.protocols[0], scenario.seed,
           {.observer = until_broken, .only_once = true});
  return abridged(std::move(lines), head, tail);
}

/// Their datagrams say nothing to us, so only those that met a fault are told, and of
/// several losses in a row the first.
std::string tell_story_of_programs(const Scenario& scenario) {
  constexpr std::ptrdiff_t head = 6;
  constexpr std::ptrdiff_t tail = 14;
  std::vector<std::string> lines;
  const Observer write = write_story(lines, scenario, scenario.protocols[0]);
  bool is_broken = false;
  bool is_losing = false;
  std::optional<std::ptrdiff_t> first_fault;
  const Observer until_broken = [&](const Happening& happening) {
    const Fate& fate = happening.fate;
    const Duration delay = scenario.groups[0].link[happening.direction].usual.delay.min;
    const bool is_plain = happening.kind == Happening::Kind::sent && fate.copy_count == 1 &&
                          fate.copies[0].arrives <= happening.time + delay &&
                          fate.copies[0].flipped_bit == Copy::intact;
    const bool is_mark = happening.kind == Happening::Kind::printed &&
                         happening.text().find("squall: ") != std::string_view::npos;
    is_broken = is_broken || happening.kind == Happening::Kind::violation;
    if (is_broken || is_plain || is_mark || happening.kind == Happening::Kind::arrived) return;
    if (!first_fault && happening.kind != Happening::Kind::printed) first_fault = std::ssize(lines);
    const bool is_loss = fate.drop != Drop::no;
    if (!std::exchange(is_losing, is_loss) || !is_loss) write(happening);
  };
  run_once(scenario, scenario.protocols[0], scenario.seed,
           {.observer = until_broken, .only_once = true, .stops_at_violation = true});
  constexpr std::ptrdiff_t before_it = 2;
  lines.erase(lines.begin(),
              lines.begin() + std::max<std::ptrdiff_t>(first_fault.value_or(0) - before_it, 0));
  return abridged(std::move(lines), head, tail);
}

std::string tell_faults(const std::vector<std::string>& faults) {
  return faults.empty() ? "It fails with no fault at all, on a link that only delays."
                        : fmt::format("Shrunk to {}: {}.", count_of(faults.size(), "fault"),
                                      reports::listed(faults, 6));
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
  if (shrunk.game)
    return fmt::format("It needs the game, and is shrunk to {} with {}.", spell(shrunk.duration),
                       count_of(shrunk.clients(), "client"));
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

}  // namespace

ShrunkCase shrink_and_tell(const HuntTarget& target, const Json& found,
                           const std::function<void()>& attempted) {
  Json shrunk = shrink(target, found, attempted);
  // Only a transport that is not deterministic can fail to fail again.
  const reports::Violation violation = target.attempt(shrunk).value_or(
      reports::Violation{"determinism", target.scenario().seed, 0,
                         "a failure did not repeat; look for a real clock, random numbers, or "
                         "state that outlives an endpoint"});
  const Scenario scenario = target.read(shrunk);
  if (scenario.events.empty()) shrunk.erase("events");
  Json named{{"name", fmt::format("A hunt's case, in which {} once broke {}",
                                  target.name().substr(0, 900), violation.property)}};
  named.update(shrunk);
  std::string account;
  if (violation.property == "determinism") {
    account = "Any one replay may pass by chance, so add --runs 20.\n";
  } else if (scenario.has_programs()) {
    account =
        fmt::format("{}\n\n{}", tell_faults(faults_in(shrunk)), tell_story_of_programs(scenario));
  } else {
    account = fmt::format("{}\n{}\n{}", tell_size(scenario),
                          tell_settings(needed_edge_values(target, shrunk, violation.property)),
                          tell_story(scenario));
  }
  // A story of programs has had their last words.
  reports::Violation told = violation;
  if (scenario.has_programs()) told.detail.erase(reports::find_last_words(told.detail));
  return {named.dump(), violation, account + "\n" + tell_violation(told)};
}

}  // namespace squall::sim
