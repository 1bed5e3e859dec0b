#include "squall/sim/api/answers.hpp"

#include <fmt/format.h>

#include "squall/reports/render/render.hpp"
#include "squall/sim/experiments/study/replay.hpp"

namespace squall::sim::api {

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
  auto plan = study.cells.begin();
  for (reports::Cell& cell : shown.cells) {
    // An interrupt leaves cells out.
    while (plan->protocol().name != cell.transport || plan->point->sweep != cell.sweep) ++plan;
    for (reports::Violation& violation : cell.tally.violations)
      violation.replay = replay_command(study, *plan, violation.seed, PathForm::as_typed);
  }
  return {std::move(result), reports::to_terminal(shown), "", shown.failed()};
}

}  // namespace squall::sim::api
