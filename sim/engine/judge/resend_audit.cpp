#include "squall/sim/engine/judge/resend_audit.hpp"

namespace squall::sim {

ResendAudit::ResendAudit(const WireFormat& format) : monitor_(format) {
  if (format.behind_filters) recoveries_.emplace(format);
}

void ResendAudit::hold(const Datagram& datagram, std::uint32_t spurious) {
  Held& held = held_[datagram.label.direction].extend();
  held.number = datagram.fate.number;
  held.route = datagram.label.route;
  held.bytes.assign(datagram.bytes.begin(), datagram.bytes.end());
  held.spurious = spurious;
  held.copies_due = std::ranges::count(datagram.fate.arrivals(), Copy::intact, &Copy::flipped_bit);
  held.was_taken = false;
}

void ResendAudit::landed(const Arrival& arrival, bool was_taken) {
  Ring<Held>& held = held_[arrival.label.direction];
  if (!arrival.is_intact || held.empty()) return;
  const std::uint64_t place = arrival.number - held.front().number;
  if (place >= held.size()) return;
  held[place].was_taken = held[place].was_taken || was_taken;
  --held[place].copies_due;
}

std::uint64_t ResendAudit::review(Direction direction) {
  // In live mode a real socket can lose one, and nobody is told.
  constexpr std::size_t most_held = 1U << 17U;
  std::uint64_t needed = 0;
  for (Ring<Held>& held = held_[direction]; !held.empty(); held.pop_front()) {
    const auto& [number, route, bytes, spurious, copies_due, was_taken] = held.front();
    if (!was_taken && copies_due > 0 && held.size() <= most_held) break;
    const Sighting seen = monitor_.observe(direction, number, bytes, was_taken);
    if (recoveries_ && was_taken) recoveries_->follow(direction, route, bytes, monitor_);
    if (seen.retransmits > 0) needed += spurious - std::min(spurious, seen.spurious);
  }
  return needed;
}

}  // namespace squall::sim
