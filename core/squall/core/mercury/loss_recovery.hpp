#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "squall/core/mercury/channel_options.hpp"
#include "squall/core/mercury/send_window.hpp"
#include "squall/core/mercury/stuck_rule.hpp"

namespace squall::mercury {

struct Loss {
  bool operator==(const Loss&) const = default;

  Seq number;
  Resend why = Resend::no;
  bool may_piggyback = true;
};

/// How to draw an ACK from a regular peer that has fallen silent.
enum class Probe : std::uint8_t {
  none,
  empty_packet,
  oldest_packet,
  all_that_may_help,  ///< See `LossRecovery::find_what_may_help`.
};

/// Decides which packets of a window are lost, and when. It sends nothing, and is told what was.
/// The lists that it returns last until it is next asked for one.
class LossRecovery {
 public:
  explicit LossRecovery(const ChannelOptions& options)
      : min_timeout_(options.min_resend_delay),
        budget_(std::max(1U, options.window / 8)),
        remote_regular_(options.remote_regular),
        tail_probe_(options.tail_probe),
        notices_being_stuck_(!options.quirks.is_original()) {}

  void on_launched(Time now, bool is_alone_on_wire) {
    if (is_alone_on_wire) earliest_sent_ = now;
    last_sent_ = now;
  }
  void on_resent_whole(Time now) { last_sent_ = now; }
  void on_higher_ack(const SendWindow& window) {
    if (window.oldest().before(window.highest_ack())) may_have_holes_ = true;
  }
  void on_restored() { may_have_holes_ = true; }

  [[nodiscard]] Duration min_timeout() const { return min_timeout_; }
  [[nodiscard]] bool may_have_holes() const { return may_have_holes_; }
  [[nodiscard]] Time next_timeout(const SendWindow& window) const {
    if (window.empty()) return never;
    if (!remote_regular_) return earliest_sent_ + timeout(window) + 1ns;
    if (!tail_probe_) return never;
    const Unacknowledged& oldest = window[window.oldest()];
    return (creates_channel(oldest) ? oldest.last_sent : last_sent_) + timeout(window) + 1ns;
  }
  [[nodiscard]] bool is_due(Time now, const SendWindow& window) const {
    return may_have_holes_ || now >= next_timeout(window);
  }

  /// The holes, and what an irregular peer has left unanswered for too long; oldest first.
  std::span<const Loss> find_losses(Time now, const SendWindow& window);
  /// Ask once the losses have been resent, which may make a probe needless.
  Probe choose_probe(Time now, const SendWindow& window, bool can_send_empty_packet);
  /// What a sender that is stuck with a regular peer resends.
  std::span<const Loss> find_what_may_help(const SendWindow& window);

  void transfer(StateCodec& codec, const SendWindow& window);

 private:
  bool keep_to_budget(const SendWindow& window, bool stuck);
  static bool creates_channel(const Unacknowledged& packet) {
    return (packet.cargo.flags & flag::create_channel) != 0;
  }
  [[nodiscard]] Duration timeout(const SendWindow& window) const {
    return std::max(2 * window.rtt(), min_timeout_);
  }

  Duration min_timeout_;
  std::uint32_t budget_;  ///< Of resends in one check.
  bool remote_regular_;
  bool tail_probe_;
  bool notices_being_stuck_;

  bool may_have_holes_ = false;
  Time last_sent_{};
  Time earliest_sent_{};  ///< No outstanding packet was last sent before this.
  StuckRule stuck_rule_;
  std::vector<Loss> losses_;
};

}  // namespace squall::mercury
