#pragma once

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

using ChildWriter = std::function<void(std::string_view)>;

/// Keeps the user's own code from harming this process, by means that the operating system gives.
struct Isolator {
  /// Runs `work` in a child process. A `BadInput` or `Interrupted` from it is thrown again here.
  Isolated (*isolate)(const std::function<void(const ChildWriter&)>& work) = nullptr;
  bool (*is_isolated)() = nullptr;
  /// Leaves a number for `Isolated`, or with no child for `last_sign_of_life`, whatever happens
  /// next.
  void (*give_sign_of_life)(std::int64_t sign) = nullptr;
  std::int64_t (*last_sign_of_life)() = nullptr;
};

}  // namespace squall::sim
