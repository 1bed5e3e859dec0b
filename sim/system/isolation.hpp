#pragma once

#include <chrono>
#include <functional>
#include <string>

namespace squall::sim {

/// How a child process ended.
struct Isolated {
  enum class Ending : std::uint8_t { finished, crashed, hung };
  Ending ending = Ending::finished;
  std::string cause{};   ///< Of a crash.
  std::string output{};  ///< All that it wrote, even if it did not finish.
  std::int64_t last_sign_of_life = 0;
};

inline constexpr std::chrono::seconds hang_limit{3};

using ChildWriter = std::function<void(std::string_view)>;
/// Runs `work` in a child process, where it cannot harm this one.
Isolated isolate(const std::function<void(const ChildWriter&)>& work);

/// In such a child, leaves a number that the parent can read whatever happens next.
void give_sign_of_life(std::int64_t sign);

/// In such a child, marks a call to foreign code. One that outlasts `hang_limit` ends the child.
class ForeignCall {
 public:
  ForeignCall();
  ForeignCall(const ForeignCall&) = delete;
  ForeignCall& operator=(const ForeignCall&) = delete;
  ~ForeignCall();
};

}  // namespace squall::sim
