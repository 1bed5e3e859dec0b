#pragma once

#include <string>
#include "squall/core/basics.hpp"
#include "squall/sim/base/random.hpp"

namespace squall::sim {

/// The draws from which a hunt makes its cases.
class Draws {
 public:
  explicit Draws(Random random) : random_(random) {}

  bool one_in(std::uint64_t count) { return random_.below(count) == 0; }
  std::int64_t between(std::int64_t low, std::int64_t high) { return random_.between(low, high); }
  /// Each doubling is as likely as the next, so small values are common.
  std::int64_t scaled(std::int64_t low, std::int64_t high);
  Duration time(Duration low, Duration high);
  std::string instant(Duration before);
  std::string percent(std::int64_t low, std::int64_t high);
  /// One item of a list.
  template <class List>
  auto pick(const List& choices) {
    return choices[random_.below(choices.size())];
  }

 private:
  Random random_;
};

}  // namespace squall::sim
