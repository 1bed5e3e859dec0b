#pragma once

#include <filesystem>

#include "squall/core/basics.hpp"
#include "squall/sim/base/isolator.hpp"

namespace squall::sim {

struct Protocol;

/// The first call that a program answered differently when it was asked again.
struct Divergence {
  Time time;
  const char* call;
};

/// How a program of the user's is attended while it serves a run.
struct Attendance {
  bool repeats = false;  ///< It is asked everything again afterwards, to see that it answers alike.
  bool is_live = false;  ///< The run is on the real clock.
};

/// How a protocol that is the user's own code is found, loaded and run. Empty for any other.
struct ForeignCode {
  explicit operator bool() const { return isolator != nullptr; }
  /// Those of `files` that are files. The words of a command need not be.
  [[nodiscard]] std::vector<std::filesystem::path> present_files() const;

  const Isolator* isolator = nullptr;
  /// Makes sure that it can run with so many clients, and learns what it offers. Throws `BadInput`.
  std::function<void(Protocol&, std::uint32_t clients)> prepare;
  /// If set, the ends are in another program, and `make` may be called only within `work`. Returns
  /// when that program first failed to repeat itself, if it did. Throws `ForeignFault`.
  std::function<std::optional<Divergence>(const std::function<void()>& work, const Attendance&)>
      attend;
  std::string code_key;  ///< The key that names the code that `prepare` loads.
  /// The keys that hold a path from the scenario to that code, as JSON pointers.
  std::vector<std::string> place_keys;
  std::vector<std::filesystem::path> files;
};

}  // namespace squall::sim
