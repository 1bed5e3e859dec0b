#include "squall/sim/network/bottleneck.hpp"

#include <algorithm>

namespace squall::sim {

std::optional<Time> Bottleneck::pass(Time now, std::size_t bytes, const Capacity& capacity,
                                     std::size_t queue) {
  for (; !waiting_.empty() && waiting_.front().leaves <= now; waiting_.pop_front())
    waiting_bytes_ -= waiting_.front().bytes;
  if (waiting_bytes_ + bytes > queue) return std::nullopt;
  waiting_.push_back({serve(now, bytes, capacity), bytes});
  waiting_bytes_ += bytes;
  return busy_until_;
}

Time Bottleneck::serve(Time now, std::size_t bytes, const Capacity& capacity) {
  const Time start = std::max(now, busy_until_);
  if (capacity.trace) {
    busy_until_ = serve_from_trace(start + trace_start_, bytes, *capacity.trace) - trace_start_;
  } else {
    const std::uint64_t owed = bytes * 8'000'000'000 + bit_remainder_;
    bit_remainder_ = owed % capacity.bits_per_second;
    busy_until_ = start + Duration(owed / capacity.bits_per_second);
  }
  return busy_until_;
}

Time Bottleneck::serve_from_trace(Time start, std::size_t bytes, const CapacityTrace& trace) {
  constexpr std::size_t opportunity = 1500;
  const Duration length = trace.back() * 1ms;
  const auto line_time = [&] { return lap_ + trace[line_] * 1ms; };
  if (trace_ != &trace || line_time() < start) {
    // The last line is at the lap's very end, so a lap covers (0, length].
    trace_ = &trace;
    lap_ = start - 1ns - ((start - 1ns) % length + length) % length;
    line_ = static_cast<std::size_t>(
        std::ranges::lower_bound(trace, round_up(start - lap_, 1ms) / 1ms) - trace.begin());
    spent_ = 0;
  }
  for (spent_ += bytes; spent_ > opportunity; spent_ -= opportunity) {
    if (++line_ < trace.size()) continue;
    line_ = 0;
    lap_ += length;
  }
  return line_time();
}

}  // namespace squall::sim
