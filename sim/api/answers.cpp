#include "squall/sim/api/answers.hpp"

#include <fmt/format.h>

#include "squall/reports/render/brief.hpp"
#include "squall/reports/render/render.hpp"
#include "squall/reports/verdict/contest.hpp"
#include "squall/reports/verdict/failures.hpp"
#include "squall/reports/verdict/highlights.hpp"
#include "squall/sim/base/platform.hpp"
#include "squall/sim/experiments/study/replay.hpp"

namespace squall::sim::api {

namespace {

/// Of the cell that has failed, or else of the one that a user would choose, where it does worst.
reports::Snippet next_after_run(const Study& study, const reports::Result& result) {
  if (result.shard) return {"join it to the other shards", "squall report SHARD.json..."};
  if (result.cells.empty()) return {"run it again", command_for(study, "run")};
  const std::vector<reports::Failure> failures = reports::failures_of(result);
  const reports::Cell* cell = &result.cells.back();
  const reports::Metric figure = reports::deciding_figures(result).front();
  double worst = HUGE_VAL;
  for (const reports::Contest& contest : reports::Contest::all_in(result)) {
    if (contest.lead.ahead == nullptr) continue;
    const double merit = figure.merit(figure.of(*contest.lead.ahead, result.deadlines));
    if (merit <= worst) std::tie(worst, cell) = std::pair(merit, contest.lead.ahead);
  }
  if (!failures.empty()) cell = failures[0].cell;
  if (!failures.empty() && failures[0].violation != nullptr)
    return {"shrink it to the fewest faults",
            command_for(study, "hunt", &plan_of(study, *cell), false)};
  if (study.first().has_programs() && failures.empty())
    return {"search for a network that breaks it",
            command_for(study, "hunt", &plan_of(study, *cell), false)};
  const auto is_long = [](const reports::Setting& pin) {
    return pin.json.size() > reports::terminal_width / 2;
  };
  if (std::ranges::any_of(plan_of(study, *cell).point->pins, is_long))
    return {"see it as a page", command_for(study, "run") + " --report report.html"};
  return {"find the cause, and what would help",
          command_for(study, "explain", &plan_of(study, *cell))};
}

}  // namespace

std::string in_lines(std::string_view command) {
  constexpr std::size_t room = reports::terminal_width - 6;
  std::string text;
  for (std::size_t at = 0;
       command.size() > room && (at = command.rfind(" --", room)) != std::string::npos && at > 0;) {
    // Within quotes, a line's end would be part of the word.
    if (std::ranges::count(command.substr(0, at), '\'') % 2 == 1) break;
    text += fmt::format("{} {}\n", command.substr(0, at), is_windows ? '`' : '\\');
    command.remove_prefix(at);
  }
  return text.append(command);
}

const CellPlan& plan_of(const Study& study, const reports::Cell& cell) {
  return *std::ranges::find_if(study.cells, [&](const CellPlan& plan) {
    return plan.protocol().name == cell.transport && plan.point->sweep == cell.sweep;
  });
}

std::function<void(double)> Control::share_done() const {
  if (!progress) return {};
  return [this](double share) { progress(share, ""); };
}

reports::Recipe recipe_for(const std::string& command, const Study& study,
                           const std::string& flags) {
  reports::Result planned;
  planned.scenario = study.resolved;
  for (const CellPlan& plan : study.cells)
    planned.cells.emplace_back().transport = plan.protocol().name;
  return {fmt::format("squall {} scenario.json{}{} --report report.html", command,
                      reports::flags_to_remake(planned), flags),
          study.resolved};
}

Answer answer_of(const Study& study, reports::Result result) {
  reports::Result shown = result;
  for (reports::Cell& cell : shown.cells) {
    for (reports::Violation& violation : cell.tally.violations)
      violation.replay =
          replay_command(study, plan_of(study, cell), violation.seed, PathForm::as_typed);
  }
  reports::Brief brief = reports::brief_of(shown);
  brief.next = next_after_run(study, shown);
  brief.next.text = in_lines(brief.next.text);
  return {.result = std::move(result),
          .text = to_terminal(brief),
          .details = reports::to_terminal(shown),
          .failed = shown.failed()};
}

}  // namespace squall::sim::api
