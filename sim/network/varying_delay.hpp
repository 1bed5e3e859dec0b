#pragma once

#include "squall/sim/network/delay.hpp"
#include "squall/sim/network/spans.hpp"

namespace squall::sim {

/// A `Delay` that has `varies_over`, as a function of time: each span draws one value. With order
/// kept it rises at once, but falls no faster than time passes, whether or not anything is sent.
class VaryingDelay {
 public:
  VaryingDelay(const Delay& delay, bool keeps_order, const Random& random)
      : delay_(delay), keeps_order_(keeps_order), spans_(random, delay.varies_over) {}

  [[nodiscard]] bool is_of(const Delay& delay, bool keeps_order) const {
    return delay.before_waiting == delay_.before_waiting && keeps_order == keeps_order_;
  }
  /// When a datagram that enters at `at` arrives.
  Time arrival(Time at);

 private:
  void draw();

  Delay delay_;
  bool keeps_order_;
  Spans spans_;
  Duration drawn_{};
  Time blocked_until_ = Time::min();  ///< By the spans before this one.
};

}  // namespace squall::sim
