#pragma once

#include "squall/core/mercury/context.hpp"
#include "squall/core/mercury/reassembly.hpp"

namespace squall::mercury {

/// Hands up unreliable packets at once, unless one as new has been handed up already.
class UnreliableReceiver {
 public:
  Outcome accept(const Packet& packet, const Recipient& recipient, Statistics& statistics) {
    if (packet.has(flag::number)) {
      if (has_latest_ && !latest_.before(packet.number)) return Outcome::superseded;
      has_latest_ = true;
      latest_ = packet.number;
    }
    if (!reassembly_.add(packet, recipient)) ++statistics.malformed_bundles;
    return Outcome::unreliable;
  }

  void transfer_latest(StateCodec& codec) { codec.fields(has_latest_, latest_); }
  void transfer_fragments(StateCodec& codec) { reassembly_.transfer(codec); }

 private:
  Reassembly reassembly_;
  Seq latest_;
  bool has_latest_ = false;
};

}  // namespace squall::mercury
