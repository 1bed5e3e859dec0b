#include <nlohmann/json.hpp>

#include "squall/sim/base/units.hpp"
#include "squall/sim/experiments/hunt/edge_values.hpp"
#include "squall/sim/experiments/hunt/long_case.hpp"
#include "squall/sim/experiments/hunt/smaller_cases.hpp"

namespace squall::sim {
namespace {

using Place = Json::json_pointer;

Duration duration_at(const Json& text) {
  const auto quantity = parse_quantity(text.get<std::string>());
  return Duration(quantity ? static_cast<std::int64_t>(quantity->value) : 0);
}

/// Keeps each change after which the case still breaks the same property first.
class Shrinker {
 public:
  Shrinker(const HuntTarget& target, Json failing, const std::function<void()>& progress)
      : target_(target), best_(std::move(failing)), progress_(progress) {}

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
  [[nodiscard]] bool fails_alike(const reports::Tally& tally) const {
    return !tally.violations.empty() && tally.violations[0].property == property_ &&
           (tally.all.messages.sent > 0 || property_ == "crash" || property_ == "hang");
  }

  bool adopt(Json candidate) {
    for (int other = 0; other < seeds_; ++other) {
      ++attempts_;
      if (progress_) progress_();
      if (other > 0) candidate["seed"] = other;
      try {
        if (!fails_alike(target_.run(candidate, {.only_once = true}))) continue;
      } catch (const BadInput&) {
        return false;
      }
      best_ = std::move(candidate);
      return true;
    }
    return false;
  }

  bool try_setting(const Place& place, const Json& value) {
    if (best_.contains(place) && best_[place] == value) return false;
    Json candidate = best_;
    candidate[place] = value;
    return adopt(std::move(candidate));
  }

  /// Tries the object without each of its keys in turn.
  bool remove_keys(const Place& object, const Json& kept = Json::object()) {
    if (!best_.contains(object)) return false;
    bool changed = false;
    const Json before = best_[object];
    for (const auto& item : before.items()) {
      Json fewer = best_[object];
      fewer.erase(item.key());
      if (kept.contains(item.key())) fewer[item.key()] = kept[item.key()];
      if (!kept.contains(item.key()) || kept[item.key()] != item.value())
        changed = try_setting(object, fewer) || changed;
    }
    return changed;
  }

  /// Delta debugging: tries the list without each half, each quarter, and so on down to each item.
  bool remove_from(const Place& list) {
    bool changed = false;
    for (std::size_t chunk = best_.contains(list) ? best_[list].size() : 0; chunk > 0;
         chunk = chunk == 1 ? 0 : (chunk + 1) / 2) {
      for (std::size_t end = best_[list].size(); end > 0; end -= std::min(end, chunk)) {
        Json fewer = best_[list];
        fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(end - std::min(end, chunk)),
                    fewer.begin() + static_cast<std::ptrdiff_t>(end));
        changed = try_setting(list, fewer) || changed;
      }
    }
    return changed;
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

  /// Each client's faults.
  [[nodiscard]] std::vector<Place> scripts() const {
    if (!best_.contains("clients")) return {Place("/link/script")};
    std::vector<Place> places(best_["clients"].size());
    for (std::size_t i = 0; i < places.size(); ++i)
      places[i] = Place("/clients") / i / "link" / "script";
    return places;
  }

  /// Back to the transport as the user wrote it, as far as the failure allows.
  bool restore_transport() {
    if (try_setting(Place("/transports/0"), target_.transport())) return true;
    bool changed = false;
    for (const std::string& pointer : edge_values_in(target_, best_))
      changed = adopt(without_edge_value(target_, best_, pointer)) || changed;
    return changed;
  }

  bool simplify_computers() {
    bool changed = false;
    for (const char* key : {"client", "server"}) {
      changed = remove_keys(Place() / key) || changed;
      if (best_.contains(key) && best_[key].empty()) best_.erase(key);
    }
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

  /// Two drops may do as one run, and a run may do shorter.
  bool polish_fault(const Place& script, std::size_t index) {
    const Json fault = best_[script][index];
    const std::int64_t count = fault.value("count", 1);
    if (index > 0 && fault["do"] == "drop") {
      Json joined = best_[script];
      Json& before = joined[index - 1];
      const bool can_join = before["do"] == "drop" && before["direction"] == fault["direction"];
      before["count"] =
          fault["datagram"].get<std::int64_t>() + count - before["datagram"].get<std::int64_t>();
      joined.erase(index);
      if (can_join && try_setting(script, joined)) return true;
    }
    if (fault.contains("by") &&
        try_setting(script / index / "by", spell(round_up(duration_at(fault["by"]), 1ms))))
      return true;
    return count > 1 && (try_setting(script / index / "count", count / 2) ||
                         try_setting(script / index / "count", count - 1));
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

  const HuntTarget& target_;
  Json best_;
  const std::function<void()>& progress_;
  std::string property_;
  int seeds_ = 1;
  bool thorough_ = true;
  std::size_t attempts_ = 0;
};

}  // namespace

Json shrink(const HuntTarget& target, Json failing, const std::function<void()>& progress) {
  return Shrinker(target, std::move(failing), progress).run();
}

}  // namespace squall::sim
