#pragma once

#include "squall/core/mercury/channel_options.hpp"
#include "squall/core/mercury/context.hpp"
#include "squall/core/mercury/identity.hpp"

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
    Packet packet = cargo.packet(number, flag::on_channel);
    if (options_.checksum) packet.flags |= flag::checksum;
    if (identity_.is_indexed()) packet.flags |= flag::indexed;
    packet.channel = identity_.index();
    packet.version = identity_.version();
    receiving_.add_acks(packet, options_.mtu - packet.encoded_size(), scratch);
    encode(packet, context_.out);
    context_.out.post(identity_.route(), why);
  }

 private:
  const Context& context_;
  const ChannelOptions& options_;
  const Identity& identity_;
  ReceiveWindow& receiving_;
};

}  // namespace squall::mercury
