#include "squall/sim/experiments/batch/run_programs.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "squall/reports/result/json.hpp"
#include "squall/sim/base/units.hpp"
#include "squall/sim/engine/programs/program_run.hpp"
#include "squall/sim/experiments/batch/happening_record.hpp"

namespace squall::sim {
namespace {

/// What programs do, as against what is done to them.
bool is_deed(const Happening& happening) {
  return happening.kind == Happening::Kind::sent || happening.kind == Happening::Kind::printed;
}

std::string play_enclosed(const RunSpec& spec, const ProgramPlan& plan, const Hooks& hooks,
                          bool records_deeds) {
  constexpr std::size_t most_recorded = std::size_t{1} << 31U;
  constexpr std::size_t written_at_once = 1U << 16U;
  return spec.protocol.foreign.isolator
      ->isolate([&](const ChildWriter& write) {
        std::string records;
        std::size_t written = 0;
        Hooks own{.stops_at_violation = hooks.stops_at_violation,
                  .enough_after = hooks.enough_after,
                  .dumps_core = hooks.dumps_core};
        if (hooks.observer || records_deeds) {
          own.observer = [&](const Happening& happening) {
            if (hooks.observer || is_deed(happening)) records += record_of(happening);
            if (records.size() < written_at_once) return;
            written += records.size();
            if (written > most_recorded)
              throw BadInput(
                  R"(the programs send and print more than the limit of 2 GiB for a run that is repeated or watched; shorten it, or set "run_twice": false)");
            write(records);
            records.clear();
          };
        }
        const reports::Tally tally = play_programs(spec, plan, own);
        write(records + reports::to_json(tally));
      })
      .output;
}

std::optional<Happening> take_deed(std::string_view& output) {
  auto happening = take_happening(output);
  while (happening && !is_deed(*happening)) happening = take_happening(output);
  return happening;
}

std::string tell_deed(const std::optional<Happening>& deed) {
  if (!deed) return "nothing more happens";
  const std::string client = fmt::format("client {}", deed->client);
  const bool is_line = deed->kind == Happening::Kind::printed;
  return fmt::format(
      "at {} {} {}{}", in_milliseconds(deed->time), deed->direction == up ? client : "the server",
      is_line
          ? "prints " + Json(deed->text().substr(0, 200))
                            .dump(-1, ' ', false, Json::error_handler_t::replace)
          : fmt::format("sends datagram {}, of {} bytes", deed->fate.number, deed->bytes.size()),
      is_line || deed->direction == up ? "" : ", to " + client);
}

/// When two runs part, and how. Nothing if they do not.
std::optional<std::pair<Time, std::string>> first_difference(std::string_view first,
                                                             std::string_view second) {
  const auto occasion = [](const Happening& deed) {
    return std::tuple(deed.kind, deed.time, deed.client, deed.direction, deed.bytes.size());
  };
  for (;;) {
    const std::optional<Happening> one = take_deed(first);
    const std::optional<Happening> other = take_deed(second);
    if (!one && !other) return std::nullopt;
    const bool are_alike = one && other && occasion(*one) == occasion(*other);
    if (are_alike && one->text() == other->text()) continue;
    const Time time = std::min(one ? one->time : never, other ? other->time : never);
    if (!are_alike || one->kind == Happening::Kind::printed)
      return std::pair(
          time, fmt::format("in one, {}; in the other, {}", tell_deed(one), tell_deed(other)));
    return std::pair(time, fmt::format("{}, which differs from byte {} on", tell_deed(one),
                                       std::ranges::mismatch(one->bytes, other->bytes).in1 -
                                           one->bytes.begin()));
  }
}

}  // namespace

reports::Tally run_programs(const RunSpec& spec, const ProgramPlan& plan, const Hooks& hooks) {
  const bool repeats = plan.runs_twice && !hooks.only_once;
  const std::string first = play_enclosed(spec, plan, hooks, repeats);
  reports::Tally tally = reports::tally_from_json(replay_happenings(first, hooks.observer));
  if (!repeats || tally.failed_runs.contains("hang")) return tally;
  const std::string second = play_enclosed(
      spec, plan,
      {.stops_at_violation = hooks.stops_at_violation, .enough_after = hooks.enough_after}, true);
  if (const auto difference = first_difference(first, second)) {
    tally.add({"determinism", spec.seed, difference->first.count(),
               "two runs of this seed part: " + difference->second +
                   "; look for a file that changes, such as one in /proc, or a file's own times"});
  }
  return tally;
}

}  // namespace squall::sim
