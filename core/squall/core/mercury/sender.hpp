#pragma once

#include "squall/core/mercury/critical_mark.hpp"
#include "squall/core/mercury/loss_recovery.hpp"
#include "squall/core/mercury/transmitter.hpp"

namespace squall::mercury {

/// A channel's outgoing half: it numbers bundles, and resends or piggybacks what is found lost.
class Sender {
 public:
  explicit Sender(const ChannelOptions& options);

  /// Adds to the bundle. False at the maximum window.
  bool add(OutMessage message, LengthForm form);
  /// Makes the bundle reliable, even if it is empty. False at the maximum window.
  bool force_reliable();
  /// Returns whether the critical mark has cleared too early.
  bool take_acks(Time now, const Packet& packet);

  void recover_losses(const Transmitter& wire) {
    if (recovery_.is_due(wire.now(), window_)) resend_and_probe(wire);
  }
  void resend_criticals(const Transmitter& wire);
  void send_bundle(const Transmitter& wire);
  /// Sends the packets that the window now has a place for.
  void launch_overflow(const Transmitter& wire);
  void send_acks_alone(const Transmitter& wire);

  [[nodiscard]] const SendWindow& window() const { return window_; }
  [[nodiscard]] bool has_bundle() const { return !bundle_.empty(); }
  [[nodiscard]] bool criticals_outstanding() const {
    return critical_mark_.is_set() || is_bundle_critical();
  }
  /// When `recover_losses` may next have work; `soonest` if it may already.
  [[nodiscard]] Time next_recovery(Time soonest) const {
    return recovery_.may_have_holes() ? soonest : recovery_.next_timeout(window_);
  }

  void transfer_marks(StateCodec& codec);
  void transfer_window(StateCodec& codec);
  void transfer_timers(StateCodec& codec) { recovery_.transfer(codec, window_); }
  void on_restored();

 private:
  [[nodiscard]] bool is_bundle_critical() const {
    return quirks_.has(Trap::last_message_decides) ? bundle_.ends_with_a_critical()
                                                   : bundle_.is_critical();
  }
  void send_unreliable_packets(const Transmitter& wire, std::size_t count);
  void send_split_bundle(const Transmitter& wire);
  void keep(const Transmitter& wire, Cargo& cargo);
  void launch(const Transmitter& wire);
  void note_overflow(Statistics& statistics, std::size_t before) const;
  void send_reliable_bundle(const Transmitter& wire);
  void resend_and_probe(const Transmitter& wire);
  void resend(const Transmitter& wire, const Loss& loss);
  void resend_whole(const Transmitter& wire, Seq number, Resend why);
  bool try_piggyback(Seq number, Statistics& statistics);

  Policy policy_;
  Quirks quirks_;
  bool piggybacks_;
  std::uint32_t overflow_warning_;

  Bundle bundle_;
  Resend bundle_resend_ = Resend::no;  ///< Why the bundle's piggybacks are being resent.
  bool sent_first_ = false;
  Seq next_unreliable_;
  SendWindow window_;
  CriticalMark critical_mark_;
  LossRecovery recovery_;
  Buffer scratch_;
};

}  // namespace squall::mercury
