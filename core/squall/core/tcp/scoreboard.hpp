#pragma once

#include "squall/core/ring.hpp"
#include "squall/core/tcp/segment.hpp"

namespace squall::tcp {

struct Sent {
  std::int64_t begin = 0;
  std::int64_t end = 0;
  Time at{};
  bool sacked = false;
  bool lost = false;
  bool resend_out = false;  ///< A copy sent after it was marked lost is on its way.
  bool ever_resent = false;
};

/// What one ACK brought.
struct Progress {
  std::uint32_t delivered = 0;        ///< Segments newly acknowledged or SACKed.
  Time first_original = never;        ///< When the first of those that was never resent was sent.
  Time first_sacked = never;          ///< The same, among the SACKed.
  bool acked_resend = false;          ///< The cumulative ACK covered a resent segment.
  bool original_before_mark = false;  ///< One never resent, from before `Scoreboard::mark`.
  Time last_sent = Time::min();       ///< When the newest of them all was last sent.
};

/// The segments in flight, with RACK's judgement (RFC 8985) of which are lost.
class Scoreboard {
 public:
  [[nodiscard]] std::size_t size() const { return segments_.size(); }
  [[nodiscard]] bool empty() const { return segments_.empty(); }
  const Sent& operator[](std::size_t index) const { return segments_[index]; }
  [[nodiscard]] std::uint32_t in_flight() const {
    return static_cast<std::uint32_t>(size()) - sacked_ - lost_ + resends_out_;
  }
  [[nodiscard]] std::uint32_t sacked() const { return sacked_; }
  [[nodiscard]] std::uint32_t lost() const { return lost_; }
  [[nodiscard]] std::uint32_t resends_out() const { return resends_out_; }
  [[nodiscard]] Duration min_rtt() const { return min_rtt_; }
  [[nodiscard]] bool has_seen_reordering() const { return reordering_; }
  void note_reordering() { reordering_ = true; }

  void add(std::int64_t begin, std::int64_t end, Time now) {
    segments_.push_back({begin, end, now});
  }
  void acknowledge(Time now, std::int64_t up_to, Progress& progress);
  void sack(Time now, std::int64_t begin, std::int64_t end, Progress& progress);
  /// Marks what is overdue by `reorder_window`. Returns when to look again, or `never`.
  Time detect_losses(Time now, Duration reorder_window);
  void mark_lost_on_timeout(Time now, Duration reorder_window);
  void unmark_losses();
  /// The first lost segment at or after `from` with no copy on its way, or `size()`.
  [[nodiscard]] std::size_t next_to_resend(std::size_t from) const;
  /// Joins the segment with those after it, up to `mss` bytes, and notes that it goes out again.
  const Sent& resend(std::size_t index, std::size_t mss, Time now);

  SQUALL_ALWAYS_INLINE void prefetch() const {
    segments_.prefetch(0);
    segments_.prefetch(size());
  }

  std::int64_t mark = 0;  ///< The end of what had been sent when loss recovery began.

 private:
  void note_delivery(Time now, const Sent& segment, Progress& progress);
  void mark_lost(Sent& segment);
  void forget(const Sent& segment);

  Ring<Sent> segments_;
  std::uint32_t sacked_ = 0;
  std::uint32_t lost_ = 0;
  std::uint32_t resends_out_ = 0;
  Time newest_delivered_ = Time::min();  ///< The latest send time of anything delivered.
  std::int64_t newest_end_ = 0;
  std::int64_t highest_delivered_ = 0;
  Duration newest_rtt_{};
  Duration min_rtt_ = never;
  bool reordering_ = false;
  std::array<std::pair<std::int64_t, std::int64_t>, 4> recent_sacks_{};
  std::size_t next_recent_ = 0;
};

}  // namespace squall::tcp
