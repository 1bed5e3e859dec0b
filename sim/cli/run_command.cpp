#include <fmt/format.h>

#include "squall/sim/batch/run.hpp"
#include "squall/sim/cli/inputs.hpp"
#include "squall/sim/cli/outputs.hpp"
#include "squall/sim/trace/ladder.hpp"
#include "squall/sim/trace/trace.hpp"

namespace squall::sim {

ExitStatus run_scenario_command(const Arguments& arguments) {
  const Study study = load_named_study(arguments.files.at(0), arguments);
  const bool traced = arguments.trace || arguments.pcap;
  if (traced) require_one_cell(study, arguments.trace ? "--trace" : "--pcap", true);
  if (arguments.shard && !arguments.json)
    throw BadInput("--shard: needs --json FILE, to keep the shard for squall report");
  check_outputs(arguments, inputs_of(study, arguments.files[0]));

  const CellPlan& first = study.cells.front();
  std::optional<OutputFile> trace;
  std::optional<OutputFile> capture;
  Ladder ladder(first.protocol());
  std::vector<Observer> observers{[&](const Happening& happening) { ladder.observe(happening); }};
  if (arguments.trace)
    observers.push_back(write_json_lines(trace.emplace(*arguments.trace).stream(), first.scenario(),
                                         first.protocol()));
  if (arguments.pcap)
    observers.push_back(write_capture(capture.emplace(*arguments.pcap).stream(), first.protocol()));
  const Observer tell_all = [&](const Happening& happening) {
    for (const Observer& observer : observers) observer(happening);
  };

  ProgressBar bar;
  reports::Result result = run_study(study, {jobs_of(arguments), shard_of(arguments),
                                             traced ? tell_all : Observer(), bar.callback()});
  bar.clear();
  result.ladder = ladder.finish();
  result.beyond_ladder = ladder.left_out();
  std::string flags = traced ? " --trace trace.jsonl" : "";
  if (const auto& shard = result.shard)
    flags += fmt::format(" --shard {}/{} --json shard.json", shard->index, shard->count);
  result.recipe = recipe_for("run", study, flags);
  if (trace && !result.partial) trace->commit();
  if (capture && !result.partial) capture->commit();
  return conclude(arguments, study, result);
}

}  // namespace squall::sim
