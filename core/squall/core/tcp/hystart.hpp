#pragma once

#include <algorithm>

#include "squall/core/basics.hpp"

namespace squall::tcp {

/// Ends slow start before it overflows a queue, by Linux's two signs: a round's ACKs come as one
/// train that lasts half the least round trip, or its first round trips are all longer than that.
class HyStart {
 public:
  struct Ack {
    Time now;
    Duration rtt;
    Duration min_rtt;
    std::int64_t acknowledged;
    std::int64_t sent;
  };

  /// For each ACK of slow start that times a segment.
  bool finds_path_full(const Ack& ack, std::uint32_t window) {
    constexpr std::uint32_t least_window = 16;
    if (ack.acknowledged > round_.end) round_ = {ack.sent, ack.now, ack.now};
    return window >= least_window && (has_long_train(ack) || has_queue(ack));
  }

 private:
  struct Round {
    std::int64_t end = 0;
    Time begun{};
    Time train_until{};
    Duration least_rtt = never;
    int samples = 0;
  };

  bool has_long_train(const Ack& ack) {
    if (ack.now - round_.train_until > 2ms) return false;
    round_.train_until = ack.now;
    return ack.now - round_.begun > (ack.min_rtt + 1ms) / 2;
  }
  bool has_queue(const Ack& ack) {
    constexpr int enough_samples = 8;
    round_.least_rtt = std::min(round_.least_rtt, ack.rtt);
    return ++round_.samples > enough_samples &&
           round_.least_rtt > ack.min_rtt + std::clamp<Duration>(ack.min_rtt / 8, 4ms, 16ms);
  }

  Round round_;
};

}  // namespace squall::tcp
