#include "squall/core/mercury/loss_recovery.hpp"

#include <algorithm>

namespace squall::mercury {

std::span<const Loss> LossRecovery::find_losses(Time now, const SendWindow& window) {
  const Time deadline = remote_regular_ ? Time::min() : now - timeout(window);
  const bool stuck = notices_being_stuck_ && !remote_regular_ && now >= next_timeout(window) &&
                     stuck_rule_.is_stuck_at_timeout(now, timeout(window), window);
  Time earliest = now;
  losses_.clear();
  window.visit_by_age([&](Seq number, const Unacknowledged& packet) {
    const bool is_hole = packet.mark.before(window.highest_ack());
    if (!is_hole && packet.last_sent >= deadline) {
      earliest = std::min(earliest, packet.last_sent);
      return false;
    }
    losses_.push_back({number, is_hole ? Resend::hole : Resend::timeout});
    return true;
  });
  std::ranges::sort(losses_, {}, [&](const Loss& loss) { return loss.number - window.oldest(); });

  may_have_holes_ = !keep_to_budget(window, stuck);
  if (!may_have_holes_) earliest_sent_ = earliest;
  return losses_;
}

/// False if some of the losses must wait for the next check.
bool LossRecovery::keep_to_budget(const SendWindow& window, bool stuck) {
  std::uint32_t budget = budget_;
  std::size_t kept = 0;
  for (const Loss loss : losses_) {
    const Unacknowledged& packet = window[loss.number];
    if (stuck && StuckRule::helps_only_whole(packet)) {
      losses_[kept++] = {.number = loss.number, .why = Resend::timeout, .may_piggyback = false};
    } else if (stuck ? StuckRule::may_help(packet, budget > 0) : budget > 0) {
      budget -= std::min(budget, 1U);
      losses_[kept++] = loss;
    }
  }
  const bool are_all_kept = kept == losses_.size();
  losses_.resize(kept);
  return are_all_kept;
}

Probe LossRecovery::choose_probe(Time now, const SendWindow& window, bool can_send_empty_packet) {
  if (!remote_regular_ || now < next_timeout(window)) return Probe::none;
  if (stuck_rule_.is_stuck_at_timeout(now, timeout(window), window))
    return Probe::all_that_may_help;
  // Until its create-channel packet arrives, a peer may drop probes unanswered.
  if (window.is_full() || creates_channel(window[window.oldest()])) return Probe::oldest_packet;
  if (!can_send_empty_packet) return Probe::none;
  stuck_rule_.on_probe(window.next_number());
  return Probe::empty_packet;
}

std::span<const Loss> LossRecovery::find_what_may_help(const SendWindow& window) {
  losses_.clear();
  for (Seq number = window.oldest(); number != window.next_on_wire(); number = number + 1) {
    if (window.is_outstanding(number) &&
        StuckRule::may_help(window[number], number - window.oldest() < budget_)) {
      losses_.push_back({.number = number, .why = Resend::probe, .may_piggyback = false});
    }
  }
  return losses_;
}

void LossRecovery::transfer(StateCodec& codec, const SendWindow& window) {
  codec.instant(last_sent_);
  if (!window.empty() || codec.carrier() != nullptr) codec.instant(earliest_sent_);
}

}  // namespace squall::mercury
