#pragma once

#include <chrono>

#include "squall/sim/base/isolator.hpp"

namespace squall::sim {

inline constexpr std::chrono::seconds hang_limit{3};

// These three are as `Isolator` has them.
Isolated isolate(const std::function<void(const ChildWriter&)>& work);
bool is_isolated();
void give_sign_of_life(std::int64_t sign);
inline constexpr Isolator process_isolator{isolate, is_isolated, give_sign_of_life};

/// Ends such a child at once, as if `work` had thrown this.
[[noreturn]] void end_isolated(const ForeignFault& fault);

/// In such a child, marks a call to foreign code. One that outlasts `hang_limit` ends the child.
class ForeignCall {
 public:
  ForeignCall();
  ForeignCall(const ForeignCall&) = delete;
  ForeignCall& operator=(const ForeignCall&) = delete;
  ~ForeignCall();
};

}  // namespace squall::sim
