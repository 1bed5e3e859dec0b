// The monitors judge a transport from outside. A `Ledger` knows what the application sent and
// what was handed up; a `WireMonitor` reads the datagrams. Neither asks the protocol anything.
#pragma once

#include <functional>

#include "squall/core/ring.hpp"
#include "squall/core/transport.hpp"
#include "squall/sim/engine/game/offer.hpp"
#include "squall/sim/engine/judge/payload.hpp"

namespace squall::sim {

struct Verdict {
  enum class Kind : std::uint8_t {
    delivered,
    out_of_order,
    duplicate,
    damaged,   ///< `entry`, with wrong bytes.
    invented,  ///< Like nothing that was sent.
    before_reset,
    nothing_yet,  ///< Part of a message, or one too old to judge.
  };
  Kind kind = Kind::nothing_yet;
  bool breaks_promise = false;
  bool was_excused = false;
  Entry entry{};
};

/// The messages of one channel in one direction. Classes with the same promise are numbered, and
/// ordered, together in one lane.
class Ledger {
 public:
  /// `key` makes the payloads differ from those of other ledgers.
  Ledger(std::uint64_t key, const Promises& promises);

  /// The bytes for the next message. `record` it if the transport takes them.
  Bytes compose(Reliability reliability, const Entry& entry, Buffer& scratch) const {
    const std::size_t lane = lane_of(reliability);
    return payload(lane, lanes_[lane].next_number, entry).write(entry.size, scratch);
  }
  const Entry& record(Reliability reliability, const Entry& offered);

  /// Judges the first message in `bytes` and takes it off; only a byte stream leaves a rest.
  /// `sent` is when the datagram that completed it left.
  Verdict judge(Bytes& bytes, Time sent);

  /// Releases the transport from delivering what is outstanding, which goes into `excused`.
  void excuse(std::vector<Entry>& excused);
  /// The same, and from now on delivering any of it is a fault.
  void reset(std::vector<Entry>& excused);

  [[nodiscard]] const Entry* first_missing() const;
  /// Whether a message after `missing`, which came from `first_missing`, has been delivered.
  [[nodiscard]] bool has_passed(const Entry& missing) const;
  /// An undelivered message that the latest critical one depends on, or that one itself.
  [[nodiscard]] const Entry* missing_critical() const;

  /// Visits each message that is neither delivered nor excused, and may still come.
  void for_each_outstanding(const std::function<void(const Entry&)>& visit) const;
  /// Unpromised messages that can no longer come: very old ones, and those from before a reset.
  /// The caller counts them, and clears this.
  std::vector<Entry>& given_up() { return given_up_; }

  [[gnu::always_inline]] void prefetch() const { prefetch_lines<2>(this); }
  /// After `prefetch`.
  [[gnu::always_inline]] void prefetch_entry(bool is_new) const {
    lanes_[0].entries.prefetch(is_new ? lanes_[0].entries.size() : 0);
  }

 private:
  struct Lane {
    Ring<Entry> entries;  ///< By number. One that is not here has been settled.
    std::uint64_t next_number = 0;
    std::uint64_t latest_end = 0;  ///< One past the highest number delivered.
    std::uint32_t settled = 0;     ///< How many of `entries` are.
    Promise promise;
    std::uint8_t last_flow = 0;
    std::uint64_t forgotten_below = 0;
    std::uint64_t reset_below = 0;
  };

  [[nodiscard]] std::size_t lane_of(Reliability reliability) const {
    return lane_by_class_[static_cast<std::size_t>(reliability)];
  }
  [[nodiscard]] Payload payload(std::size_t lane, std::uint64_t number, const Entry& entry) const {
    return {key_, number << lane_bits_ | lane, entry.flow, entry.size};
  }
  [[nodiscard]] bool is_copy_of(Bytes bytes, std::size_t lane, const Entry& entry) const {
    return !entry.settled && entry.size == bytes.size() &&
           payload(lane, entry.number, entry).matches(0, bytes);
  }
  Verdict judge_stream(Bytes& bytes);
  Verdict identify(Bytes bytes, std::size_t lane, Time sent);
  Verdict judge_tiny(Bytes bytes, std::size_t lane, std::uint64_t newest, Time sent);
  Verdict judge_unknown(Bytes bytes);
  Verdict settle_damaged(Lane& lane, std::size_t index);
  static Verdict judge_repeat(const Lane& lane, const Entry& entry);
  Verdict settle(Lane& lane, std::size_t index);
  void tidy(Lane& lane, Time newest_delivered);

  std::uint64_t key_;
  std::array<std::uint8_t, 4> lane_by_class_{};
  std::uint8_t lane_bits_ = 1;  ///< Of a payload's tag.
  bool byte_stream_;
  bool stream_damaged_ = false;
  std::uint32_t stream_offset_ = 0;
  std::uint64_t critical_end_ = 0;
  std::vector<Entry> given_up_;
  std::array<Lane, 4> lanes_;
};

}  // namespace squall::sim
