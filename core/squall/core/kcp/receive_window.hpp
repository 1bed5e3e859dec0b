#pragma once

#include <optional>

#include "squall/core/byte_queue.hpp"
#include "squall/core/kcp/segment.hpp"
#include "squall/core/ring.hpp"

namespace squall::kcp {

/// Puts data segments in order and joins them into messages.
class ReceiveWindow {
 public:
  static constexpr std::uint32_t minimum_size = 128;

  explicit ReceiveWindow(std::uint32_t first_number) : expected_(first_number) {}

  void resize(std::uint32_t size) { size_ = std::max(size, minimum_size); }
  void resize_exactly(std::uint32_t size) { size_ = size; }
  [[nodiscard]] std::uint32_t expected() const { return expected_; }
  [[nodiscard]] std::uint32_t room() const {
    return size_ - std::min(size_, static_cast<std::uint32_t>(ready_.size()));
  }
  [[nodiscard]] bool is_beyond(std::uint32_t number) const {
    return wrapped_difference(number, expected_ + size_) >= 0;
  }
  [[nodiscard]] bool is_new(std::uint32_t number) const;
  [[nodiscard]] bool has_ready_segments() const { return !ready_.empty(); }

  /// `header.number` must not be beyond the window.
  void insert(const Header& header, Bytes body);
  /// The next whole message, valid until the next call to `insert` or `take`.
  std::optional<Bytes> take();

  SQUALL_ALWAYS_INLINE void prefetch() const {
    ready_.prefetch(ready_.size());
    ready_bytes_.prefetch(ready_bytes_.size());
  }

 private:
  struct Ready {
    std::uint32_t size;
    std::uint8_t fragments_left;
  };
  struct Early {
    Buffer body;
    std::uint8_t fragments_left = 0;
    bool present = false;
  };
  void hold(const Header& header, Bytes body);
  void make_ready(std::uint8_t fragments_left, Bytes body);
  void promote();

  std::uint32_t expected_;
  std::uint32_t size_ = minimum_size;
  Ring<Ready> ready_;
  ByteQueue ready_bytes_;
  Ring<Early> early_;  ///< Indexed from `expected_`.
};

}  // namespace squall::kcp
