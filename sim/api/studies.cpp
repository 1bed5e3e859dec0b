// The commands that run a study's cells, or read what such runs gave.
#include <fmt/format.h>

#include "squall/reports/render/render.hpp"
#include "squall/reports/render/tables.hpp"
#include "squall/reports/verdict/baseline.hpp"
#include "squall/sim/api/answers.hpp"
#include "squall/sim/engine/trace/ladder.hpp"
#include "squall/sim/engine/trace/trace.hpp"
#include "squall/sim/experiments/explain/explain.hpp"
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

Answer report(std::vector<NamedResult> shards, std::optional<NamedResult> baseline) {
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
  Answer answer{.result = {}, .text = reports::to_terminal(result), .failed = result.failed()};
  answer.result = std::move(result);
  return answer;
}

Answer explain(const Study& study, const Overrides& overrides, const Control& control) {
  const StopWhen stop(control.should_stop);
  const std::vector<Explanation> explanations =
      sim::explain(study, overrides, {.jobs = control.jobs, .progress = control.share_done()});
  Answer answer{run_study(study, {.jobs = control.jobs}), "", to_json(explanations)};
  auto& [result, text, json, failed] = answer;
  if (result.partial) throw Interrupted();

  result.recipe = recipe_for("explain", study);
  if (const reports::Table feel = feel_table(result); !feel.rows.empty())
    text = feel.title + "\n" + to_text(feel);
  for (const Explanation& explanation : explanations) {
    result.sections.push_back(to_section(explanation));
    text += (text.empty() ? "" : "\n\n") + reports::to_terminal(result.sections.back());
  }
  if (study.first().rank_by.empty() && !study.first().game && !study.first().has_programs())
    text +=
        "\nTo explain another figure, such as a flow's freezes: --set "
        "rank_by=flows.NAME.freezes.per_minute\n";
  failed = result.failed();
  if (failed) text += "\nA property or an expectation failed; squall run says which.\n";
  return answer;
}

Answer tune(const Study& study, const Overrides& overrides, const TuneRequest& request,
            const Control& control) {
  const StopWhen stop(control.should_stop);
  const Tuning tuning =
      sim::tune(study, overrides, {.jobs = control.jobs, .progress = control.share_done()},
                request.is_exhaustive ? Effort::exhaustive : Effort::racing);
  Answer answer{.result = {}, .text = to_terminal(tuning), .failed = !tuning.met};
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
