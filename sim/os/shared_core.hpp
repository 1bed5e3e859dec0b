#pragma once

#include <cstdint>

namespace squall::sim {

/// Keeps this thread and another process on one core while they take turns, which is faster than
/// waking a second core for each turn.
class SharedCore {
 public:
  explicit SharedCore(std::int64_t other) : other_(other) {}
  SharedCore(const SharedCore&) = delete;
  SharedCore& operator=(const SharedCore&) = delete;
  ~SharedCore() { set_free(); }

  /// Now and then both are set free for a few turns, so that the kernel can move them off a busy
  /// core.
  void take_turn() {
    constexpr std::uint32_t round = 4096;
    constexpr std::uint32_t free_turns = 8;
    const std::uint32_t turn = ++turns_ % round;
    if (turn == 0) set_free();
    if (turn == free_turns) bind_to_this_core();
  }

 private:
  void set_free() const;
  void bind_to_this_core() const;

  std::int64_t other_;
  std::uint32_t turns_ = 0;
};

}  // namespace squall::sim
