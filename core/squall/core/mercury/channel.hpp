#pragma once

#include <optional>
#include <vector>

#include "squall/core/mercury/alarm.hpp"
#include "squall/core/mercury/channel_options.hpp"
#include "squall/core/mercury/context.hpp"
#include "squall/core/mercury/identity.hpp"
#include "squall/core/mercury/receive_window.hpp"
#include "squall/core/mercury/sender.hpp"
#include "squall/core/mercury/unreliable_receiver.hpp"

namespace squall::mercury {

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
  [[nodiscard]] Time next_wake() const { return alarm_.wake(); }

  [[nodiscard]] bool criticals_outstanding() const { return sender_.criticals_outstanding(); }
  void resend_criticals(const Context& context);
  /// Forgets everything. The version becomes `version`, or one more than it was if that is higher.
  void reset(const Context& context, std::uint32_t version);

  /// The whole state, for `restore` on another host. The bundle is sent first.
  /// With a `carrier`, that takes the packets to send, and must be given to `restore` too.
  Buffer save(const Context& context, SendWindow* carrier = nullptr);
  /// Nothing if the bytes are no saved channel, or do not fit the options.
  static std::optional<Channel> restore(const ChannelOptions& options, Address local, Bytes state,
                                        Time now, SendWindow* carrier = nullptr);

  [[nodiscard]] bool has_unacknowledged() const {
    return !window().empty() || sender_.has_bundle();
  }
  [[nodiscard]] bool owes_acks() const { return receiving_.acks_owed() > 0; }
  [[nodiscard]] Time last_heard() const { return last_heard_; }
  [[nodiscard]] const ChannelOptions& options() const { return options_; }
  [[nodiscard]] const SendWindow& window() const { return sender_.window(); }
  [[nodiscard]] Address peer() const { return identity_.route().to; }
  [[nodiscard]] std::uint32_t version() const { return identity_.version(); }
  [[nodiscard]] ChannelKey key() const {
    return identity_.is_indexed() ? ChannelKey::indexed(identity_.index())
                                  : ChannelKey::plain(peer());
  }

 private:
  Transmitter transmitter(const Context& context) {
    return {context, options_, identity_, receiving_};
  }
  Outcome take_reliable(const Context& context, const Packet& packet, const Recipient& recipient);
  void take_piggybacks(const Context& context, const Recipient& recipient);
  void reschedule(Time now);
  void transfer(StateCodec& codec);

  ChannelOptions options_;
  Identity identity_;
  Sender sender_;
  ReceiveWindow receiving_;
  UnreliableReceiver unreliable_;
  Alarm alarm_;
  Time last_heard_;
  std::vector<Packet> embedded_;
};

}  // namespace squall::mercury
