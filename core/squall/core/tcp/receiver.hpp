#pragma once

#include <map>

#include "squall/core/tcp/segment.hpp"

namespace squall::tcp {

/// Puts the stream in order and decides when to acknowledge it.
class Receiver {
 public:
  static constexpr std::int64_t window = std::int64_t{0xFFFF} << window_scale;

  explicit Receiver(bool delayed_ack) : delayed_ack_(delayed_ack) {}

  void take(Time now, const Segment& segment, Outbox& out);
  /// Fills in the ACK, the SACK blocks and the echo. Nothing is owed afterwards.
  void acknowledge(Time now, Segment& segment);
  /// When an ACK has to go out on its own, or `never`.
  [[nodiscard]] Time ack_due() const { return ack_due_; }
  [[nodiscard]] bool has_sacks() const { return !blocks_.empty() || duplicate_; }

 private:
  struct Range {
    std::int64_t begin;
    std::int64_t end;
  };
  void hold(Range range, Bytes data);
  void deliver(Range range, Bytes data, Outbox& out);
  void schedule_ack(Time now, bool urgent, bool more_follows);

  std::int64_t expected_ = 0;
  std::int64_t acknowledged_ = 0;
  std::map<std::int64_t, Buffer> held_;
  std::map<std::int64_t, Buffer> spare_;  ///< Delivered, and kept for their memory.
  std::vector<Range> blocks_;             ///< What is held, with the latest changed last.
  std::optional<Range> duplicate_;
  std::uint32_t echo_ = 0;
  std::size_t largest_segment_ = 536;

  Time ack_due_ = never;
  Time last_data_ = -1h;
  int quick_acks_ = 0;
  bool delayed_ack_;
  bool interactive_ = false;  ///< Data has been answering data, so an ACK may wait for a ride.
};

}  // namespace squall::tcp
