#pragma once

#include <functional>
#include <string>

namespace squall::sim {

/// Thrown out of a run that was asked to stop.
struct Interrupted {
  std::string known{};  ///< What had been found by then, if anything.
};

/// Whether to stop. Any thread may ask, and often.
using StopTest = std::function<bool()>;

/// While it lives, its test interrupts what this thread does, and what `for_each_index` does for
/// it. Work on other threads goes on.
class StopWhen {
 public:
  explicit StopWhen(StopTest test);
  StopWhen(const StopWhen&) = delete;
  StopWhen& operator=(const StopWhen&) = delete;
  ~StopWhen();

  /// Those in force here, for another thread to heed while they last.
  static StopTest in_force();
  [[nodiscard]] bool holds() const;

 private:
  StopTest test_;
  const StopWhen* outer_;
};

bool interrupted();

}  // namespace squall::sim
