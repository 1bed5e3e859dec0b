#include "squall/sim/plugin/children.hpp"

#include <deque>
#include <mutex>

#include "squall/sim/base/files.hpp"
#include "squall/sim/base/isolator.hpp"

namespace squall::sim::process {
namespace {

class IdleChildren {
 public:
  std::unique_ptr<Child> take(const Program& program) {
    std::unique_lock lock(mutex_);
    const auto idle = std::ranges::find(idle_, program, &Child::program);
    if (idle != idle_.end()) {
      std::unique_ptr<Child> child = std::move(*idle);
      idle_.erase(idle);
      return child;
    }
    const auto hung = std::ranges::find(hung_, program, &Hang::program);
    if (hung != hung_.end()) throw ForeignFault(hung->fault);
    lock.unlock();
    try {
      return std::make_unique<Child>(program);
    } catch (const ForeignFault& fault) {
      lock.lock();
      if (fault.is_hang) hung_.push_back({program, fault});
      throw;
    }
  }

  void keep(std::unique_ptr<Child> child) {
    // A sweep may name a different program at each point.
    constexpr std::size_t most = 128;
    const std::scoped_lock lock(mutex_);
    idle_.push_front(std::move(child));
    if (idle_.size() > most) idle_.pop_back();
  }

 private:
  /// A program that never said hello. No other run waits for it again.
  struct Hang {
    Program program;
    ForeignFault fault;
  };

  std::mutex mutex_;
  std::deque<std::unique_ptr<Child>> idle_;
  std::vector<Hang> hung_;
};

thread_local Dialogue* threads_dialogue = nullptr;

}  // namespace

std::optional<Divergence> attend(const Program& program, const std::function<void()>& work,
                                 const Attendance& attendance) {
  static IdleChildren children;
  std::unique_ptr<Child> child = children.take(program);
  std::exception_ptr refusal;
  std::optional<Divergence> differs;
  {
    Dialogue dialogue(*child, attendance);
    threads_dialogue = &dialogue;
    try {
      work();
    } catch (const BadInput&) {
      refusal = std::current_exception();
    }
    threads_dialogue = nullptr;
    differs = dialogue.finish();
  }
  if (!differs) children.keep(std::move(child));
  if (refusal) std::rethrow_exception(refusal);
  return differs;
}

Dialogue& current_dialogue() {
  assert(threads_dialogue != nullptr);
  return *threads_dialogue;
}

}  // namespace squall::sim::process
