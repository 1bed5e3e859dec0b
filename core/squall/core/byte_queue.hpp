#pragma once

#include <algorithm>
#include <cassert>
#include <cstring>

#include "squall/core/basics.hpp"
#include "squall/core/prefetch.hpp"

namespace squall {

/// Contiguous bytes, added at the back and dropped from the front. Adding invalidates views.
class ByteQueue {
 public:
  [[nodiscard]] std::size_t size() const { return end_ - begin_; }
  [[nodiscard]] Bytes view(std::size_t offset, std::size_t count) const {
    assert(offset + count <= size());
    return {storage_.data() + begin_ + offset, count};
  }
  [[nodiscard]] MutableBytes edit(std::size_t offset, std::size_t count) {
    assert(offset + count <= size());
    return {storage_.data() + begin_ + offset, count};
  }

  /// Adds `count` bytes for the caller to fill.
  std::uint8_t* extend(std::size_t count) {
    if (end_ + count > storage_.size()) make_room(count);
    end_ += count;
    return storage_.data() + end_ - count;
  }
  void append(Bytes bytes) {
    if (!bytes.empty()) std::memcpy(extend(bytes.size()), bytes.data(), bytes.size());
  }
  void drop_front(std::size_t count) {
    assert(count <= size());
    begin_ += count;
    if (begin_ == end_) clear();
  }
  void clear() { begin_ = end_ = 0; }

  static constexpr std::size_t usual_size = 100;  ///< Of a game's message.
  /// Of so many bytes from `offset`, which may be the end.
  SQUALL_ALWAYS_INLINE void prefetch(std::size_t offset) const {
    if (!storage_.empty()) prefetch_bytes(storage_.data() + begin_ + offset, usual_size);
  }

 private:
  SQUALL_NEVER_INLINE void make_room(std::size_t count) {
    if (begin_ > 0) std::memmove(storage_.data(), storage_.data() + begin_, size());
    end_ -= begin_;
    begin_ = 0;
    storage_.resize(std::max(storage_.size(), 2 * end_ + count));
  }

  Buffer storage_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
};

}  // namespace squall
