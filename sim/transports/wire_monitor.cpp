#include "squall/sim/transports/wire_monitor.hpp"

namespace squall::sim {

void WireMonitor::observe_recovered(Bytes inner) {
  if (format_->read == nullptr) return;
  is_stale_ = false;
  selected_ = &first_;
  gets_through_ = is_recovered_ = true;
  format_->read(inner, *this);
  is_recovered_ = false;
}

void WireMonitor::select(std::uint32_t channel) {
  if (channel > others_.size()) others_.resize(channel, Channel(format_->first_number));
  selected_ = channel == 0 ? &first_ : &others_[channel - 1];
  is_stale_ = place_ <= selected_->sent_before_reset[direction_];
}

void WireMonitor::belongs_to(std::uint32_t connection) {
  Track& track = selected_->tracks[direction_];
  if (track.connection == connection || is_stale_) return;
  // What filters recover was seen when it was sent, so it is not the first of a connection.
  is_stale_ = is_recovered_;
  if (is_stale_) return;
  track = Track(format_->first_number);
  track.connection = connection;
  selected_->sent_before_reset[direction_] = place_ - 1;
}

void WireMonitor::reset(std::uint32_t channel, const BothWays<std::uint64_t>& sent) {
  select(channel);
  *selected_ = Channel(format_->first_number);
  selected_->sent_before_reset = sent;
}

void WireMonitor::mark() {
  for (std::uint32_t channel = 0; channel <= others_.size(); ++channel) {
    select(channel);
    for (Track& track : selected_->tracks) track.marked_end = track.sent_end;
  }
}

void WireMonitor::note_resend(const Track& track, std::int64_t begin, std::uint32_t count,
                              std::size_t bytes) {
  ++sighting_.retransmits;
  if (track.arrived.covers(begin, begin + count)) ++sighting_.spurious;
  sighting_.resent_bytes += bytes;
  sighting_.resends_marked = sighting_.resends_marked || begin < track.marked_end;
}

void WireMonitor::list(std::int64_t begin, std::uint32_t count) {
  const std::ptrdiff_t channel = selected_ == &first_ ? 0 : selected_ - others_.data() + 1;
  listed_->push_back(
      {{direction_, static_cast<std::uint32_t>(channel), selected_->sent_before_reset[direction_]},
       begin,
       begin + count});
}

}  // namespace squall::sim
