#include "squall/core/mercury/send_window.hpp"

#include <algorithm>
#include <tuple>

namespace squall::mercury {
namespace {

void transfer_cargo(StateCodec& codec, Cargo& cargo, std::size_t capacity) {
  codec.fields(cargo.body, cargo.piggybacks, cargo.flags, cargo.first_request,
               cargo.has_reliable_request, cargo.fragment.first, cargo.fragment.last);
  constexpr std::uint16_t cargo_flags =
      flag::number | flag::reliable | flag::fragment | flag::create_channel;
  codec.require(cargo.size() <= capacity && (cargo.flags | cargo_flags) == cargo_flags);

  cargo.strippable.resize(codec.count(cargo.strippable.size(), capacity));
  std::uint16_t previous_end = 0;
  for (Cargo::Extent& extent : cargo.strippable) {
    codec.fields(extent.begin, extent.end);
    codec.require(previous_end <= extent.begin && extent.begin <= extent.end &&
                  extent.end <= cargo.body.size());
    previous_end = extent.end;
  }
}

}  // namespace

SendWindow::SendWindow(const ChannelOptions& options)
    : SendWindow(options.first_sequence, options.places(), options.max_overflow,
                 options.first_rtt) {
  is_original_ = options.quirks.is_original();
  if (!is_original_) return;
  window_ = options.window;
  max_overflow_ = Seq::mask / 4;
}

void SendWindow::push(Cargo& cargo) {
  const Seq number = next_number();
  Unacknowledged& packet = packets_.extend();
  std::swap(packet.cargo, cargo);
  packet.mark = number;
  packet.resent = packet.released = has_released_ = false;
}

bool SendWindow::sends_after_push(Time now, Duration patience) const {
  if (!is_full() || on_wire_ == 0) return true;
  const Unacknowledged& last = packets_[on_wire_ - 1];
  return last.released || now - last.last_sent > patience;
}

bool SendWindow::can_replace(Seq number, std::size_t packets) const {
  if (is_original_) return true;
  std::size_t freed = 0;
  while (freed < on_wire_ && (packets_[freed].released || oldest_ + freed == number)) ++freed;
  return has_numbers_for(packets) && packets_.size() - freed + packets <= window_;
}

Seq SendWindow::launch(Time now) {
  assert(can_launch() || (is_original_ && overflow() > 0));
  packets_[on_wire_].last_sent = now;
  // The original counts a packet that has been in overflow as resent.
  packets_[on_wire_].resent = is_original_ && (has_released_ || is_full());
  const Seq number = oldest_ + on_wire_++;
  note_sending(number);
  return number;
}

const Cargo& SendWindow::relaunch(Time now, Seq number) {
  Unacknowledged& packet = (*this)[number];
  packet.resent = true;
  packet.last_sent = now;
  packet.mark = next_on_wire();
  note_sending(number);
  forget_old_sendings();
  return packet.cargo;
}

void SendWindow::note_sending(Seq number) {
  sendings_.push_back({number, ++(*this)[number].sending});
}

void SendWindow::forget_old_sendings() {
  while (!sendings_.empty() && !is_latest(sendings_.front())) sendings_.pop_front();
}

void SendWindow::order_sendings() {
  std::vector<Seq> numbers;
  for (Seq number = oldest_; number != next_on_wire(); number = number + 1) {
    if (is_outstanding(number)) numbers.push_back(number);
  }
  std::ranges::sort(numbers, {}, [&](Seq number) {
    return std::tuple((*this)[number].last_sent, (*this)[number].mark - oldest_, number - oldest_);
  });
  sendings_.clear();
  for (const Seq number : numbers) note_sending(number);
}

bool SendWindow::explains_acks(const Packet& packet) const {
  return !packet.has(flag::cumulative_ack) || packet.cumulative_ack == next_on_wire() ||
         packet.cumulative_ack.before(next_on_wire()) || (is_original_ && empty());
}

void SendWindow::apply_acks(Time now, const Packet& packet) {
  if (packet.has(flag::cumulative_ack)) {
    // What waited behind a resent packet would time that wait, and so lengthen the next one.
    bool waited = false;
    while (on_wire_ > 0 && oldest_.before(packet.cumulative_ack)) {
      waited = waited || packets_.front().resent;
      acknowledge(now, oldest_, !waited || is_original_);
    }
  }
  for (std::size_t i = 0; i < packet.ack_count(); ++i) acknowledge(now, packet.ack(i), true);
}

void SendWindow::acknowledge(Time now, Seq number, bool may_sample) {
  if (!is_outstanding(number)) return;
  if (const Unacknowledged& packet = (*this)[number]; may_sample && !packet.resent) {
    rtt_ = (9 * rtt_ + (now - packet.last_sent)) / 10;
  }
  if (highest_ack_.before(number)) highest_ack_ = number;
  release(number);
}

void SendWindow::release(Seq number) {
  (*this)[number].released = has_released_ = true;
  while (on_wire_ > 0 && packets_.front().released) {
    packets_.pop_front();
    oldest_ = oldest_ + 1;
    --on_wire_;
  }
  forget_old_sendings();
}

void SendWindow::transfer(StateCodec& codec, std::size_t capacity) {
  codec.fields(oldest_, highest_ack_, on_wire_, rtt_);
  if (SendWindow* const carrier = codec.carrier()) {
    std::swap(packets_, carrier->packets_);
    std::swap(sendings_, carrier->sendings_);
    return;
  }
  // A channel may have been saved with one more packet on the wire than `window_`.
  const std::size_t count = codec.count(packets_.size(), std::size_t{window_} + 1 + max_overflow_);
  codec.require(on_wire_ <= count && (on_wire_ <= window_ + 1 || is_original_));
  for (std::size_t i = 0; i < count; ++i) {
    Unacknowledged& packet = i < packets_.size() ? packets_[i] : packets_.extend();
    codec.fields(packet.mark, packet.resent, packet.released);
    codec.require(!packet.released || (i > 0 && i < on_wire_));
    if (i < on_wire_) codec.instant(packet.last_sent);
    if (packet.released) continue;
    transfer_cargo(codec, packet.cargo, capacity);
    if (!is_original_) continue;
    codec.field(packet.old_acks);
    codec.require(packet.old_acks.size() % 4 == 0 &&
                  packet.old_acks.size() <= 4 * (max_single_acks + 1) &&
                  packet.old_acks.size() + packet.cargo.size() <= capacity);
  }
  if (codec.is_sound()) order_sendings();
}

}  // namespace squall::mercury
