#include "squall/reports/result/last_words.hpp"
#include "squall/sim/base/units.hpp"
#include "squall/sim/experiments/hunt/case_reducer.hpp"
#include "squall/sim/experiments/hunt/program_cases.hpp"

namespace squall::sim {
namespace {

/// What went wrong, whichever client or thread it was.
std::string gist_of(const reports::Violation& violation) {
  std::string gist =
      violation.property + violation.detail.substr(0, reports::find_last_words(violation.detail));
  for (const std::string_view numbered : {"client ", "thread "}) {
    const std::size_t at = gist.find(numbered);
    if (at == std::string::npos) continue;
    const std::size_t number = at + numbered.size();
    gist.erase(number, gist.find_first_not_of("0123456789", number) - number);
  }
  return gist;
}

/// Each attempt runs real programs, so there are a few hundred at most.
class ProgramShrinker final : CaseReducer {
 public:
  ProgramShrinker(const HuntTarget& target, Json failing, const std::function<void()>& progress)
      : CaseReducer(target, std::move(failing), progress) {}

  Json run() {
    const auto violation = target_.attempt(best_);
    if (!violation || violation->property == "determinism") return best_;
    gist_ = gist_of(*violation);
    most_attempts_ = violation->property == "hang" ? 20 : 400;
    const Json whole = best_;
    use_fewer_clients();
    stop_soon_after_failure();
    remove_conditions();
    if (is_random()) script_the_faults();
    shorten_outage();
    try_setting(Place("/link/delay"), spell(target_.scenario().groups[0].link[up].usual.delay.min));
    // Once the programs are mended it must pass, which may take all its time.
    best_.update({{"duration", whole["duration"]}, {"drain", whole["drain"]}});
    return best_;
  }

 private:
  [[nodiscard]] bool fails_alike(const reports::Tally& tally) const override {
    return !tally.violations.empty() && gist_of(tally.violations[0]) == gist_;
  }

  [[nodiscard]] Json least_delay() const {
    const Json& delay = best_["link"]["delay"];
    return delay.is_object() ? delay["min"] : delay;
  }

  /// A game may need its players, and then fails with too few on any link.
  void use_fewer_clients() {
    for (std::uint32_t count = 1; count < best_["clients"]; count *= 2) {
      Json fewer = best_;
      fewer["clients"] = count;
      Json calm = fewer;
      for (const char* key : {"client", "server", "events"}) calm.erase(key);
      calm["link"] = {{"delay", least_delay()}};
      if (target_.run(calm, {.only_once = true, .stops_at_violation = true}).violations.empty())
        adopt(std::move(fewer));
    }
  }

  /// A line that is missing at the end would be missing from any shorter run.
  void stop_soon_after_failure() {
    const reports::Tally tally =
        target_.run(best_, {.only_once = true, .stops_at_violation = true});
    if (tally.violations.empty() || gist_.find("never printed") != std::string::npos) return;
    const Duration enough = round_up(std::max(Time(tally.violations[0].time_ns), 0ns) + 1s, 100ms);
    if (enough >= duration_at(best_["duration"]) + duration_at(best_["drain"])) return;
    Json shorter = best_;
    shorter.update({{"duration", spell(std::min(enough, duration_at(best_["duration"])))},
                    {"drain", spell(std::max(enough - duration_at(best_["duration"]), 0ns))}});
    adopt(std::move(shorter));
  }

  void remove_conditions() {
    simplify_computers();
    remove_from(Place("/events"));
    while (remove_keys(Place("/link"), {{"delay", least_delay()}})) continue;
  }

  [[nodiscard]] bool is_random() const {
    const Json& link = best_["link"];
    return link["delay"].is_object() || link.size() > (link.contains("timeline") ? 2 : 1);
  }

  void script_the_faults() {
    stop_soon_after_failure();
    if (!adopt(make_explicit(target_, best_))) return;
    for (bool changed = true; changed;) {
      changed = simplify_computers();
      changed = remove_from(Place("/events")) || changed;
      for (const Place& script : scripts()) {
        changed = remove_from(script) || changed;
        for (std::size_t i = best_[script].size(); i-- > 0;)
          changed = polish_fault(script, i) || changed;
      }
    }
    try_one_fault_alone();
  }

  /// The others may only have set the time at which one of them bites, which its neighbour may have
  /// without them.
  void try_one_fault_alone() {
    constexpr std::size_t most_tried = 3;
    constexpr std::int64_t reach = 12;
    Json bare = best_;
    std::vector<std::pair<Place, Json>> faults;
    for (const Place& script : scripts()) {
      for (const Json& fault : best_[script]) faults.emplace_back(script, fault);
      bare[script] = Json::array();
    }
    if (faults.size() < 2) return;
    std::ranges::stable_sort(faults, std::greater{}, [](const auto& each) {
      return each.second["datagram"].template get<std::int64_t>();
    });
    faults.resize(std::min(faults.size(), most_tried));
    for (auto& [script, fault] : faults) {
      const std::int64_t number = fault["datagram"];
      if (fault.contains("by")) fault["by"] = spell(2 * duration_at(fault["by"]));
      for (std::int64_t place = std::max<std::int64_t>(number - reach, 1); place <= number + reach;
           ++place) {
        fault["datagram"] = place;
        Json alone = bare;
        alone[script].push_back(fault);
        if (adopt(std::move(alone))) return;
      }
    }
  }

  void shorten_outage() {
    const Place length("/link/timeline/0/for");
    if (!best_.contains(length)) return;
    Duration too_short{};
    for (Duration enough = duration_at(best_[length]);
         enough - too_short > std::max<Duration>(enough / 10, 20ms);) {
      const Duration middle = round_up((too_short + enough) / 2, 10ms);
      (try_setting(length, spell(middle)) ? enough : too_short) = middle;
    }
  }

  std::string gist_;
};

}  // namespace

Json shrink_program_case(const HuntTarget& target, Json failing,
                         const std::function<void()>& progress) {
  return ProgramShrinker(target, std::move(failing), progress).run();
}

}  // namespace squall::sim
