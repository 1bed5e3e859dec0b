#include "squall/reports/result/feel.hpp"

#include <map>

namespace squall::reports {
namespace {

/// For each age in milliseconds, the rises that begin there less those that end there.
using Steps = std::map<double, std::int64_t>;

void add_steps(Steps& steps, const Feel& feel, double less) {
  for (const auto& [histogram, sign] : {std::pair{&feel.rises_from, 1}, {&feel.rises_to, -1}}) {
    for (std::size_t i = 0; i < histogram->counts.size(); ++i) {
      if (const auto count = static_cast<std::int64_t>(histogram->counts[i]); count > 0)
        steps[histogram->value_at(i) - less] += sign * count;
    }
  }
}

/// The age that is not passed for this share of the time.
double age_covering(const Steps& steps, double share) {
  double wanted = 0;
  for (const auto& [age, change] : steps) wanted -= share * age * static_cast<double>(change);
  double reached = steps.begin()->first;
  std::int64_t rising = 0;
  for (const auto& [age, change] : steps) {
    const double time = (age - reached) * static_cast<double>(rising);
    if (time > 0 && time >= wanted) return reached + wanted / static_cast<double>(rising);
    wanted -= time;
    reached = age;
    rising += change;
  }
  return reached;
}

}  // namespace

void Feel::merge(const Feel& other) {
  rises_from.merge(other.rises_from);
  rises_to.merge(other.rises_to);
  squares.sum += other.squares.sum;
  viewers += other.viewers;
  starved += other.starved;
  freezes += other.freezes;
  frozen_us += other.frozen_us;
  longest_freeze_us = std::max(longest_freeze_us, other.longest_freeze_us);
}

double Feel::mean_staleness() const {
  return static_cast<double>(squares.sum) / static_cast<double>(rises_to.sum - rises_from.sum) /
         2e6;
}

double Feel::staleness(double share) const {
  Steps steps;
  add_steps(steps, *this, 0);
  return age_covering(steps, share);
}

double Feel::freezes_per_minute(std::int64_t duration_ns) const {
  return ratio(freezes, viewers) * 60e9 / static_cast<double>(duration_ns);
}

double Feel::frozen_share(std::int64_t duration_ns) const {
  return ratio(frozen_us, viewers + starved) * 1e3 / static_cast<double>(duration_ns);
}

double interpolation_buffer(std::span<const Feel* const> groups, double share) {
  Steps steps;
  for (const Feel* group : groups)
    add_steps(steps, *group, static_cast<double>(group->rises_from.min) / 1e6);
  return age_covering(steps, share);
}

}  // namespace squall::reports
