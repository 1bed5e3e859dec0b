#include "squall/core/mercury/receive_window.hpp"

#include <algorithm>

namespace squall::mercury {

ReceiveWindow::ReceiveWindow(const ChannelOptions& options)
    : ReceiveWindow(options.first_sequence, options.window + options.max_overflow) {
  quirks_ = options.quirks;
  if (!quirks_.is_original()) return;
  ++max_window_;
  reach_ = options.window;
}

Outcome ReceiveWindow::accept(const Packet& packet, bool embedded, const Recipient& recipient) {
  const Outcome outcome = place(packet, recipient);
  if (outcome == Outcome::out_of_window) {
    if (embedded || !quirks_.has(Trap::acks_out_of_window)) return outcome;
    mishaps_.meet(Trap::acks_out_of_window);
  }
  if (!embedded) owe_ack(packet.number);
  return outcome;
}

Outcome ReceiveWindow::place(const Packet& packet, const Recipient& recipient) {
  if (packet.number.before(expected_)) return Outcome::duplicate;
  const std::uint32_t ahead = packet.number - expected_;
  if (ahead >= max_window_ || ahead > 2 * reach_) return Outcome::out_of_window;
  if (ahead > reach_) reach_ *= 2;
  if (ahead == 0) {
    deliver(packet, recipient);
    while (!held_.empty() && held_.front().present) {
      deliver(held_.front().cargo.packet(expected_, 0), recipient);
    }
    return Outcome::next;
  }

  while (held_.size() <= ahead) {
    Held& gap = held_.extend();
    gap.present = gap.ack_owed = false;
  }
  Held& slot = held_[ahead];
  if (slot.present) return Outcome::duplicate;
  slot.present = true;
  slot.cargo.body.assign(packet.body.begin(), packet.body.end());
  slot.cargo.flags = packet.flags & flag::fragment;
  slot.cargo.fragment = packet.fragment;
  slot.cargo.first_request = packet.first_request;
  return Outcome::buffered;
}

void ReceiveWindow::deliver(const Packet& packet, const Recipient& recipient) {
  const bool is_taken = !quirks_.is_original() || !is_thrown_away(packet);
  if (is_taken && !reassembly_.add(packet, recipient)) ++malformed_bundles_;
  expected_ = expected_ + 1;
  if (!held_.empty()) held_.pop_front();
  while (!single_acks_.empty() && single_acks_.front().before(expected_)) {
    single_acks_.pop_front();
    ++covered_acks_;
  }
}

/// The original never gives a reliable bundle up, and takes nothing else until it is whole.
bool ReceiveWindow::is_thrown_away(const Packet& packet) {
  if (quirks_.has(Trap::range_ignores_wrap) && is_past_the_wrap(packet)) {
    mishaps_.meet(Trap::range_ignores_wrap);
    return true;
  }
  const bool is_blocked = reassembly_.is_open() && !reassembly_.is_next_fragment(packet);
  if (is_blocked) ++mishaps_.blocked_packets;
  if (is_blocked && !std::exchange(was_blocked_, true)) ++mishaps_.blocked_channels;
  return is_blocked;
}

void ReceiveWindow::owe_ack(Seq number) {
  const std::uint32_t ahead = number - expected_;
  if (number.before(expected_)) {
    ++covered_acks_;
  } else if (ahead >= held_.size() || !std::exchange(held_[ahead].ack_owed, true)) {
    single_acks_.push_back(number);
  }
}

void ReceiveWindow::add_acks(Packet& packet, std::size_t room, Buffer& storage) {
  if (room < 4) return;
  packet.flags |= flag::cumulative_ack;
  packet.cumulative_ack = expected_;
  covered_acks_ = 0;

  const std::size_t fit = room > 5 ? std::min((room - 5) / 4, max_single_acks) : 0;
  std::array<std::uint32_t, max_single_acks> numbers;  // NOLINT(*-member-init): filled to `count`.
  std::size_t count = 0;
  for (; !single_acks_.empty() && count < fit; single_acks_.pop_front()) {
    const Seq number = single_acks_.front();
    if (number.before(expected_)) continue;
    if (number - expected_ < held_.size()) held_[number - expected_].ack_owed = false;
    numbers[count++] = number.value();
  }
  // The lowest is read first.
  std::ranges::sort(std::span(numbers).first(count));
  storage.clear();
  while (count > 0) append_le(storage, numbers[--count]);
  packet.acks = storage;
  if (!storage.empty()) packet.flags |= flag::acks;
}

void ReceiveWindow::transfer(StateCodec& codec) {
  codec.fields(expected_, covered_acks_);
  if (quirks_.is_original()) codec.field(reach_);
  codec.require(reach_ > 0 && reach_ <= 2 * max_window_);
  reassembly_.transfer(codec);
  single_acks_.clear();
  const std::size_t count = codec.count(held_.size(), max_window_);
  for (std::size_t i = 0; i < count; ++i) {
    Held& slot = i < held_.size() ? held_[i] : held_.extend();
    codec.fields(slot.present, slot.ack_owed);
    codec.require(slot.present ? i > 0 : !slot.ack_owed);
    if (slot.ack_owed) single_acks_.push_back(expected_ + i);
    Cargo& cargo = slot.cargo;
    if (!slot.present) continue;
    codec.fields(cargo.body, cargo.flags, cargo.fragment.first, cargo.fragment.last,
                 cargo.first_request);
  }
}

}  // namespace squall::mercury
