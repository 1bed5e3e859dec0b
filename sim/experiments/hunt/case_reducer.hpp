#pragma once

#include <nlohmann/json.hpp>

#include "squall/sim/experiments/hunt/cases.hpp"

namespace squall::sim {

/// The steps that shrinking is made of. Each keeps a change after which the case `fails_alike`, and
/// gives whether it kept any.
class CaseReducer {
 public:
  virtual ~CaseReducer() = default;

 protected:
  using Place = Json::json_pointer;

  CaseReducer(const HuntTarget& target, Json failing, const std::function<void()>& progress)
      : target_(target), best_(std::move(failing)), progress_(progress) {}

  [[nodiscard]] virtual bool fails_alike(const reports::Tally& tally) const = 0;
  static Duration duration_at(const Json& text);
  /// Each client's faults.
  [[nodiscard]] std::vector<Place> scripts() const;

  bool adopt(Json candidate);
  bool try_setting(const Place& place, const Json& value);
  /// Tries the object without each of its keys in turn, or with the value that is `kept` for it.
  bool remove_keys(const Place& object, const Json& kept = Json::object());
  /// Delta debugging: tries the list without each half, each quarter, and so on down to each item.
  bool remove_from(const Place& list);
  bool simplify_computers();
  /// Two drops may do as one run, and a run may do shorter.
  bool polish_fault(const Place& script, std::size_t index);

  const HuntTarget& target_;
  Json best_;
  const std::function<void()>& progress_;
  int seeds_ = 1;  ///< So many are tried for each change.
  std::size_t attempts_ = 0;
  std::size_t most_attempts_ = SIZE_MAX;
};

}  // namespace squall::sim
