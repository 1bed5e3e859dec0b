#pragma once

#include <bit>
#include <optional>
#include <utility>

#include "squall/core/basics.hpp"

namespace squall::session {

/// Maps convs or peers to the slots of their sessions. It is one flat table, so that a lookup among
/// thousands reads one cache line.
class SlotIndex {
 public:
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] bool contains(std::uint32_t key) const { return find(key).has_value(); }
  [[nodiscard]] std::optional<std::uint32_t> find(std::uint32_t key) const {
    const std::uint32_t slot = cells_[place_of(key)].slot;
    return slot == vacant ? std::nullopt : std::optional(slot);
  }
  SQUALL_ALWAYS_INLINE void prefetch(std::uint32_t key) const {
    prefetch_line(&cells_[home_of(key)]);
  }

  /// The key must be new.
  void add(std::uint32_t key, std::uint32_t slot) {
    if (2 * ++size_ > cells_.size()) grow();
    cells_[place_of(key)] = {key, slot};
  }

  void erase(std::uint32_t key) {
    std::size_t gap = place_of(key);
    if (cells_[gap].slot == vacant) return;
    --size_;
    // A search stops at a gap, so each later key whose search would cross it moves up into it.
    const std::size_t mask = cells_.size() - 1;
    for (std::size_t at = after(gap); cells_[at].slot != vacant; at = after(at)) {
      if (((at - home_of(cells_[at].key)) & mask) >= ((at - gap) & mask)) {
        cells_[gap] = cells_[at];
        gap = at;
      }
    }
    cells_[gap] = {};
  }

 private:
  static constexpr std::uint32_t vacant = UINT32_MAX;
  struct Cell {
    std::uint32_t key = 0;
    std::uint32_t slot = vacant;
  };

  /// Fibonacci hashing, which spreads keys that count upwards evenly.
  [[nodiscard]] std::size_t home_of(std::uint32_t key) const {
    return static_cast<std::size_t>(key * 0x9E37'79B9'7F4A'7C15U >>
                                    (64 - std::countr_zero(cells_.size())));
  }
  [[nodiscard]] std::size_t after(std::size_t at) const { return (at + 1) & (cells_.size() - 1); }
  [[nodiscard]] std::size_t place_of(std::uint32_t key) const {
    std::size_t at = home_of(key);
    while (cells_[at].slot != vacant && cells_[at].key != key) at = after(at);
    return at;
  }
  void grow() {
    for (const Cell& cell : std::exchange(cells_, std::vector<Cell>(2 * cells_.size()))) {
      if (cell.slot != vacant) cells_[place_of(cell.key)] = cell;
    }
  }

  std::vector<Cell> cells_ = std::vector<Cell>(8);
  std::size_t size_ = 0;
};

}  // namespace squall::session
