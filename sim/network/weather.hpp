#pragma once

#include "squall/sim/base/stratified.hpp"
#include "squall/sim/network/conditions.hpp"

namespace squall::sim {

/// The conditions on one direction of a link, as its timeline and spells change them.
class Weather {
 public:
  /// `path` must outlive it.
  Weather(const Path& path, const Random& random, const Stratified& start);

  /// `now` must never go back.
  void advance(Time now) {
    if (now >= next_change_) change(now);
  }
  const Conditions* operator->() const { return conditions_; }
  [[nodiscard]] bool is_steady() const { return !changes_; }

 private:
  struct Changes {
    const Path& path;
    Random spells;
    Conditions conditions{};
    bool in_spell = false;
    Time spell_changes = never;
  };
  void change(Time now);

  const Conditions* conditions_;
  Time next_change_ = never;
  std::unique_ptr<Changes> changes_;
};

}  // namespace squall::sim
