#include "squall/core/redundancy/fec_receiver.hpp"

#include <utility>

namespace squall::redundancy {

std::span<const Bytes> FecReceiver::take(const Route& route, const FecFrame& frame) {
  found_.clear();
  if (!fits(frame)) {
    // Its data may be sound all the same, and the transport is the judge of that.
    if (!frame.is_parity) found_.push_back(frame.body);
    return found_;
  }
  Sender& sender = senders_.use(route);
  Group& group = sender.groups[frame.group % remembered_groups];
  if (group.number != frame.group || group.fingerprints.empty()) {
    open(group, frame.group);
  } else if (frame.is_parity && group.shards.empty()) {
    return found_;
  }
  frame.is_parity ? take_parity(group, frame) : take_data(group, frame);
  if (!group.shards.empty() && group.arrived >= group.data_sent) complete(group);
  const std::size_t bytes = bytes_in(group);
  sender.bytes += bytes - std::exchange(group.bytes, bytes);
  senders_.charge(sender.bytes);
  return found_;
}

bool FecReceiver::fits(const FecFrame& frame) const {
  if (frame.body.size() > UINT16_MAX) return false;
  if (!frame.is_parity) return frame.index < code_.data();
  return frame.index < code_.parity() && frame.data_sent >= 1 && frame.data_sent <= code_.data();
}

std::size_t FecReceiver::bytes_in(const Group& group) {
  std::size_t bytes = group.fingerprints.size() * sizeof(std::uint32_t);
  for (const Buffer& shard : group.shards) bytes += sizeof(Buffer) + shard.capacity();
  return bytes;
}

void FecReceiver::open(Group& group, std::uint16_t number) {
  if (group.shards.empty() && !unused_.empty()) {
    group.shards.swap(unused_.back());
    unused_.pop_back();
  }
  group.shards.resize(code_.data() + code_.parity());
  for (Buffer& shard : group.shards) shard.clear();
  group.number = number;
  group.data_sent = code_.data();
  group.arrived = 0;
  group.fingerprints.assign(code_.data(), 0);
}

void FecReceiver::take_data(Group& group, const FecFrame& frame) {
  const std::uint32_t fingerprint = fingerprint_of(frame.body, frame.group);
  if (group.fingerprints[frame.index] == fingerprint) return;
  // Other bytes under a known number: the sender has started afresh, or one of the two is false.
  if (group.fingerprints[frame.index] != 0 || group.shards.empty()) open(group, frame.group);
  group.fingerprints[frame.index] = fingerprint;
  write_shard(frame.body, fingerprint, group.shards[frame.index]);
  ++group.arrived;
  found_.push_back(frame.body);
}

void FecReceiver::take_parity(Group& group, const FecFrame& frame) {
  group.data_sent = frame.data_sent;
  ++group.arrived;
  group.shards[code_.data() + frame.index].assign(frame.body.begin(), frame.body.end());
}

void FecReceiver::complete(Group& group) {
  const std::span shards(group.shards);
  if (!code_.rebuild(shards.first(group.data_sent), shards.subspan(code_.data()))) return;
  for (std::size_t index = 0; index < group.data_sent; ++index) {
    if (group.fingerprints[index] != 0) continue;
    if (const auto datagram = read_shard(shards[index], group.number)) {
      group.fingerprints[index] = fingerprint_of(*datagram, group.number);
      found_.push_back(*datagram);
      ++recovered_;
    } else {
      ++false_rebuilds_;
    }
  }
  constexpr std::size_t most_unused = 8;
  if (unused_.size() == most_unused) unused_.pop_back();
  unused_.push_back(std::exchange(group.shards, {}));
}

}  // namespace squall::redundancy
