#pragma once

#include "squall/core/prefetch.hpp"
#include "squall/core/ring.hpp"
#include "squall/reports/result/feel.hpp"
#include "squall/sim/scenario/flow.hpp"

namespace squall::sim {

/// Watches one flow of one client as its receiver does, who cares only for the newest message.
class alignas(cache_line) FreezeMeter {
 public:
  /// `end` is when the flow does, for this client.
  FreezeMeter(const Flow& flow, Time end);

  void created(Time at) {
    first_created_ = std::min(first_created_, at);
    last_created_ = at;
    if (unseen_ && (unseen_->empty() || unseen_->back() != at)) unseen_->push_back(at);
  }
  /// Of the messages that cannot come any more, all that matters is when the first was created.
  void session_is_over();
  void delivered(Time now, Time created, reports::Feel& feel);
  void stop(reports::Feel& feel) const;

 private:
  /// Returns whether it was long, and more than one message's own way.
  bool count_first_wait(Time until, reports::Feel& feel) const;
  void count_wait(Time until, reports::Feel& feel) const;

  Duration freeze_after_;
  Time end_;
  Time first_created_ = never;
  Time last_created_{};
  Time newest_ = Time::min();
  Time shown_since_ = never;
  bool has_viewed_ = false;  ///< Before the end.
  /// When the messages after the newest were created. Null for a flow that is never silent.
  std::unique_ptr<Ring<Time>> unseen_;
};

}  // namespace squall::sim
