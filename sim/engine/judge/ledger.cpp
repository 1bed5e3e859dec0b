#include "squall/sim/engine/judge/ledger.hpp"

#include <utility>

namespace squall::sim {
namespace {

constexpr std::size_t tag_size = 4;
/// An unpromised message is given up once one this much younger has arrived.
constexpr Duration straggler_limit = 2min;

std::size_t find(const Ring<Entry>& entries, std::uint64_t number) {
  const std::size_t index =
      entries.partition_point([&](const Entry& entry) { return entry.number < number; });
  return index < entries.size() && entries[index].number == number && !entries[index].settled
             ? index
             : entries.size();
}

}  // namespace

Ledger::Ledger(std::uint64_t key, const Promises& promises)
    : key_(key), byte_stream_(promises.byte_stream) {
  lanes_[0].promise = promises.of(Reliability::reliable);
  std::uint8_t used = 1;
  for (std::size_t i = 0; i < lane_by_class_.size() && !byte_stream_; ++i) {
    std::uint8_t& lane = lane_by_class_[i];
    while (lane < used && lanes_[lane].promise != promises.by_reliability[i]) ++lane;
    if (lane == used) lanes_[used++].promise = promises.by_reliability[i];
  }
  lane_bits_ = used > 2 ? 2 : 1;
}

const Entry& Ledger::record(Reliability reliability, const Entry& offered) {
  Lane& lane = lanes_[lane_of(reliability)];
  Entry& entry = lane.entries.extend() = offered;
  entry.number = lane.next_number++;
  entry.awaited = lane.promise.arrives;
  if (reliability == Reliability::critical) critical_end_ = lane.next_number;
  return entry;
}

Verdict Ledger::judge(Bytes& bytes, Time sent) {
  if (byte_stream_) return judge_stream(bytes);
  const Bytes message = std::exchange(bytes, {});
  if (message.empty()) return judge_unknown(message);
  const std::size_t lane = (message[0] ^ key_) & ((1U << lane_bits_) - 1);
  const Ring<Entry>& entries = lanes_[lane].entries;
  const bool front_is_likely =
      message.size() >= tag_size || (!entries.empty() && entries.front().awaited);
  if (!entries.empty() && front_is_likely && is_copy_of(message, lane, entries.front()))
    return settle(lanes_[lane], 0);
  return identify(message, lane, sent);
}

Verdict Ledger::judge_stream(Bytes& bytes) {
  Lane& lane = lanes_[0];
  if (bytes.empty()) return {};
  if (lane.entries.empty()) return judge_unknown(std::exchange(bytes, {}));
  const Entry& entry = lane.entries.front();
  const Bytes part = bytes.first(std::min<std::size_t>(bytes.size(), entry.size - stream_offset_));
  bytes = bytes.subspan(part.size());
  stream_damaged_ =
      stream_damaged_ || !payload(0, entry.number, entry).matches(stream_offset_, part);
  stream_offset_ += static_cast<std::uint32_t>(part.size());
  if (stream_offset_ < entry.size) return {};

  stream_offset_ = 0;
  return std::exchange(stream_damaged_, false) ? settle_damaged(lane, 0) : settle(lane, 0);
}

Verdict Ledger::identify(Bytes bytes, std::size_t lane_index, Time sent) {
  Lane& lane = lanes_[lane_index];
  std::uint32_t tag = 0;
  const std::size_t known = std::min(bytes.size(), tag_size);
  std::memcpy(&tag, bytes.data(), known);
  const std::uint64_t mask = (std::uint64_t{1} << (8 * known - lane_bits_)) - 1;
  const std::uint64_t age = (lane.next_number - 1 - ((tag ^ key_) >> lane_bits_)) & mask;
  if (age >= lane.next_number) return judge_unknown(bytes);
  const std::uint64_t number = lane.next_number - 1 - age;
  if (known < tag_size) return judge_tiny(bytes, lane_index, number, sent);

  if (const std::size_t index = find(lane.entries, number); index < lane.entries.size()) {
    const Entry& named = lane.entries[index];
    if (is_copy_of(bytes, lane_index, named)) return settle(lane, index);
    // Damage to the tag names another message, but hardly one with this size and flow too.
    const bool is_named =
        named.size == bytes.size() && named.size > tag_size && named.flow == bytes[tag_size];
    const bool is_next = !lane.promise.in_order || !named.awaited || index == 0;
    return is_named && is_next ? settle_damaged(lane, index) : judge_unknown(bytes);
  }
  const Entry old{.number = number,
                  .size = static_cast<std::uint32_t>(bytes.size()),
                  .flow = bytes.size() > tag_size ? bytes[tag_size] : lane.last_flow};
  return is_copy_of(bytes, lane_index, old) ? judge_repeat(lane, old) : judge_unknown(bytes);
}

/// A message under four bytes holds only the low bits of its number, so it may fit several entries.
/// The benefit of the doubt goes to the transport.
Verdict Ledger::judge_tiny(Bytes bytes, std::size_t lane_index, std::uint64_t newest, Time sent) {
  Lane& lane = lanes_[lane_index];
  const std::uint64_t stride = std::uint64_t{1} << (8 * bytes.size() - lane_bits_);
  // In a lane that has to arrive, only what follows an excused message can be next.
  std::size_t first_awaited = 0;
  while (lane.promise.arrives && first_awaited < lane.entries.size() &&
         !lane.entries[first_awaited].awaited)
    ++first_awaited;
  const auto fits = [&](std::size_t index) {
    return index < lane.entries.size() && lane.entries[index].size == bytes.size() &&
           !lane.entries[index].settled && (newest - lane.entries[index].number) % stride == 0;
  };
  if (lane.promise.arrives && fits(first_awaited)) return settle(lane, first_awaited);
  for (std::size_t index = 0; index < first_awaited; ++index) {
    if (fits(index)) return settle(lane, index);
  }

  const std::size_t later =
      lane.entries.partition_point([&](const Entry& entry) { return entry.created <= sent; });
  const std::uint64_t too_new =
      later < lane.entries.size() ? lane.entries[later].number : lane.next_number;
  const std::uint64_t skipped = newest < too_new ? 0 : (newest - too_new) / stride + 1;
  for (std::uint64_t back = skipped * stride;
       back <= newest && later > 0 && newest - back >= lane.entries.front().number;
       back += stride) {
    if (const std::size_t index = find(lane.entries, newest - back); fits(index))
      return settle(lane, index);
  }
  // A datagram can also release a message that came after it and had to wait.
  for (std::uint64_t steps = skipped; steps-- > 0;) {
    if (steps * stride > newest) continue;
    if (const std::size_t index = find(lane.entries, newest - steps * stride); fits(index))
      return settle(lane, index);
  }
  const std::uint64_t repeated = lane.forgotten_below > 0 ? newest % stride : newest;
  return judge_repeat(lane, {.number = repeated,
                             .size = static_cast<std::uint32_t>(bytes.size()),
                             .flow = lane.last_flow});
}

Verdict Ledger::judge_repeat(const Lane& lane, const Entry& entry) {
  if (entry.number < lane.reset_below) return {Verdict::Kind::before_reset, true, false, entry};
  if (entry.number < lane.forgotten_below) return {};
  return {Verdict::Kind::duplicate, lane.promise.once, false, entry};
}

/// Bytes that match nothing are taken for a lane's next promised message, damaged, if they have its
/// size. Where damage is allowed in some lane, they get the benefit of the doubt: a message that
/// had to be intact is then missed instead.
Verdict Ledger::judge_unknown(Bytes bytes) {
  const bool may_be_damaged = std::ranges::any_of(
      lanes_, [](const Lane& lane) { return lane.next_number > 0 && !lane.promise.intact; });
  for (Lane& lane : lanes_) {
    if (lane.promise.arrives && lane.promise.intact != may_be_damaged && !lane.entries.empty() &&
        lane.entries.front().size == bytes.size())
      return settle_damaged(lane, 0);
  }
  return {Verdict::Kind::invented,
          !may_be_damaged,
          false,
          {.size = static_cast<std::uint32_t>(bytes.size()), .flow = lanes_[0].last_flow}};
}

Verdict Ledger::settle_damaged(Lane& lane, std::size_t index) {
  const Verdict settled = settle(lane, index);
  return {Verdict::Kind::damaged, lane.promise.intact, settled.was_excused, settled.entry};
}

Verdict Ledger::settle(Lane& lane, std::size_t index) {
  Entry& entry = lane.entries[index];
  Verdict verdict{Verdict::Kind::delivered, false, lane.promise.arrives && !entry.awaited, entry};
  const bool is_certain = entry.size >= tag_size;
  if (lane.promise.in_order) {
    // Excused messages all come before awaited ones, so these two tell of the first to overtake.
    const bool overtakes =
        index > 0 && (lane.entries.front().awaited || lane.entries[index - 1].awaited);
    if (overtakes || (is_certain && !entry.awaited && entry.number < lane.latest_end)) {
      verdict.kind = Verdict::Kind::out_of_order;
      verdict.breaks_promise = true;
    }
  }
  if (is_certain) lane.latest_end = std::max(lane.latest_end, entry.number + 1);
  lane.last_flow = entry.flow;
  if (index == 0 && lane.settled == 0) {
    lane.entries.pop_front();
  } else {
    entry.settled = true;
    entry.awaited = false;
    ++lane.settled;
    tidy(lane, entry.created);
  }
  return verdict;
}

/// Keeps memory in step with the messages still out, whatever is stuck at the front.
void Ledger::tidy(Lane& lane, Time newest_delivered) {
  Ring<Entry>& entries = lane.entries;
  for (; !entries.empty(); entries.pop_front()) {
    const Entry& front = entries.front();
    if (front.settled) {
      --lane.settled;
    } else if (!front.awaited && front.created + straggler_limit < newest_delivered) {
      lane.forgotten_below = front.number + 1;
      if (!lane.promise.arrives) given_up_.push_back(front);
    } else {
      break;
    }
  }
  if (lane.settled < 16 || 2 * std::size_t{lane.settled} < entries.size()) return;
  std::size_t kept = 0;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (!entries[i].settled) entries[kept++] = entries[i];
  }
  while (entries.size() > kept) entries.pop_back();
  lane.settled = 0;
}

void Ledger::excuse(std::vector<Entry>& excused) {
  for (Lane& lane : lanes_) {
    for (std::size_t i = lane.entries.size(); i-- > 0;) {
      if (!lane.entries[i].awaited && !lane.entries[i].settled) break;
      if (std::exchange(lane.entries[i].awaited, false)) excused.push_back(lane.entries[i]);
    }
  }
}

void Ledger::reset(std::vector<Entry>& excused) {
  excuse(excused);
  for_each_outstanding([&](const Entry& entry) { given_up_.push_back(entry); });
  for (Lane& lane : lanes_) {
    lane.entries.clear();
    lane.settled = 0;
    lane.reset_below = lane.next_number;
  }
}

const Entry* Ledger::first_missing() const {
  for (const Lane& lane : lanes_) {
    for (std::size_t i = 0; i < lane.entries.size(); ++i) {
      if (lane.entries[i].awaited) return &lane.entries[i];
    }
  }
  return nullptr;
}

bool Ledger::has_passed(const Entry& missing) const {
  return std::ranges::any_of(lanes_, [&](const Lane& lane) {
    const std::size_t index = find(lane.entries, missing.number);
    return index < lane.entries.size() && &lane.entries[index] == &missing &&
           missing.number < lane.latest_end;
  });
}

const Entry* Ledger::missing_critical() const {
  const Ring<Entry>& entries = lanes_[lane_of(Reliability::critical)].entries;
  return !entries.empty() && entries.front().awaited && entries.front().number < critical_end_
             ? &entries.front()
             : nullptr;
}

void Ledger::for_each_outstanding(const std::function<void(const Entry&)>& visit) const {
  for (const Lane& lane : lanes_) {
    for (std::size_t i = 0; i < lane.entries.size(); ++i) {
      const Entry& entry = lane.entries[i];
      if (!entry.settled && (entry.awaited || !lane.promise.arrives)) visit(entry);
    }
  }
}

}  // namespace squall::sim
