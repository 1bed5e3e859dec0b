#pragma once

#include "squall/core/ring.hpp"
#include "squall/sim/network/conditions.hpp"

namespace squall::sim {

/// A drop-tail queue in front of a limited capacity. A packet counts until its last bit has left.
class Bottleneck {
 public:
  /// Time 0 lies so far into any trace.
  explicit Bottleneck(Duration trace_start = 0ns) : trace_start_(trace_start) {}

  /// When the packet has left, or nothing if the queue has no room. `now` must never go back.
  std::optional<Time> pass(Time now, std::size_t bytes, const Capacity& capacity,
                           std::size_t queue);
  /// The same for a packet that has waited in some other queue.
  Time serve(Time now, std::size_t bytes, const Capacity& capacity);
  [[nodiscard]] Time busy_until() const { return busy_until_; }

 private:
  struct Waiting {
    Time leaves;
    std::size_t bytes;
  };
  Time serve_from_trace(Time start, std::size_t bytes, const CapacityTrace& trace);

  Ring<Waiting> waiting_;
  std::size_t waiting_bytes_ = 0;
  Time busy_until_ = Time::min();
  std::uint64_t bit_remainder_ = 0;  ///< What rounding to nanoseconds has left unpaid.
  Duration trace_start_;
  const CapacityTrace* trace_ = nullptr;
  Time lap_{};
  std::size_t line_ = 0;
  std::size_t spent_ = 0;  ///< Of the line's 1500 bytes.
};

}  // namespace squall::sim
