#include "squall/sim/engine/judge/settling.hpp"

#include <algorithm>
#include <utility>

namespace squall::sim {

Settling::Settling(Time begin, Time in_flight_until, const BothWays<Promises>& promises,
                   Duration tick, std::size_t clients)
    : promises_(promises),
      // Back-off is no stall: a timer may have grown to about the length of the run, and grows
      // again. One with no ceiling follows a queue's backlog, and recovery takes many of its
      // rounds.
      patience_(std::max(promises[up].patience, promises[down].patience) + 3 * (begin + 1s) +
                4 * Delay::longest + 64 * std::max(in_flight_until - begin, 0ns)),
      // A protocol with heartbeats never falls silent. This long without a resend is its end.
      quiet_spell_(5s + 2 * tick),
      noise_limit_(100'000 + 1000 * clients),
      begin_(begin),
      last_progress_(std::max(begin, in_flight_until)) {}

void Settling::progress(Time now) {
  piece_bytes_ = 0;
  last_settled_ = now;
  renew(now);
}

void Settling::renew(Time now) {
  last_progress_ = std::max(last_progress_, now);
  noise_.datagrams = 0;
}

Duration Settling::doze(Time now) {
  const Duration silence = now - std::max(last_progress_, last_landing_);
  is_dozing_ = !has_heartbeats() && dozes_left_ > 0 && silence >= 100ms;
  return is_dozing_ ? std::min<Duration>(silence / 2, 10s) : 0ns;
}

void Settling::sent(Time now, const Datagram& datagram, bool is_owed_messages) {
  last_landing_ = std::max(last_landing_, now + datagram.delay);
  // Sparse ticks may have made it late, so the wait starts again; and in the end has every tick.
  if (std::exchange(is_dozing_, false)) {
    --dozes_left_;
    renew(now);
  }
  if (carries_a_piece(now, datagram, is_owed_messages)) {
    piece_bytes_ += datagram.size;
    renew(now + datagram.delay);
  } else if (datagram.resends_old_data || !promises_[datagram.direction].keepalive) {
    last_noise_ = now;
    noise_ = {noise_.datagrams + 1, datagram.client, datagram.direction};
  }
}

/// A large message may need a round trip for each of its pieces, so one new datagram of some size
/// in each round trip is progress too. Heartbeats can pass for that, but not beyond a few times the
/// bytes that are owed.
bool Settling::carries_a_piece(Time now, const Datagram& datagram, bool is_owed_messages) const {
  constexpr std::uint64_t most_overhead = 8;
  const std::size_t mtu = promises_[datagram.direction].mtu;
  std::size_t least_size = std::min<std::size_t>(mtu / 2, 64);
  std::uint64_t awaited_bytes = expected_bytes_;
  // Only an unpromised message can still come, and most that are missing were lost. So the doubt
  // goes the other way.
  if (has_heartbeats() && !is_owed_messages) {
    least_size = std::max(least_size, mtu / 4);
    awaited_bytes -= std::min(awaited_bytes, delivered_bytes_);
  }
  return !datagram.is_resend && now >= last_progress_ + datagram.delay &&
         datagram.size >= least_size && piece_bytes_ < most_overhead * awaited_bytes;
}

bool Settling::is_over_before(Time due, bool is_owed_messages) const {
  if (due == never || due > last_progress_ + patience_) return true;
  if (is_owed_messages) return false;
  if (has_heartbeats() && due > std::max(last_progress_, last_noise_) + quiet_spell_) return true;
  return noise_.datagrams > noise_limit_;
}

std::optional<Settling::Noise> Settling::unrest() const {
  if (noise_.datagrams > noise_limit_ || last_noise_ > last_progress_ + patience_ / 2)
    return noise_;
  return std::nullopt;
}

}  // namespace squall::sim
