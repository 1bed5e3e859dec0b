#pragma once

#include "squall/core/basics.hpp"
#include "squall/sim/os/windows/system_call.hpp"

namespace squall::sim {

/// A pipe to or from a child. Our end never blocks, and has at most one transfer under way.
class Pipe {
 public:
  enum class Way : std::uint8_t { to_child, from_child };

  explicit Pipe(Way way);
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe() { close(); }

  [[nodiscard]] HANDLE childs_end() const { return childs_.get(); }
  void give_up_childs_end() { childs_.reset(); }

  /// Takes what it can of `bytes`, and says how many.
  std::size_t write(Bytes bytes);
  /// What has come, which is valid until the next call.
  Bytes read();
  /// Set when the transfer under way ends. Null if there is none.
  [[nodiscard]] HANDLE event() const { return is_busy_ ? event_.get() : nullptr; }
  [[nodiscard]] bool is_open() const { return own_ != nullptr; }
  void close();

 private:
  void note_start(BOOL is_done);
  /// The bytes moved by a transfer that has just ended.
  DWORD finish();

  Handle own_;
  Handle childs_;
  Handle event_;
  OVERLAPPED transfer_{};
  bool is_busy_ = false;
  Buffer chunk_;
};

}  // namespace squall::sim
