// The commands that run a study's cells, or read what such runs gave.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "squall/reports/render/render.hpp"
#include "squall/reports/render/tables.hpp"
#include "squall/reports/result/wording.hpp"
#include "squall/reports/verdict/baseline.hpp"
#include "squall/sim/api/answers.hpp"
#include "squall/sim/engine/trace/ladder.hpp"
#include "squall/sim/engine/trace/trace.hpp"
#include "squall/sim/experiments/explain/explain.hpp"
#include "squall/sim/experiments/explain/remedy_names.hpp"
#include "squall/sim/experiments/study/replay.hpp"
#include "squall/sim/experiments/tune/tuning_report.hpp"

namespace squall::sim::api {
namespace {

reports::Tally run_with_output(const Study& study, const RunRequest& request, const RunSpec& spec,
                               const Hooks& hooks) {
  Transcript transcript;
  const Observer write = write_transcript(transcript, spec.clients.end);
  Hooks own = hooks;
  own.dumps_core = true;
  own.observer = [&](const Happening& happening) {
    write(happening);
    if (hooks.observer) hooks.observer(happening);
  };
  reports::Tally tally = run_once(spec.scenario, spec.protocol, spec.seed, own);
  const auto cell = std::ranges::find_if(
      study.cells, [&](const CellPlan& each) { return &each.protocol() == &spec.protocol; });
  request.output(static_cast<std::size_t>(cell - study.cells.begin()), spec.seed, transcript);
  return tally;
}

void advise_after_explaining(const Study& study, const Explanation& first, reports::Brief& brief) {
  const auto& [tried, remedies, repair] = first.prescription;
  const CellPlan& plan = plan_of(study, first.cell);
  if (first.stage != Explanation::Stage::finished && first.likeliest) {
    brief.next = {"try the likeliest", in_lines(command_for(study, "run", &plan) + " " +
                                                reports::set_flags(first.likeliest->settings))};
    return;
  }
  if (remedies.empty() && !repair) {
    brief.next = {"see it as a page",
                  in_lines(command_for(study, "explain") + " --report report.html")};
    return;
  }
  const std::string flags = reports::set_flags(remedies.empty() ? repair.value_or(Remedy()).settings
                                                                : remedies[0].settings);
  brief.next = {"try the remedy", in_lines(command_for(study, "run", &plan) + " " + flags)};
}

}  // namespace

Answer run(const Study& study, const RunRequest& request, const Control& control) {
  const StopWhen stop(control.should_stop);
  const bool traced = request.trace != nullptr || request.capture != nullptr;
  const CellPlan& first = study.cells.front();
  Ladder ladder(first.protocol());
  std::vector<Observer> observers{[&](const Happening& happening) { ladder.observe(happening); }};
  if (request.trace != nullptr)
    observers.push_back(write_json_lines(*request.trace, first.scenario(), first.protocol()));
  if (request.capture != nullptr)
    observers.push_back(write_capture(*request.capture, first.protocol()));
  const Observer tell_all = [&](const Happening& happening) {
    for (const Observer& observer : observers) observer(happening);
  };

  Batch batch{control.jobs, request.shard, traced ? tell_all : Observer(), control.share_done()};
  if (request.output) {
    batch.run = [&](const Scenario& scenario, const Protocol& protocol, std::uint64_t seed,
                    const Hooks& hooks) {
      return run_with_output(study, request, {scenario, protocol, seed}, hooks);
    };
  }
  reports::Result result = run_study(study, batch);
  result.ladder = ladder.finish();
  result.beyond_ladder = ladder.left_out();
  std::string flags = traced ? " --trace trace.jsonl" : "";
  if (const auto& shard = result.shard)
    flags += fmt::format(" --shard {}/{} --json shard.json", shard->index, shard->count);
  result.recipe = recipe_for("run", study, flags);
  return answer_of(study, std::move(result));
}

std::vector<Scene> scenes(std::span<const CellPlan> cells, std::size_t group,
                          const Control& control) {
  const StopWhen stop(control.should_stop);
  std::vector<Scene> all;
  for (const CellPlan& cell : cells) all.push_back(record_scene(cell, group));
  return all;
}

NamedResult load_result(const std::string& path) {
  constexpr std::size_t max_result_mib = 1024;
  return {path, blaming(path, [&] {
            return reports::result_from_json(parse_document(read_file(path, max_result_mib)));
          })};
}

Answer report(std::vector<NamedResult> shards, std::optional<NamedResult> baseline) {
  std::string again =
      "squall report " + (shards.size() == 1 ? path_word(shards[0].first) : "RESULT...");
  if (baseline) again += " --baseline " + path_word(baseline->first);
  reports::Result result = merge_shards(std::move(shards));
  if (baseline) {
    std::vector<NamedResult> alone;
    alone.emplace_back(baseline->first, std::move(baseline->second));
    const reports::Result before = merge_shards(std::move(alone));
    result.ruling = blaming(baseline->first, [&]() -> reports::Ruling {
      return compare_with_baseline(result, before);
    });
    result.recipe = {"squall run scenario.json" + reports::flags_to_remake(result) +
                         " --json result.json\n"
                         "squall report result.json --baseline baseline.json --report report.html",
                     result.scenario, "It also needs the baseline's result, as baseline.json."};
  }
  reports::Brief brief = reports::brief_of(result);
  brief.next = {"see it as a page", again + " --report report.html"};
  Answer answer{.result = {},
                .text = to_terminal(brief),
                .details = reports::to_terminal(result),
                .failed = result.failed()};
  answer.result = std::move(result);
  return answer;
}

Answer explain(const Study& study, const Overrides& overrides, const Control& control) {
  const StopWhen stop(control.should_stop);
  ExplainedStudy explained =
      sim::explain(study, overrides, {.jobs = control.jobs, .progress = control.share_done()});
  auto& [result, explanations, was_interrupted] = explained;
  result.recipe = recipe_for("explain", study);
  if (result.cells.empty()) throw Interrupted();
  if (explanations.empty()) {
    result.partial = true;
    Answer answer = answer_of(study, result);
    answer.json = to_json(explained);
    return answer;
  }

  const Explanation& first = leading(explanations);
  std::string details;
  for (const Explanation& explanation : explanations) {
    // A share that is followed up has been told there.
    if (&explanation != &explanations.back() && !(&explanation)[1].follows.empty()) continue;
    result.sections.insert(&explanation == &first ? result.sections.begin() : result.sections.end(),
                           to_section(explanation));
  }
  for (const reports::Section& section : result.sections)
    details += reports::to_terminal(section) + "\n";
  reports::Brief brief = brief_of(explained);
  advise_after_explaining(study, first, brief);
  Answer answer{result, to_terminal(brief), details + reports::to_terminal(result),
                to_json(explained), result.failed()};
  answer.result.partial = was_interrupted;
  return answer;
}

Answer tune(const Study& study, const Overrides& overrides, const TuneRequest& request,
            const Control& control) {
  const StopWhen stop(control.should_stop);
  Tuning tuning =
      sim::tune(study, overrides, {.jobs = control.jobs, .progress = control.share_done()},
                request.is_exhaustive ? Effort::exhaustive : Effort::racing);
  std::vector<std::string> settings;
  settings.reserve(tuning.game.size() + tuning.best.changes.size());
  for (const reports::Setting& each : tuning.game) settings.push_back(each.key + "=" + each.text());
  for (const reports::Setting& each : tuning.best.changes)
    settings.push_back(fmt::format("transports.0.{}={}", each.key, each.text()));
  tuning.advice =
      name_of_change(settings, study.first(), study.first().protocols[tuning.best.transport]);
  reports::Brief brief = brief_of(tuning);
  brief.next = {tuning.met ? "put that in the scenario, and run it" : "find what stands in the way",
                command_for(study, tuning.met ? "run" : "explain")};
  Answer answer{.result = {},
                .text = to_terminal(brief),
                .details = to_terminal(tuning),
                .failed = !tuning.met};
  if (!request.needs_result) return answer;
  reports::Result& result = answer.result =
      compare_front(study, overrides, tuning, {.jobs = control.jobs});
  result.ruling = ruling_of(tuning);
  result.sections = {winner_section(tuning)};
  result.recipe = recipe_for("tune", study);
  // The winner is printed as its transport was written.
  result.recipe->scenario = study.source;
  answer.json = to_json(tuning, result);
  return answer;
}

}  // namespace squall::sim::api
