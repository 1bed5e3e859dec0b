#pragma once

#include "squall/core/byte_queue.hpp"
#include "squall/core/ring.hpp"
#include "squall/core/transport.hpp"

namespace squall::kcp {

struct OutSegment {
  std::uint64_t position = 0;  ///< Of its first byte, among all bytes ever queued.
  std::uint32_t size = 0;
  std::uint32_t first_sent_at = 0;
  std::uint32_t sent_at = 0;
  std::uint32_t due = 0;
  std::uint32_t rto = 0;
  std::uint32_t skips = 0;
  std::uint32_t transmissions = 0;
  std::uint8_t fragments_left = 0;
  bool released = false;
  bool acknowledged = false;  ///< For kcp-go, which releases only in order.
};

/// The segments in flight, from the oldest unacknowledged one, and those queued behind them.
class SendWindow {
 public:
  explicit SendWindow(std::uint32_t first_number) : oldest_(first_number) {}

  [[nodiscard]] std::uint32_t oldest() const { return oldest_; }
  /// How many numbers lie between the oldest and the next to send, released ones included.
  [[nodiscard]] std::uint32_t span() const { return span_; }
  [[nodiscard]] std::size_t queued() const { return segments_.size() - span_; }
  [[nodiscard]] std::size_t waiting() const { return segments_.size() - released_; }
  OutSegment& operator[](std::size_t offset) { return segments_[offset]; }
  const OutSegment& operator[](std::size_t offset) const { return segments_[offset]; }
  [[nodiscard]] Bytes body(const OutSegment& segment) const {
    return bytes_.view(static_cast<std::size_t>(segment.position - dropped_bytes_), segment.size);
  }
  [[nodiscard]] bool is_in_flight(std::uint32_t number) const {
    return number - oldest_ < span_ && !segments_[number - oldest_].released;
  }

  void queue(Bytes body, std::uint8_t fragments_left) {
    segments_.push_back({.position = dropped_bytes_ + bytes_.size(),
                         .size = static_cast<std::uint32_t>(body.size()),
                         .fragments_left = fragments_left});
    bytes_.append(body);
  }
  /// Fills the last queued segment up to `mss`, and returns how many bytes that took.
  std::size_t top_up(Bytes more, std::uint32_t mss);
  /// Puts queued segments in flight until `limit` numbers are in use.
  void admit(std::uint32_t limit) {
    span_ =
        std::max(span_, static_cast<std::uint32_t>(std::min<std::size_t>(limit, segments_.size())));
  }
  void release_before(std::uint32_t number);
  void release(std::uint32_t number);

  SQUALL_ALWAYS_INLINE void prefetch(Call call) const {
    if (call == Call::send) {
      segments_.prefetch(segments_.size());
      bytes_.prefetch(bytes_.size());
    } else if (!segments_.empty()) {
      segments_.prefetch(0);
      segments_.prefetch(segments_.size() - 1);
      if (call == Call::tick && queued() > 0)
        bytes_.prefetch(bytes_.size() -
                        std::min<std::size_t>(bytes_.size(), ByteQueue::usual_size));
    }
  }

 private:
  void slide();

  Ring<OutSegment> segments_;
  ByteQueue bytes_;
  std::uint64_t dropped_bytes_ = 0;
  std::uint32_t oldest_;
  std::uint32_t span_ = 0;
  std::uint32_t released_ = 0;
};

}  // namespace squall::kcp
