#include "squall/sim/engine/judge/freeze_meter.hpp"

#include <cmath>

namespace squall::sim {
namespace {

/// A receiver expects such a flow's next message at once, so all of a wait counts against it.
bool has_quick_beat(const Flow& flow) {
  if (flow.is_poisson() || flow.arrival == Flow::Arrival::after_reply || !flow.listed.empty())
    return false;
  const double longest_beat_ns = 1e9 * flow.burst / flow.rate * std::ceil(1 / flow.burst);
  return longest_beat_ns < static_cast<double>(flow.freeze_after.count());
}

std::uint64_t nanoseconds(Duration duration) {
  return static_cast<std::uint64_t>(duration.count());
}

}  // namespace

FreezeMeter::FreezeMeter(const Flow& flow, Time end)
    : freeze_after_(flow.freeze_after),
      end_(end),
      unseen_(has_quick_beat(flow) ? nullptr : std::make_unique<Ring<Time>>()) {}

void FreezeMeter::session_is_over() {
  while (unseen_ && unseen_->size() > 1) unseen_->pop_back();
}

void FreezeMeter::delivered(Time now, Time created, reports::Feel& feel) {
  if (created <= newest_) return;
  if (shown_since_ != never) {
    count_wait(now, feel);
  } else if (now < end_) {
    has_viewed_ = true;
    ++feel.viewers;
    count_first_wait(now, feel);
  }
  newest_ = created;
  shown_since_ = now;
  while (unseen_ && !unseen_->empty() && unseen_->front() <= created) unseen_->pop_front();
}

void FreezeMeter::stop(reports::Feel& feel) const {
  if (!has_viewed_ && count_first_wait(end_, feel)) ++feel.starved;
  count_wait(end_, feel);
}

bool FreezeMeter::count_first_wait(Time until, reports::Feel& feel) const {
  constexpr Duration longer_than_a_path = 1s;
  if (last_created_ <= first_created_ ||
      until - first_created_ <= std::max(freeze_after_, longer_than_a_path))
    return false;
  feel.frozen_us += nanoseconds(until - first_created_) / 1000;
  return true;
}

void FreezeMeter::count_wait(Time until, reports::Feel& feel) const {
  if (shown_since_ >= end_) return;
  if (until > shown_since_)
    feel.rise(nanoseconds(shown_since_ - newest_), nanoseconds(std::min(until, end_) - newest_));
  if (unseen_ && unseen_->empty()) return;
  const Time due = shown_since_ + (unseen_ ? unseen_->front() - newest_ : 0ns);
  if (due >= end_ || until - due <= freeze_after_) return;
  ++feel.freezes;
  feel.frozen_us += nanoseconds(std::min(until, end_) - due) / 1000;
  feel.longest_freeze_us = std::max(feel.longest_freeze_us, nanoseconds(until - due) / 1000);
}

}  // namespace squall::sim
