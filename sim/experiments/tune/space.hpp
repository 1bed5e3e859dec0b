#pragma once

#include <set>

#include "squall/sim/experiments/tune/objective.hpp"

namespace squall::sim {

inline constexpr std::size_t max_candidates = 4096;

/// The candidates of a tuning: those of the scenario's `tune` key, or else of the options' own
/// values and the filters. It gives each of them once.
class Space {
 public:
  /// Throws `BadInput` if there is nothing to aim for.
  Space(const Study& study, const Overrides& overrides, const Objective& objective);

  /// Those that are tuned, by their place in the scenario.
  [[nodiscard]] std::vector<std::size_t> transports() const;
  /// Every combination of the values that are worth combining. Throws `BadInput`.
  std::vector<Candidate> grid();
  std::vector<Candidate> with_filters(const Candidate& base);
  /// Those that differ from it in one option.
  std::vector<Candidate> neighbours_of(const Candidate& base);

 private:
  struct Entry {
    Candidate as_written;
    std::vector<KeyValues> options{};
    std::vector<KeyValues::Choice> filters{};
    std::size_t warnings = 0;
  };

  [[nodiscard]] Candidate changed(const Candidate& base, const std::string& path,
                                  const KeyValues::Choice& choice) const;
  void drop_fixed_options(std::size_t transport);
  void offer(const Candidate& candidate, std::vector<Candidate>& list);
  [[nodiscard]] bool is_sound(const Candidate& candidate) const;

  const Study& study_;
  const Overrides& overrides_;
  bool is_users_own_;
  std::map<std::size_t, Entry> entries_;
  std::set<std::pair<std::size_t, std::string>> given_;
};

}  // namespace squall::sim
