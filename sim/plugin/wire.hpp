#pragma once

#include "squall/sim/os/child_process.hpp"
#include "squall/sim/plugin/frame.hpp"
#include "squall/sim/plugin/last_words.hpp"

namespace squall::sim::process {

/// The frames to and from one child.
class Wire {
 public:
  explicit Wire(const ChildProcess::Launch& launch) : child_(launch), words_(launch.directory) {}

  /// Requests wait here until a reply is read.
  ByteQueue& unsent() { return unsent_; }
  /// Starts the wait for one call's replies.
  void expect(Request call, Duration limit);
  /// Throws `ForeignFault` or `Interrupted`.
  Frame next();
  /// Fails if the child has written more than it was asked for.
  void expect_no_more();
  /// Ends the child, and throws a `ForeignFault` with its last words.
  [[noreturn]] void fail(const std::string& deed, bool is_hang = false);

  LastWords& words() { return words_; }
  [[nodiscard]] std::int64_t child() const { return child_.id(); }

 private:
  [[nodiscard]] Bytes unread() const { return received_.view(taken_, received_.size() - taken_); }
  void await(std::size_t count);
  void check_first_byte();

  ChildProcess child_;
  LastWords words_;
  ByteQueue unsent_;
  ByteQueue received_;
  std::size_t taken_ = 0;  ///< The size of the last frame, which is still in `received_`.
  Request call_ = Request::hello;
  Duration limit_{};
  Duration waited_{};
  std::chrono::steady_clock::time_point last_look_;
};

}  // namespace squall::sim::process
