#include <nlohmann/json.hpp>

#include "squall/sim/base/units.hpp"
#include "squall/sim/experiments/hunt/case_reducer.hpp"
#include "squall/sim/experiments/hunt/edge_values.hpp"
#include "squall/sim/experiments/hunt/long_case.hpp"
#include "squall/sim/experiments/hunt/program_cases.hpp"
#include "squall/sim/experiments/hunt/smaller_cases.hpp"

namespace squall::sim {
namespace {

/// A case must still break the same property first.
class Shrinker final : CaseReducer {
 public:
  Shrinker(const HuntTarget& target, Json failing, const std::function<void()>& progress)
      : CaseReducer(target, std::move(failing), progress) {}

  Json run() {
    const auto violation = target_.attempt(best_);
    // A smaller case would more often repeat by chance.
    if (!violation || violation->property == "determinism") return best_;
    property_ = violation->property;
    // Every attempt that hangs takes seconds, so those get the one pass that matters.
    thorough_ = property_ != "hang";
    // First, or a smaller case may come to lean on a value that this one has no need of.
    restore_transport();
    if (is_long(target_.read(best_))) shorten_long_case();
    if (!is_long(target_.read(best_))) shrink_short_case();
    while (restore_transport()) continue;
    return best_;
  }

 private:
  static constexpr std::size_t polish_limit = 20'000;

  void shrink_short_case() {
    seeds_ = 24;
    while (thorough_ && simplify_random_case()) continue;
    seeds_ = 1;
    if (!adopt(make_explicit(target_, best_))) return;
    if (thorough_) try_tiny_cases();
    while (remove_items() || (thorough_ && attempts_ < polish_limit && polish())) continue;
    Json unseeded = best_;
    if (unseeded.erase("seed") > 0) adopt(std::move(unseeded));
  }

  /// Each attempt is dear, so there are only a few dozen, and the messages are never listed.
  void shorten_long_case() {
    remove_from(Place("/traffic"));
    remove_keys(Place("/link"), {{"delay", best_["link"]["delay"]}});
    try_setting(Place("/drain"), "0ms");
    for (std::size_t i = 0; i < best_["traffic"].size(); ++i) {
      const Place flow = Place("/traffic") / i;
      try_setting(flow / "size", 8);
      // It may be the time that it needs, and not the messages.
      try_setting(flow / "rate", 0.1);
    }
    Duration too_short{};
    for (Duration enough = duration_at(best_["duration"]);
         enough - too_short > std::max<Duration>(enough / 200, 1s);) {
      const Duration middle = round_up((too_short + enough) / 2, 100ms);
      (try_setting(Place("/duration"), spell(middle)) ? enough : too_short) = middle;
    }
  }

  /// A scenario must list some message, so a case keeps one. A crash leaves no count.
  [[nodiscard]] bool fails_alike(const reports::Tally& tally) const override {
    return !tally.violations.empty() && tally.violations[0].property == property_ &&
           (tally.all.messages.sent > 0 || property_ == "crash" || property_ == "hang");
  }

  void try_tiny_cases() {
    for (Json& tiny : tiny_cases(best_)) {
      if (adopt(std::move(tiny))) return;
    }
  }

  bool remove_clients() {
    bool changed = false;
    for (std::size_t i = best_.value("clients", Json()).size();
         i-- > 0 && best_.contains("clients");)
      changed = adopt(without_client(best_, i)) || changed;
    return changed;
  }

  /// Back to the transport as the user wrote it, as far as the failure allows.
  bool restore_transport() {
    if (try_setting(Place("/transports/0"), target_.transport())) return true;
    bool changed = false;
    for (const std::string& pointer : edge_values_in(target_, best_))
      changed = adopt(without_edge_value(target_, best_, pointer)) || changed;
    return changed;
  }

  /// While the case is random, any of several seeds will do, which finds much shorter failures.
  bool simplify_random_case() {
    bool changed = remove_clients();
    if (Json plain = best_; plain.erase("game") > 0) changed = adopt(std::move(plain)) || changed;
    changed = remove_from(Place("/traffic")) || changed;
    changed = remove_from(Place("/events")) || changed;
    changed = remove_keys(Place("/link"), {{"delay", best_["link"]["delay"].is_object()
                                                         ? best_["link"]["delay"]["min"]
                                                         : best_["link"]["delay"]}}) ||
              changed;
    changed = simplify_computers() || changed;
    changed = try_setting(Place("/drain"), "0ms") || changed;
    for (std::size_t i = 0; i < best_["traffic"].size(); ++i) {
      const Place flow = Place("/traffic") / i;
      changed = remove_keys(flow, {{"name", best_[flow]["name"]}, {"size", 8}}) || changed;
      changed = try_setting(flow / "rate", best_[flow]["rate"].get<double>() / 2) || changed;
    }
    const Duration duration = duration_at(best_["duration"]);
    return (duration > 10ms &&
            try_setting(Place("/duration"), spell(duration * 2 / 3 / 1ms * 1ms))) ||
           changed;
  }

  bool remove_items() {
    bool changed = remove_clients();
    for (const Place& script : scripts()) changed = remove_from(script) || changed;
    changed = remove_from(Place("/traffic")) || changed;
    for (std::size_t i = 0; i < best_["traffic"].size(); ++i)
      changed = remove_from(Place("/traffic") / i / "messages") || changed;
    changed = simplify_computers() || changed;
    return remove_from(Place("/events")) || changed;
  }

  /// Taking a message away renumbers the datagrams after it, so the faults have to follow.
  bool remove_message_and_renumber(const Place& messages, std::size_t index) {
    const Place script = scripts().at(best_[messages][index].value("client", std::size_t{0}));
    for (const std::string_view directions : {"up down", "up", "down"}) {
      Json candidate = best_;
      candidate[messages].erase(index);
      for (Json& fault : candidate[script]) {
        if (directions.find(fault["direction"].get<std::string>()) != std::string_view::npos)
          fault["datagram"] = fault["datagram"].get<std::int64_t>() - 1;
      }
      if (adopt(std::move(candidate))) return true;
    }
    return false;
  }

  bool polish_flow(const Place& flow) {
    bool changed = false;
    const Place messages = flow / "messages";
    for (std::size_t i = best_[messages].size(); i-- > 0 && attempts_ < polish_limit;) {
      const Duration at = duration_at(best_[messages][i]["at"]);
      changed =
          (best_[messages][i]["size"] > 8 && try_setting(messages / i / "size", 8)) || changed;
      changed = try_setting(messages / i / "at", spell(at - at % 1ms)) || changed;
      changed = remove_message_and_renumber(messages, i) || changed;
    }
    return remove_keys(flow, {{"name", best_[flow]["name"]}}) || changed;
  }

  bool polish() {
    bool changed = restore_transport();
    Time last{};
    for (std::size_t i = 0; i < best_["traffic"].size(); ++i) {
      changed = polish_flow(Place("/traffic") / i) || changed;
      for (const Json& message : best_["traffic"][i]["messages"])
        last = std::max(last, duration_at(message["at"]));
    }
    for (const Place& script : scripts()) {
      for (std::size_t i = best_[script].size(); i-- > 0;)
        changed = polish_fault(script, i) || changed;
    }
    changed = try_setting(Place("/drain"), "0ms") || changed;
    const Duration shortest = round_up(last + 50ms, 100ms);
    return (shortest < duration_at(best_["duration"]) &&
            try_setting(Place("/duration"), spell(shortest))) ||
           changed;
  }

  std::string property_;
  bool thorough_ = true;
};

}  // namespace

Json shrink(const HuntTarget& target, Json failing, const std::function<void()>& progress) {
  if (target.protocol().programs) return shrink_program_case(target, std::move(failing), progress);
  return Shrinker(target, std::move(failing), progress).run();
}

}  // namespace squall::sim
