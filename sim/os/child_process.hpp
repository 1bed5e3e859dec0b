#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "squall/core/byte_queue.hpp"

namespace squall::sim {

/// Another program, behind three pipes. It and all that it starts are ended with this object, or
/// with this process, even if that is killed.
class ChildProcess {
 public:
  struct Launch {
    std::vector<std::string> words;   ///< The program and its arguments. No shell reads them.
    std::filesystem::path directory;  ///< Its working directory.
    bool operator==(const Launch&) const = default;
  };

  /// Throws `BadInput` if there is no such program.
  explicit ChildProcess(const Launch& launch);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  /// Moves what it can of `input` to the child, waits a little for the child to write, and appends
  /// that. False once the child has ended, or closed its standard output.
  bool exchange(ByteQueue& input, ByteQueue& output, std::string& errors);
  /// Closes its standard input, lets it end by itself for a moment, and kills what is left. Says
  /// how it ended, if it did so by itself.
  std::optional<std::string> end(Duration grace, std::string& errors);

  [[nodiscard]] std::int64_t id() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace squall::sim
