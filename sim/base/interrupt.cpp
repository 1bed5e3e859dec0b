#include "squall/sim/base/interrupt.hpp"

namespace squall::sim {
namespace {

thread_local const StopWhen* innermost_stop = nullptr;

}  // namespace

StopWhen::StopWhen(StopTest test) : test_(std::move(test)), outer_(innermost_stop) {
  innermost_stop = this;
}

StopWhen::~StopWhen() { innermost_stop = outer_; }

bool StopWhen::holds() const {
  return (test_ && test_()) || (outer_ != nullptr && outer_->holds());
}

StopTest StopWhen::in_force() {
  return [stop = innermost_stop] { return stop != nullptr && stop->holds(); };
}

bool interrupted() { return innermost_stop != nullptr && innermost_stop->holds(); }

}  // namespace squall::sim
