#pragma once

#include <sched.h>

#include <cstdint>

namespace squall::sim {

/// Keeps this thread and another process on one core while they take turns, which is faster than
/// waking a second core for each turn.
class SharedCore {
 public:
  explicit SharedCore(pid_t other);
  SharedCore(const SharedCore&) = delete;
  SharedCore& operator=(const SharedCore&) = delete;
  ~SharedCore() { confine(allowed_); }

  void take_turn();

 private:
  void confine(const cpu_set_t& cores) const;

  pid_t other_;
  cpu_set_t allowed_{};
  std::uint32_t turns_ = 0;
};

}  // namespace squall::sim
