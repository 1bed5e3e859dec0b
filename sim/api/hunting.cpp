#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>

#include "squall/sim/api/api.hpp"
#include "squall/sim/experiments/hunt/hunt.hpp"

namespace squall::sim::api {
namespace {

constexpr std::uint64_t usual_cases = 20'000;
constexpr std::uint64_t usual_cases_of_programs = 200;
/// Fewer may all have had messages that were too large, or a link that let none through.
constexpr std::uint64_t few_cases = 10;

/// One for each transport, and for each value of a swept option of theirs.
std::vector<HuntTarget> targets_of(const Study& study, bool beyond_promises) {
  std::vector<HuntTarget> targets;
  std::set<std::string> seen;
  for (const CellPlan& cell : study.cells) {
    HuntTarget target(study, cell, beyond_promises);
    if (seen.insert(target.transport().dump()).second) targets.push_back(std::move(target));
  }
  return targets;
}

}  // namespace

HuntAnswer hunt(const Study& study, const HuntRequest& request, const Control& control) {
  const StopWhen stop(control.should_stop);
  const std::vector<HuntTarget> targets = targets_of(study, request.beyond_promises);
  const std::uint64_t usual = study.first().has_programs() ? usual_cases_of_programs : usual_cases;
  Hunt plan{study.first().seed, request.cases.value_or(request.time == never ? usual : UINT64_MAX),
            control.jobs, request.shard, request.is_steered};
  const WallTime start = WallTime::clock::now();
  if (request.time != never) plan.ends = start + request.time;
  plan.progress = [&](std::uint64_t done) {
    if (!control.progress) return;
    const double by_cases =
        static_cast<double>(done * plan.shard.count) / static_cast<double>(plan.cases);
    const double by_time =
        std::chrono::duration<double>(WallTime::clock::now() - start) / request.time;
    control.progress(std::max(by_cases, by_time), fmt::format("{} cases", done));
  };
  const HuntResult result = sim::hunt(targets, plan);

  HuntAnswer answer{result.cases_run, {}};
  for (std::size_t i = 0; i < targets.size(); ++i) {
    using enum HuntedTransport::Outcome;
    HuntedTransport hunted{targets[i]};
    if (result.finished[i] == 0) {
      hunted.outcome = finished_no_case;
    } else if (const auto& failing = result.failing[i]) {
      hunted = {targets[i], failed, failing->index, targets[i].generate(failing->case_seed).dump()};
    } else if (result.delivered[i] == 0 && result.finished[i] >= few_cases) {
      hunted.outcome = delivered_nothing;
    }
    answer.transports.push_back(std::move(hunted));
  }
  return answer;
}

ShrunkCase shrink(const HuntedTransport& failed, const Control& control) {
  const StopWhen stop(control.should_stop);
  std::uint64_t attempts = 0;
  return shrink_and_tell(failed.target, Json::parse(failed.failing_case), [&] {
    if (control.progress) control.progress(1, fmt::format("shrinking: {} attempts", ++attempts));
  });
}

}  // namespace squall::sim::api
