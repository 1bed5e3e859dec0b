#pragma once

#include "squall/sim/os/shared_core.hpp"
#include "squall/sim/plugin/description.hpp"
#include "squall/sim/plugin/wire.hpp"

namespace squall::sim::process {

/// A program as a scenario names it.
struct Program {
  ChildProcess::Launch launch;
  Duration start_within = 15s;
  Duration answer_within = 3s;
  bool operator==(const Program&) const = default;
};

/// A child that has said hello.
class Child {
 public:
  /// Throws `BadInput` for a program that is missing, or of another version, and `ForeignFault`.
  explicit Child(Program program);

  [[nodiscard]] const Program& program() const { return program_; }
  [[nodiscard]] const Description& description() const { return description_; }
  Wire& wire() { return wire_; }
  /// Says hello again. Once that is answered, the child has done all that was asked before.
  void catch_up();

 private:
  Frame greet(Duration limit);

  Program program_;
  Wire wire_{program_.launch};
  std::string first_answer_;
  Description description_;
};

/// The calls of one run. Asking them all again, in one go, costs far less than a second run.
class Dialogue {
 public:
  Dialogue(Child& child, const Attendance& attendance);

  [[nodiscard]] const Description& description() const { return child_.description(); }
  std::int64_t new_endpoint() { return ++endpoints_; }
  /// Follow it with `next` until that gives `Reply::done`.
  void ask(Time now, Request kind, std::initializer_list<std::int64_t> numbers, Bytes bytes = {});
  Frame next();
  void destroy(std::int64_t endpoint);
  [[noreturn]] void fail(const std::string& deed) { child_.wire().fail(deed); }

  /// Returns the first call that is answered differently when it is asked again. The
  /// child is then of no further use.
  std::optional<Divergence> finish();

 private:
  struct Call {
    Time time;
    Request kind;
    std::uint64_t answer = 0;  ///< A hash of its replies.
  };
  std::optional<Divergence> ask_again();

  Child& child_;
  std::optional<SharedCore> core_;
  std::int64_t endpoints_ = 0;
  bool is_recording_;
  std::int64_t recorded_endpoints_ = 0;
  ByteQueue transcript_;
  std::vector<Call> calls_;
};

}  // namespace squall::sim::process
