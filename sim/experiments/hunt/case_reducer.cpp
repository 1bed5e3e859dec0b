#include "squall/sim/experiments/hunt/case_reducer.hpp"

#include "squall/sim/base/units.hpp"

namespace squall::sim {

Duration CaseReducer::duration_at(const Json& text) {
  const auto quantity = parse_quantity(text.get<std::string>());
  return Duration(quantity ? static_cast<std::int64_t>(quantity->value) : 0);
}

bool CaseReducer::adopt(Json candidate) {
  for (int other = 0; other < seeds_ && attempts_ < most_attempts_; ++other) {
    ++attempts_;
    if (progress_) progress_();
    if (other > 0) candidate["seed"] = other;
    try {
      if (!fails_alike(target_.run(candidate, {.only_once = true, .stops_at_violation = true})))
        continue;
    } catch (const BadInput&) {
      return false;
    }
    best_ = std::move(candidate);
    return true;
  }
  return false;
}

bool CaseReducer::try_setting(const Place& place, const Json& value) {
  if (best_.contains(place) && best_[place] == value) return false;
  Json candidate = best_;
  candidate[place] = value;
  return adopt(std::move(candidate));
}

bool CaseReducer::remove_keys(const Place& object, const Json& kept) {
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

bool CaseReducer::remove_from(const Place& list) {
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

std::vector<CaseReducer::Place> CaseReducer::scripts() const {
  if (!best_.contains("clients")) return {Place("/link/script")};
  std::vector<Place> places(best_["clients"].size());
  for (std::size_t i = 0; i < places.size(); ++i)
    places[i] = Place("/clients") / i / "link" / "script";
  return places;
}

bool CaseReducer::simplify_computers() {
  bool changed = false;
  for (const char* key : {"client", "server"}) {
    changed = remove_keys(Place() / key) || changed;
    if (best_.contains(key) && best_[key].empty()) best_.erase(key);
  }
  return changed;
}

bool CaseReducer::polish_fault(const Place& script, std::size_t index) {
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

}  // namespace squall::sim
