#include "squall/sim/experiments/scene/scene.hpp"

#include "squall/sim/engine/judge/freeze_meter.hpp"
#include "squall/sim/experiments/batch/run.hpp"
#include "squall/sim/experiments/scene/incident_causes.hpp"

namespace squall::sim {
namespace {

std::uint32_t flow_to_watch(const Scenario& scenario, std::size_t group) {
  if (scenario.game) return scenario.game->flow(down);
  const auto watched = std::ranges::max_element(scenario.flows, {}, [&](const Flow& flow) {
    const bool is_ranked =
        ("." + scenario.rank_by).find(".flows." + flow.name + ".") != std::string::npos;
    return std::tuple(flow.group.value_or(group) == group, is_ranked, flow.rate >= 5,
                      flow.direction == down, flow.rate);
  });
  return static_cast<std::uint32_t>(watched - scenario.flows.begin());
}

/// As the run's own figures count them. Leaves only the views that brought something newer.
void find_freezes_of_flow(const Flow& flow, Time end, std::span<const Time> creations,
                          Scene& scene) {
  FreezeMeter meter(flow, end);
  reports::Feel feel;
  std::vector<View> newer;
  const auto note = [&](Time until, auto measure) {
    const std::uint64_t before = feel.frozen_us;
    measure();
    if (feel.frozen_us == before) return;
    scene.incidents.push_back(
        {.from = until - static_cast<std::int64_t>(feel.frozen_us - before) * 1us,
         .to = until,
         .since = newer.empty() ? Time() : newer.back().shows + 1ns});
  };
  const auto create_until = [&](Time now) {
    for (; !creations.empty() && creations.front() <= now; creations = creations.subspan(1))
      meter.created(creations.front());
  };
  for (const View& view : scene.views) {
    create_until(view.at);
    note(std::min(view.at, end), [&] { meter.delivered(view.at, view.shows, feel); });
    if (!scene.incidents.empty() && scene.incidents.back().to == view.at)
      ++scene.incidents.back().count;
    if (newer.empty() || view.shows > newer.back().shows) newer.push_back(view);
  }
  create_until(end);
  note(end, [&] { meter.stop(feel); });
  scene.views = std::move(newer);
}

void find_freezes_of_game(const Flow& flow, Duration lag, Scene& scene) {
  std::optional<View> moving;
  const auto note = [&](Time until) {
    const Time stops = moving ? moving->at + (moving->plays_until - moving->shows) : Time();
    if (until - stops > (moving ? flow.freeze_after : 1s))
      scene.incidents.push_back(
          {.from = stops, .to = until, .since = stops - lag - flow.freeze_after});
  };
  for (const View& view : scene.views) {
    if (view.at >= scene.length || (moving && view.plays_until <= moving->plays_until)) continue;
    note(view.at);
    moving = view;
  }
  note(scene.length);
}

/// On a long path nearly every frame rolls back, so only those that stand out are told.
void find_deep_rollbacks(Scene& scene) {
  std::vector<std::uint32_t> depths(scene.views.size());
  std::ranges::transform(scene.views, depths.begin(), &View::frames_rolled_back);
  if (depths.empty()) return;
  std::ranges::sort(depths);
  const std::uint32_t usual = depths[depths.size() / 2];
  for (const View& view : scene.views) {
    if (view.frames_rolled_back <= usual + 1) continue;
    const Duration frame = view.plays_until - view.shows;
    scene.incidents.push_back({Incident::Kind::rollback, view.at, view.at,
                               view.at - (view.frames_rolled_back + 4) * frame,
                               view.frames_rolled_back});
  }
  std::ranges::stable_sort(scene.incidents, {}, &Incident::from);
}

}  // namespace

Scene record_scene(const CellPlan& plan, std::size_t group) {
  const Scenario& scenario = plan.scenario();
  const std::uint32_t client = scenario.clients_of(group).begin;
  const std::uint32_t watched = flow_to_watch(scenario, group);
  const Flow& flow = scenario.flows.at(watched);
  Scene scene{plan.protocol().name, flow.name, std::min(scenario.duration, Scene::longest)};
  IncidentCauses causes(scenario, client, flow.direction);
  std::vector<Time> creations;
  Hooks hooks;
  hooks.observer = [&](const Happening& happening) {
    using Kind = Happening::Kind;
    if (happening.time > scene.length) return;
    causes.observe(happening);
    if ((happening.kind == Kind::created || happening.kind == Kind::refused) &&
        happening.client == client && happening.flow == watched && !happening.is_reply)
      creations.push_back(happening.created);
  };
  hooks.on_view = [&](const View& view) {
    if (view.client == client && view.flow == watched && view.at <= scene.length + scenario.drain)
      scene.views.push_back(view);
  };
  run_once(scenario, plan.protocol(), scenario.seed, hooks);

  if (scenario.game) {
    find_freezes_of_game(flow, scenario.game->lag(), scene);
    find_deep_rollbacks(scene);
  } else {
    find_freezes_of_flow(flow, std::min(scenario.end_of(flow, client), scene.length), creations,
                         scene);
  }
  std::erase_if(scene.views, [&](const View& view) { return view.at > scene.length; });
  for (Incident& incident : scene.incidents) incident.cause = causes.tell(incident);
  return scene;
}

}  // namespace squall::sim
