#pragma once

#include "squall/core/mercury/channel_options.hpp"
#include "squall/core/mercury/receive_window.hpp"
#include "squall/core/mercury/send_window.hpp"

namespace squall::mercury {

struct Statistics {
  std::uint64_t piggybacks = 0;
  std::uint64_t whole_resends = 0;
  std::uint64_t tail_probes = 0;
  std::uint64_t unreliable_bytes_stripped = 0;
  std::uint64_t peak_overflow = 0;
  std::uint64_t overflow_warnings = 0;  ///< Times that overflow reached half its limit.
  std::uint64_t malformed_bundles = 0;
  std::array<std::uint64_t, outcome_count> outcomes{};

  void add(const Statistics& other) {
    piggybacks += other.piggybacks;
    whole_resends += other.whole_resends;
    tail_probes += other.tail_probes;
    unreliable_bytes_stripped += other.unreliable_bytes_stripped;
    peak_overflow = std::max(peak_overflow, other.peak_overflow);
    overflow_warnings += other.overflow_warnings;
    malformed_bundles += other.malformed_bundles;
    for (std::size_t i = 0; i < outcome_count; ++i) outcomes[i] += other.outcomes[i];
  }
  std::uint64_t& operator[](Outcome outcome) { return outcomes[static_cast<std::size_t>(outcome)]; }
  std::uint64_t operator[](Outcome outcome) const {
    return outcomes[static_cast<std::size_t>(outcome)];
  }
};

/// What an interface lends a channel for one call.
struct Context {
  Time now;
  Outbox& out;
  Statistics& statistics;
};

/// Numbers, acknowledges, orders and resends the packets between two ends.
class Channel {
 public:
  /// `index` is 0 for a channel that is not indexed.
  Channel(const ChannelOptions& options, Route route, std::uint32_t index, Time now);

  /// Adds to the bundle, which an irregular end sends at once. False at the maximum window.
  bool send(const Context& context, OutMessage message, LengthForm form);
  /// Checks resends, then sends the bundle and the ACKs owed.
  void flush(const Context& context);
  void tick(const Context& context);
  void receive(const Context& context, const Packet& packet, const Recipient& recipient);
  [[nodiscard]] Time next_wake() const { return wake_; }

  [[nodiscard]] bool criticals_outstanding() const { return critical_ || bundle_.is_critical(); }
  void resend_criticals(const Context& context);
  /// Forgets everything. The version becomes `version`, or one more than it was if that is higher.
  void reset(const Context& context, std::uint32_t version);

  /// The whole state, for `restore` on another host. The bundle is sent first.
  Buffer save(const Context& context);
  /// Nothing if the bytes are no saved channel, or do not fit the options.
  static std::optional<Channel> restore(const ChannelOptions& options, Address local, Bytes state,
                                        Time now);

  [[nodiscard]] bool has_unacknowledged() const { return !sending_.empty() || !bundle_.empty(); }
  [[nodiscard]] bool owes_acks() const { return receiving_.acks_owed() > 0; }
  [[nodiscard]] Time last_heard() const { return last_heard_; }
  [[nodiscard]] const ChannelOptions& options() const { return options_; }
  [[nodiscard]] const SendWindow& window() const { return sending_; }
  [[nodiscard]] Address peer() const { return route_.to; }
  [[nodiscard]] std::uint32_t version() const { return version_; }
  [[nodiscard]] ChannelKey key() const {
    return index_ != 0 ? ChannelKey::indexed(index_) : ChannelKey::plain(route_.to);
  }

 private:
  // channel_send.cpp
  void send_bundle(const Context& context);
  void launch_overflow(const Context& context);
  void transmit(const Context& context, const Cargo& cargo, Seq number, Resend why);
  void reschedule(Time now);
  // channel_resend.cpp
  void check_resends(const Context& context);
  bool is_stuck_at_timeout(Time now);
  void probe_tail(const Context& context);
  void resend(const Context& context, Seq number, Resend why);
  void resend_whole(const Context& context, Seq number, Resend why);
  bool try_piggyback(const Context& context, Seq number);
  [[nodiscard]] Duration resend_timeout() const;
  [[nodiscard]] Time next_timeout() const;
  [[nodiscard]] std::uint32_t resend_budget() const { return std::max(1U, options_.window / 8); }
  // channel_receive.cpp
  std::optional<Outcome> reason_to_drop(const Packet& packet, Address from);
  void take_piggybacks(const Context& context, const Recipient& recipient);
  Outcome take_unreliable(const Context& context, const Packet& packet, const Recipient& recipient);
  // channel_state.cpp
  void transfer(StateCodec& codec);

  ChannelOptions options_;
  Route route_;
  std::uint32_t index_;
  std::uint32_t version_ = 0;
  std::uint32_t creation_version_ = 0;

  Bundle bundle_;
  SendWindow sending_;
  Seq next_unreliable_;
  Seq critical_mark_;  ///< While `critical_`: the last packet that criticals depend on.
  Resend bundle_resend_ = Resend::no;
  bool critical_ = false;
  bool sent_first_ = false;
  bool must_announce_ = false;  ///< The peer has to hear of a reset or a new address.
  bool awaits_first_ = false;
  bool may_have_holes_ = false;
  Seq timeout_mark_;  ///< An ACK of this, or of a later packet, answers the latest timeout.
  std::uint32_t unanswered_timeouts_ = 0;
  Time last_timeout_{};
  Time last_reliable_sent_{};
  Time earliest_sent_{};  ///< No outstanding packet was last sent before this.

  ReceiveWindow receiving_;
  Reassembly unreliable_reassembly_;
  Seq last_unreliable_;
  bool has_unreliable_ = false;
  Time last_heard_;

  Time last_tick_ = -1ns;
  Time wake_ = never;
  Buffer scratch_;
  std::vector<Packet> embedded_;
};

}  // namespace squall::mercury
