#pragma once

#include "squall/core/mercury/channel_options.hpp"
#include "squall/core/mercury/context.hpp"
#include "squall/core/mercury/identity.hpp"
#include "squall/core/mercury/send_window.hpp"

namespace squall::mercury {

/// Puts cargo on the wire, with its channel's footers and the ACKs owed.
class Transmitter {
 public:
  Transmitter(const Context& context, const ChannelOptions& options, const Identity& identity,
              ReceiveWindow& receiving)
      : context_(context), options_(options), identity_(identity), receiving_(receiving) {}

  [[nodiscard]] Time now() const { return context_.now; }
  [[nodiscard]] Statistics& statistics() const { return context_.statistics; }

  void transmit(const Cargo& cargo, Seq number, Resend why, Buffer& scratch) const {
    Packet packet = dress(cargo, number);
    receiving_.add_acks(packet, room_for_acks(packet), scratch);
    post(packet, why);
  }
  void transmit(const Unacknowledged& kept, Seq number, Resend why, Buffer& scratch) const {
    if (!options_.quirks.is_original()) {
      transmit(kept.cargo, number, why, scratch);
      return;
    }
    Packet packet = dress(kept.cargo, number);
    if (!kept.old_acks.empty()) {
      packet.cumulative_ack = Seq(load_le<std::uint32_t>(kept.old_acks.data()));
      packet.acks = Bytes(kept.old_acks).subspan(4);
      packet.flags |= flag::cumulative_ack;
      if (!packet.acks.empty()) packet.flags |= flag::acks;
    }
    post(packet, why);
  }
  /// Gives a packet of the original the ACKs that it will carry whenever it is sent.
  void fix_acks(Unacknowledged& kept, Buffer& scratch) const {
    Packet packet = dress(kept.cargo, {});
    receiving_.add_acks(packet, room_for_acks(packet), scratch);
    kept.old_acks.clear();
    if (packet.has(flag::cumulative_ack)) append_le(kept.old_acks, packet.cumulative_ack.value());
    append(kept.old_acks, packet.acks);
  }

 private:
  [[nodiscard]] Packet dress(const Cargo& cargo, Seq number) const {
    Packet packet = cargo.packet(number, flag::on_channel);
    if (options_.checksum) packet.flags |= flag::checksum;
    if (identity_.is_indexed()) packet.flags |= flag::indexed;
    packet.channel = identity_.index();
    packet.version = identity_.version();
    packet.range_is_unwrapped = options_.quirks.has(Trap::range_ignores_wrap) &&
                                packet.fragment.last.value() < packet.fragment.first.value();
    return packet;
  }
  /// The original leaves the footers' reserve unused but for the sequence number.
  [[nodiscard]] std::size_t room_for_acks(const Packet& packet) const {
    const std::size_t unused =
        !options_.quirks.is_original() ? 0 : footer_reserve - (packet.has(flag::number) ? 4 : 0);
    return options_.mtu - std::min(packet.encoded_size() + unused, options_.mtu);
  }
  void post(const Packet& packet, Resend why) const {
    encode(packet, context_.out);
    context_.out.post(identity_.route(), why);
  }

  const Context& context_;
  const ChannelOptions& options_;
  const Identity& identity_;
  ReceiveWindow& receiving_;
};

}  // namespace squall::mercury
