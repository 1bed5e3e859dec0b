#pragma once

#include "squall/core/mercury/bundle.hpp"
#include "squall/core/mercury/channel_options.hpp"
#include "squall/core/mercury/state_codec.hpp"

namespace squall::mercury {

struct Unacknowledged {
  [[nodiscard]] bool is_carrier() const { return !cargo.piggybacks.empty(); }

  Cargo cargo;
  Buffer old_acks;  ///< The original fixes a packet's ACKs for good: the cumulative, then the rest.
  Time last_sent{};
  Seq mark;  ///< An ACK later than this shows the packet to be lost.
  bool resent = false;
  bool released = false;
  std::uint16_t sending = 0;  ///< Counts its times on the wire, and wraps.
};

/// The reliable packets from the oldest unacknowledged one: first those on the wire, then those
/// that have a number but no place in the window yet (overflow).
class SendWindow {
 public:
  SendWindow(Seq first, std::uint32_t window, std::uint32_t max_overflow, Duration first_rtt)
      : oldest_(first),
        highest_ack_(first.previous()),
        window_(window),
        max_overflow_(max_overflow),
        rtt_(first_rtt) {}
  explicit SendWindow(const ChannelOptions& options);

  [[nodiscard]] bool empty() const { return packets_.empty(); }
  [[nodiscard]] Seq oldest() const { return oldest_; }
  [[nodiscard]] Seq next_on_wire() const { return oldest_ + on_wire_; }
  [[nodiscard]] Seq next_number() const { return oldest_ + packets_.size(); }
  [[nodiscard]] Seq highest_ack() const { return highest_ack_; }
  [[nodiscard]] std::size_t overflow() const { return packets_.size() - on_wire_; }
  [[nodiscard]] bool is_full() const { return packets_.size() >= window_; }
  [[nodiscard]] bool has_numbers_for(std::size_t packets) const {
    return packets_.size() + packets <= std::size_t{window_} + max_overflow_;
  }
  /// Whether, with that packet released, so many more would go on the wire at once.
  [[nodiscard]] bool can_replace(Seq number, std::size_t packets) const;
  /// The original looks for a place only when an ACK releases a packet; see `sends_after_push`.
  [[nodiscard]] bool can_launch() const {
    return overflow() > 0 && on_wire_ < window_ && (!is_original_ || has_released_);
  }
  /// Whether the original sends a packet now that one has been pushed. With its window full, it
  /// still does if the last on the wire has been acknowledged, or has waited longer than
  /// `patience`.
  [[nodiscard]] bool sends_after_push(Time now, Duration patience) const;
  [[nodiscard]] Duration rtt() const { return rtt_; }
  [[nodiscard]] bool is_outstanding(Seq number) const {
    return number - oldest_ < on_wire_ && !packets_[number - oldest_].released;
  }
  Unacknowledged& operator[](Seq number) { return packets_[number - oldest_]; }
  const Unacknowledged& operator[](Seq number) const { return packets_[number - oldest_]; }

  /// Calls `visit(number, packet)` for the outstanding packets, in the order that they were last
  /// sent, until it returns false. Their marks rise in that order too.
  void visit_by_age(auto visit) const {
    for (std::size_t i = 0; i < sendings_.size(); ++i) {
      if (is_latest(sendings_[i]) && !visit(sendings_[i].number, (*this)[sendings_[i].number]))
        return;
    }
  }

  /// Gives the cargo the next number. What is left in `cargo` is spare buffers.
  void push(Cargo& cargo);
  /// Moves the first overflow packet into the window, and returns its number.
  Seq launch(Time now);
  /// Notes that a packet goes on the wire again, and returns its cargo.
  const Cargo& relaunch(Time now, Seq number);
  /// False if its cumulative ACK covers a packet that was never sent.
  [[nodiscard]] bool explains_acks(const Packet& packet) const;
  void apply_acks(Time now, const Packet& packet);
  /// Counts a packet as acknowledged, with no RTT sample.
  void release(Seq number);
  void assume_rtt(Duration rtt) { rtt_ = rtt; }
  void transfer(StateCodec& codec, std::size_t capacity);

 private:
  struct Sending {
    Seq number;
    std::uint16_t count = 0;
  };

  [[nodiscard]] bool is_latest(const Sending& sending) const {
    return is_outstanding(sending.number) && (*this)[sending.number].sending == sending.count;
  }
  void note_sending(Seq number);
  void forget_old_sendings();
  void order_sendings();
  void acknowledge(Time now, Seq number, bool may_sample);

  Ring<Unacknowledged> packets_;
  Ring<Sending> sendings_;  ///< In order. The first is its packet's latest; later ones may not be.
  Seq oldest_;
  Seq highest_ack_;
  std::uint32_t on_wire_ = 0;
  std::uint32_t window_;
  std::uint32_t max_overflow_;
  Duration rtt_;
  bool is_original_ = false;
  bool has_released_ = false;  ///< Since the last push.
};

}  // namespace squall::mercury
