#include "squall/sim/scenario/cell_plan.hpp"

#include "squall/sim/scenario/rarities.hpp"

namespace squall::sim {

reports::Cell CellPlan::blank() const {
  reports::Cell cell;
  cell.transport = protocol().name;
  cell.libraries = protocol().libraries;
  cell.sweep = point->sweep;
  for (const Flow& flow : scenario().flows) {
    if (flow.deadline) cell.flow_deadlines[cell.flow_names.size()] = flow.deadline->label;
    cell.flow_names.push_back(flow.name);
  }
  for (const Group& group : scenario().groups) cell.group_names.push_back(group.name);
  cell.duration_ns = scenario().duration.count();
  cell.clients = scenario().clients();
  cell.tally = scenario().blank_tally();
  if (const auto& programs = protocol().programs) programs->name_figures_in(cell.tally);
  cell.sampling = sampling_of(scenario());
  return cell;
}

}  // namespace squall::sim
