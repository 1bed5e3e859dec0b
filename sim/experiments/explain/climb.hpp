#pragma once

#include "squall/sim/experiments/explain/changes.hpp"
#include "squall/sim/experiments/explain/search.hpp"

namespace squall::sim {

/// A change, and how it has done in each lap so far.
struct Prospect {
  Change change;
  Change last_step;
  Variant variant;
  std::vector<Trial> laps{};
};

/// Tries each change alone, then each on top of the best, and so on while that gains.
class Climb {
 public:
  explicit Climb(const Search& search);

  /// False once there is no more to gain. Throws `Interrupted`.
  bool step();
  [[nodiscard]] const Change& best() const { return best_.change; }
  [[nodiscard]] std::size_t tried() const { return tried_; }
  /// The simplest first.
  [[nodiscard]] const std::vector<Prospect>& finalists() const { return finalists_; }

 private:
  /// Those that improve on the best, best first.
  std::vector<Prospect> race();
  /// A run that is cut short may leave undone what a whole one would not.
  [[nodiscard]] double flawed(const Prospect& prospect, std::size_t lap) const {
    return laps_[lap].duration ? 0 : prospect.laps[lap].flawed();
  }
  [[nodiscard]] double gain_of(const Prospect& prospect) const {
    return search_.runner.gain(prospect.laps.back(), best_.laps[prospect.laps.size() - 1]);
  }
  void note_first_lap(const std::vector<Prospect>& prospects);
  [[nodiscard]] bool is_hopeless(const Prospect& prospect) const;
  [[nodiscard]] bool improves(const Prospect& prospect) const;
  void drop_needlessly_long(std::vector<Prospect>& prospects) const;
  void keep_likeliest(std::vector<Prospect>& prospects) const;
  void add_finalists(const std::vector<Prospect>& better);
  void choose_next_steps(const std::vector<Prospect>& better);

  const Search& search_;
  std::vector<TrialSize> laps_;
  std::vector<Change> steps_;
  std::vector<Change> harmful_;
  Prospect best_;
  int steps_taken_ = 0;
  std::size_t tried_ = 0;
  bool had_hope_ = false;  ///< Some change of the last race went beyond the first lap.
  std::vector<Prospect> finalists_;
};

}  // namespace squall::sim
