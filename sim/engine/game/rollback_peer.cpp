#include "squall/sim/engine/game/rollback_peer.hpp"

#include <cmath>
#include <numeric>

namespace squall::sim {

std::uint32_t RollbackPeer::tick(Time now, reports::RollbackTally& counts, const Send& send) {
  const auto delay = static_cast<std::int32_t>(rules_->input_delay);
  const auto limit = static_cast<std::int32_t>(rules_->max_rollback);
  now_ms_ = static_cast<std::int32_t>(now / 1ms);
  const std::int32_t received_before = newest_received_;
  for (; !unread_.empty(); unread_.pop_front()) read(unread_.front(), send);
  run_timers(send);

  // The frames before the delay are blank, and so were predicted rightly.
  const std::int32_t first_wrong = std::max(delay, received_before + 1);
  const auto depth = static_cast<std::uint32_t>(
      newest_received_ > received_before ? std::max(frame_ - first_wrong, 0) : 0);
  if (depth > 0) ++counts.by_depth.at(depth);
  measure_advantage();
  if (skips_owed_ > 0) {
    --skips_owed_;
    ++counts.skipped_frames;
  } else if (frame_ >= limit && frame_ - newest_received_ >= limit) {
    ++counts.stalled_frames;
  } else {
    own_samples_[static_cast<std::size_t>(frame_) % samples] = advantage_;
    reported_samples_[static_cast<std::size_t>(frame_) % samples] = reported_advantage_;
    ++counts.played_frames;
    newest_sent_ = frame_++ + delay;
    post_inputs(send);
    measure_advantage();
    check_time_sync();
  }
  return depth;
}

void RollbackPeer::read(const PeerMessage& message, const Send& send) {
  using Kind = PeerMessage::Kind;
  if (message.kind == Kind::inputs) {
    if (message.value > newest_received_) inputs_timer_ms_ = now_ms_;
    newest_received_ = std::max(newest_received_, message.value);
    newest_acknowledged_ = std::max(newest_acknowledged_, message.acknowledged);
  } else if (message.kind == Kind::report) {
    reported_advantage_ = message.value;
    post({.kind = Kind::answer, .value = message.sent_ms, .size = 4}, send);
  } else if (message.kind == Kind::answer) {
    round_trip_ms_ = now_ms_ - message.value;
  }
}

void RollbackPeer::run_timers(const Send& send) {
  constexpr std::int32_t resend_ms = 200;
  constexpr std::int32_t report_ms = 1000;
  constexpr std::int32_t keep_alive_ms = 200;
  if (now_ms_ - inputs_timer_ms_ > resend_ms) {
    inputs_timer_ms_ = now_ms_;
    post_inputs(send);
  }
  if (now_ms_ - last_report_ms_ > report_ms) {
    last_report_ms_ = now_ms_;
    post({.kind = PeerMessage::Kind::report, .value = advantage_, .size = 5}, send);
  }
  if (now_ms_ - last_sent_ms_ > keep_alive_ms) post({}, send);
}

void RollbackPeer::post(PeerMessage message, const Send& send) {
  message.sent_ms = last_sent_ms_ = now_ms_;
  message.size += RollbackRules::header;
  send(message);
}

/// All from the last one acknowledged, so any that arrives brings the other peer up to date.
void RollbackPeer::post_inputs(const Send& send) {
  const std::int32_t first =
      std::max(newest_acknowledged_, static_cast<std::int32_t>(rules_->input_delay));
  const auto count = static_cast<std::uint32_t>(std::max(newest_sent_ - first + 1, 0));
  post({.kind = PeerMessage::Kind::inputs,
        .value = newest_sent_,
        .acknowledged = newest_received_,
        .size = RollbackRules::input_header - RollbackRules::header + count * rules_->input},
       send);
}

void RollbackPeer::measure_advantage() {
  advantage_ =
      newest_received_ + static_cast<std::int32_t>(round_trip_ms_ * rules_->rate / 1000) - frame_;
}

/// The peer that is ahead gives up half its lead. GGPO reckons this in single precision.
void RollbackPeer::check_time_sync() {
  constexpr std::int32_t least_skips = 3;
  constexpr std::int32_t most_skips = 9;
  constexpr std::int32_t frames_between = 240;
  if (frame_ <= next_sync_frame_) return;
  const auto mean = [](const auto& values) {
    return static_cast<float>(std::accumulate(values.begin(), values.end(), 0)) / float{samples};
  };
  const auto skips = static_cast<std::int32_t>(
      std::floor((mean(reported_samples_) - mean(own_samples_)) / 2 + 0.5F));
  if (skips < least_skips) return;
  skips_owed_ = std::min(skips, most_skips);
  next_sync_frame_ = frame_ + frames_between;
}

}  // namespace squall::sim
