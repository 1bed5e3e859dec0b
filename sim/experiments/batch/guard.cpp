#include "squall/sim/experiments/batch/guard.hpp"

#include <fmt/format.h>

#include "squall/sim/experiments/batch/happening_record.hpp"

namespace squall::sim {
namespace {

class Guard {
 public:
  using Play = std::function<reports::Tally(const Hooks&)>;

  Guard(const RunSpec& spec, const Play& play) : spec_(spec), play_(play) {}

  [[nodiscard]] reports::Tally run_program(const Hooks& hooks, const Attendance& attendance) const {
    reports::Tally tally;
    isolator_.give_sign_of_life(0);
    try {
      if (const auto differs =
              spec_.protocol.foreign.attend([&] { tally = play_(hooks); }, attendance))
        add_difference(
            tally, differs->time,
            fmt::format("asked the same again, it answers that {} differently", differs->call));
    } catch (const ForeignFault& fault) {
      return ended_by(fault, Time(isolator_.last_sign_of_life()), hooks);
    }
    return tally;
  }

  [[nodiscard]] reports::Tally run_plugin(const Hooks& hooks, bool repeats) const {
    reports::Tally tally = isolated(hooks);
    const bool ended_early =
        tally.failed_runs.contains("crash") || tally.failed_runs.contains("hang");
    if (repeats && !ended_early && isolated({}).digest != tally.digest)
      add_difference(tally, 0ns, "two runs of this seed differ");
    return tally;
  }

 private:
  [[nodiscard]] reports::Tally isolated(const Hooks& hooks) const {
    if (isolator_.is_isolated()) return play_(hooks);
    const Isolated child = isolator_.isolate([&](const ChildWriter& write) {
      Hooks own;
      if (hooks.observer)
        own.observer = [&](const Happening& happening) { write(record_of(happening)); };
      write(reports::to_json(play_(own)));
    });
    const std::string_view rest = replay_happenings(child.output, hooks.observer);
    return child.fault ? ended_by(*child.fault, Time(child.last_sign_of_life), hooks)
                       : reports::tally_from_json(rest);
  }

  [[nodiscard]] std::string name() const {
    return (spec_.protocol.foreign.attend ? "process " : "plug-in ") + spec_.protocol.name;
  }

  [[nodiscard]] reports::Tally ended_by(const ForeignFault& fault, Time time,
                                        const Hooks& hooks) const {
    reports::Tally tally = spec_.scenario.blank_tally();
    tally.runs = 1;
    tally.add(
        {fault.is_hang ? "hang" : "crash", spec_.seed, time.count(), name() + " " + fault.what()});
    const std::string text = tally.violations[0].property + ": " + tally.violations[0].detail;
    if (hooks.observer)
      hooks.observer({.kind = Happening::Kind::violation, .time = time, .bytes = bytes_of(text)});
    return tally;
  }

  void add_difference(reports::Tally& tally, Time time, const std::string& evidence) const {
    tally.add({"determinism", spec_.seed, time.count(),
               fmt::format("{} is not deterministic: {}; look for a real clock, random numbers{}",
                           name(), evidence,
                           spec_.protocol.foreign.attend
                               ? ", the order of a hash table, or state that outlives an endpoint"
                               : " or uninitialised bytes")});
  }

  RunSpec spec_;
  const Play& play_;
  const Isolator& isolator_ = *spec_.protocol.foreign.isolator;
};

}  // namespace

reports::Tally run_guarded(const Scenario& scenario, const Protocol& protocol, std::uint64_t seed,
                           const Hooks& hooks, Timing timing,
                           const std::function<reports::Tally(const Hooks&)>& play) {
  if (!protocol.foreign) return play(hooks);
  const Guard guard({scenario, protocol, seed}, play);
  const bool repeats = timing == Timing::simulated && !hooks.only_once;
  reports::Tally tally = protocol.foreign.attend
                             ? guard.run_program(hooks, {repeats, timing == Timing::real})
                             : guard.run_plugin(hooks, repeats);
  // A merge of shards cannot ask the code what it offers.
  for (const Event& event : scenario.events) {
    if (!event.happens_to(protocol)) ++tally.counters["ignored_" + event.name];
  }
  return tally;
}

}  // namespace squall::sim
