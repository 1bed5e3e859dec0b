#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "squall/reports/render.hpp"
#include "squall/reports/table.hpp"
#include "squall/sim/cli/inputs.hpp"
#include "squall/sim/cli/outputs.hpp"
#include "squall/sim/search/tune.hpp"

namespace squall::sim {
namespace {

reports::Table front_table(const Tuning& tuning) {
  reports::Table table{
      "The front of latency against bandwidth",
      {{"", true}, {"kbit/s", true}, {"p99 ms", true}, {"goal"}, {"transport and options"}}};
  for (const Candidate& each : tuning.front) {
    table.rows.push_back(
        {std::to_string(table.rows.size() + 1), fmt::format("{:.1f}", each.kbit_per_second),
         fmt::format("{:.1f}", each.p99_ms), each.meets_goal() ? "met" : "missed", each.label()});
  }
  return table;
}

std::string headline(const Tuning& tuning) {
  const std::string passed_over =
      tuning.unconfirmed == 0
          ? ""
          : fmt::format(" ({} met it at first, but not on fresh seeds)", tuning.unconfirmed);
  return tuning.met
             ? fmt::format(
                   "The cheapest of {} candidates that meets the goal{}, confirmed on fresh seeds:",
                   tuning.tried, passed_over)
             : fmt::format("None of {} candidates meets the goal{}. The nearest, on fresh seeds:",
                           tuning.tried, passed_over);
}

std::string to_json(const Tuning& tuning, const reports::Result& result) {
  const auto describe = [](const Candidate& each) {
    return Json{{"transport", Json::parse(each.json)},
                {"kbit_per_second", each.kbit_per_second},
                {"p99_ms", each.p99_ms},
                {"meets_goal", each.meets_goal()}};
  };
  Json file{{"format", reports::result_format},
            {"tune",
             {{"met", tuning.met},
              {"candidates", tuning.tried},
              {"best", describe(tuning.best)},
              {"calls", tuning.calls},
              {"front", Json::array()}}}};
  for (const Candidate& each : tuning.front) file["tune"]["front"].push_back(describe(each));
  file.update(Json::parse(reports::to_json(result)));
  return reports::pretty(file);
}

}  // namespace

ExitStatus tune_command(const Arguments& arguments) {
  const std::string& name = arguments.files.at(0);
  const Study study = load_named_study(name, arguments);
  check_outputs(arguments, inputs_of(study, name));
  ProgressBar bar;
  const Batch batch{.jobs = jobs_of(arguments), .progress = bar.callback()};
  Tuning tuning = blaming(name, [&] { return tune(study, arguments.overrides, batch); });
  bar.clear();

  const reports::Table front = front_table(tuning);
  if (arguments.json || arguments.junit || !arguments.reports.empty()) {
    const reports::Result result =
        compare_front(study, arguments.overrides, tuning, {.jobs = batch.jobs});
    write_outputs(arguments, result, to_json(tuning, result),
                  "\n## " + front.title + "\n\n" + to_markdown(front));
  }
  tuning.confirmation.name.clear();
  say(arguments,
      fmt::format("{}\n{}Bandwidth is the mean over the sweep points, and p99 the "
                  "worst.\n\n{}\n\n{}\nFor \"transports\":\n{}\n{}",
                  front.title, to_text(front), headline(tuning),
                  reports::to_terminal(tuning.confirmation), reports::printable(tuning.best.json),
                  tuning.calls.empty() ? "" : "\nAs calls:\n" + tuning.calls));
  return tuning.met ? all_held : something_failed;
}

}  // namespace squall::sim
