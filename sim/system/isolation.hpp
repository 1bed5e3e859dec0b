#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>

namespace squall::sim {

/// Someone else's code has failed, and its run cannot go on.
struct ForeignFault : std::runtime_error {
  /// `deed` is such as "crashed, with signal SIGSEGV".
  explicit ForeignFault(const std::string& deed, bool hangs = false)
      : std::runtime_error(deed), is_hang(hangs) {}
  bool is_hang;
};

/// How a child process ended.
struct Isolated {
  std::optional<ForeignFault> fault{};
  std::string output{};  ///< All that it wrote, even if it did not finish.
  std::int64_t last_sign_of_life = 0;
};

inline constexpr std::chrono::seconds hang_limit{3};

using ChildWriter = std::function<void(std::string_view)>;
/// Runs `work` in a child process, where it cannot harm this one. A `BadInput` or `Interrupted`
/// from it is thrown again here.
Isolated isolate(const std::function<void(const ChildWriter&)>& work);
/// Whether this is such a child.
bool is_isolated();
/// Ends such a child at once, as if `work` had thrown this.
[[noreturn]] void end_isolated(const ForeignFault& fault);

/// Leaves a number that this thread, or the parent of such a child, can read whatever happens next.
void give_sign_of_life(std::int64_t sign);
std::int64_t last_sign_of_life();

/// In such a child, marks a call to foreign code. One that outlasts `hang_limit` ends the child.
class ForeignCall {
 public:
  ForeignCall();
  ForeignCall(const ForeignCall&) = delete;
  ForeignCall& operator=(const ForeignCall&) = delete;
  ~ForeignCall();
};

}  // namespace squall::sim
