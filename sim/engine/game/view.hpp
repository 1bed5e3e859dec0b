#pragma once

#include <functional>

#include "squall/core/basics.hpp"

namespace squall::sim {

/// What a client's screen has, from `at` until its next view. The other times are moments of play.
struct View {
  std::uint32_t client = 0;
  std::uint32_t flow = 0;  ///< That which brought it.
  Time at{};
  Time shows{};
  Time plays_until{};  ///< It plays on to here with nothing new, and then stands still.
  Time knows = never;  ///< Beyond this, the other side's part is a prediction.
  std::uint32_t frames_rolled_back = 0;
};

using ViewListener = std::function<void(const View&)>;

}  // namespace squall::sim
