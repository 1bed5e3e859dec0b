#pragma once

#include <cassert>
#include <cstdint>
#include <utility>
#include <vector>

#include "squall/core/prefetch.hpp"

namespace squall {

/// A queue with indexed access. Slots are reused, not destroyed, so the buffers inside them keep
/// their capacity and the steady state allocates nothing.
template <class T>
class Ring {
 public:
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }

  T& operator[](std::size_t index) { return slots_[position(index)]; }
  const T& operator[](std::size_t index) const { return slots_[position(index)]; }
  T& front() { return slots_[head()]; }
  [[nodiscard]] const T& front() const { return slots_[head()]; }
  T& back() { return (*this)[size_ - 1]; }
  [[nodiscard]] const T& back() const { return (*this)[size_ - 1]; }

  /// Adds a slot that still holds whatever was last in it.
  T& extend() {
    if (size_ == capacity_) grow();
    ++size_;
    return back();
  }
  void push_back(const T& value) { extend() = value; }
  void pop_front() {
    assert(!empty());
    --size_;
    // Starting over keeps a mostly empty ring in one cache line.
    head_ = size_ == 0 ? 0 : (head_ + 1) & (capacity_ - 1);
  }
  void pop_back() {
    assert(!empty());
    --size_;
  }
  void clear() { head_ = size_ = 0; }

  /// Of the slot at `index`, which may be one past the back.
  SQUALL_ALWAYS_INLINE void prefetch(std::size_t index) const {
    if (capacity_ > 0) prefetch_object(slots_[(head_ + index) & (capacity_ - 1)]);
  }

  /// The index of the first element that fails `holds`; those that pass must all come first.
  template <class Predicate>
  [[nodiscard]] std::size_t partition_point(Predicate holds) const {
    std::size_t low = 0;
    for (std::size_t high = size_; low < high;) {
      const std::size_t middle = (low + high) / 2;
      if (holds((*this)[middle])) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

 private:
  [[nodiscard]] std::size_t head() const {
    assert(size_ > 0);
    return head_;
  }
  [[nodiscard]] std::size_t position(std::size_t index) const {
    assert(index < size_);
    return (head_ + index) & (capacity_ - 1);
  }
  SQUALL_NEVER_INLINE void grow() {
    std::vector<T> larger(capacity_ == 0 ? 4 : 2 * std::size_t{capacity_});
    for (std::size_t i = 0; i < size_; ++i) larger[i] = std::move((*this)[i]);
    slots_ = std::move(larger);
    capacity_ = static_cast<std::uint32_t>(slots_.size());
    head_ = 0;
  }

  std::vector<T> slots_;
  std::uint32_t capacity_ = 0;
  std::uint32_t head_ = 0;
  std::uint32_t size_ = 0;
};

}  // namespace squall
