#include "squall/core/tcp/cubic.hpp"

#include <algorithm>

namespace squall::tcp {
namespace {

/// The window's distance from its plateau, in segments: 0.4 times the seconds cubed.
std::int64_t cubic_offset(std::int64_t milliseconds) {
  milliseconds = std::clamp<std::int64_t>(milliseconds, -500'000, 500'000);
  return 4 * milliseconds * milliseconds * milliseconds / 10'000'000'000;
}

/// The inverse, in integers, since libm's cube root differs between platforms.
std::int64_t time_to_cover(std::uint32_t segments) {
  std::int64_t milliseconds = 0;
  for (std::int64_t step = 1 << 18; step > 0; step /= 2) {
    if (cubic_offset(milliseconds + step) < segments) milliseconds += step;
  }
  return milliseconds;
}

}  // namespace

void Cubic::grow(Time now, std::uint32_t acknowledged, Duration min_rtt) {
  if (window < threshold) {
    const std::uint32_t step = std::min(acknowledged, threshold - window);
    window += step;
    acknowledged -= step;
    if (acknowledged == 0) return;
  }
  const std::uint32_t needed = acks_per_step(now, acknowledged, min_rtt);
  if (acks_ >= needed) {
    acks_ = 0;
    ++window;
  }
  acks_ += acknowledged;
  window += acks_ / needed;
  acks_ %= needed;
}

std::uint32_t Cubic::acks_per_step(Time now, std::uint32_t acknowledged, Duration min_rtt) {
  reno_acks_ += acknowledged;
  if (epoch_ == never) {
    epoch_ = now;
    reno_acks_ = acknowledged;
    reno_window_ = window;
    plateau_ = std::max(last_maximum_, window);
    to_plateau_ms_ = time_to_cover(plateau_ - window);
  }
  const std::int64_t target =
      plateau_ + cubic_offset((now - epoch_ + min_rtt) / 1ms - to_plateau_ms_);
  auto needed = static_cast<std::uint32_t>(target > window ? window / (target - window)
                                                           : std::int64_t{100} * window);
  if (last_maximum_ == 0) needed = std::min(needed, 20U);

  const std::uint32_t reno_step = std::max(window * 15 / 8, 1U);
  for (; reno_acks_ > reno_step; reno_acks_ -= reno_step) ++reno_window_;
  if (reno_window_ > window) needed = std::min(needed, window / (reno_window_ - window));
  return std::max(needed, 2U);
}

void Cubic::on_loss() {
  constexpr std::uint32_t beta = 717;  // 0.7, in 1024ths.
  epoch_ = never;
  acks_ = 0;
  last_maximum_ = window < last_maximum_ ? window * (1024 + beta) / 2048 : window;
  threshold = std::max(window * beta / 1024, 2U);
}

void Cubic::forget() {
  epoch_ = never;
  last_maximum_ = acks_ = 0;
}

}  // namespace squall::tcp
