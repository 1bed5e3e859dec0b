#pragma once

#include "squall/core/mercury/context.hpp"
#include "squall/core/mercury/reassembly.hpp"

namespace squall::mercury {

/// Hands up unreliable packets at once, unless one as new has been handed up already.
class UnreliableReceiver {
 public:
  explicit UnreliableReceiver(Quirks quirks = {}) : quirks_(quirks) {}

  Outcome accept(const Packet& packet, const Recipient& recipient, Statistics& statistics) {
    if (packet.has(flag::number)) {
      if (has_latest_ && !latest_.before(packet.number) &&
          !is_taken_again(packet, statistics.mishaps))
        return Outcome::superseded;
      has_latest_ = true;
      latest_ = packet.number;
    }
    if (quirks_.has(Trap::range_ignores_wrap) && is_past_the_wrap(packet)) {
      statistics.mishaps.meet(Trap::range_ignores_wrap);
      return Outcome::corrupt;
    }
    if (!reassembly_.add(packet, recipient)) ++statistics.malformed_bundles;
    return Outcome::unreliable;
  }

  void transfer_latest(StateCodec& codec) { codec.fields(has_latest_, latest_); }
  void transfer_fragments(StateCodec& codec) { reassembly_.transfer(codec); }

 private:
  bool is_taken_again(const Packet& packet, Mishaps& mishaps) const {
    if (!quirks_.has(Trap::unreliable_repeats) || packet.number != latest_ ||
        packet.has(flag::fragment))
      return false;
    if (!packet.body.empty()) mishaps.meet(Trap::unreliable_repeats);
    return true;
  }

  Reassembly reassembly_;
  Seq latest_;
  bool has_latest_ = false;
  Quirks quirks_;
};

}  // namespace squall::mercury
