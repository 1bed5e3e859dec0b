#pragma once

#include <filesystem>
#include <string>

namespace squall::sim::process {

/// What a child writes on its standard error. That is passed on once the call that wrote it is
/// answered; what it wrote in a call that fails goes into the report instead.
class LastWords {
 public:
  /// Paths within `directory` are quoted without it, as a result names no place on this machine.
  explicit LastWords(const std::filesystem::path& directory);

  /// Where new text is appended. Call `trim` afterwards.
  std::string& fresh() { return fresh_; }
  void trim();
  void pass_on();
  void discard() { fresh_.clear(); }
  void forget() { earlier_.clear(); }
  /// To follow the deed; empty if there is nothing.
  [[nodiscard]] std::string quoted() const;

 private:
  std::string directory_;
  std::string fresh_;
  std::string earlier_;
};

/// On one line, of a length that a report can hold, and in valid UTF-8.
std::string excerpt_of(std::string_view text);

}  // namespace squall::sim::process
