#include "squall/core/tcp/scoreboard.hpp"

#include <algorithm>

namespace squall::tcp {

void Scoreboard::acknowledge(Time now, std::int64_t up_to, Progress& progress) {
  for (; !empty() && segments_.front().end <= up_to; segments_.pop_front()) {
    const Sent& segment = segments_.front();
    progress.acked_resend = progress.acked_resend || segment.ever_resent;
    if (!segment.sacked) {
      if (!segment.ever_resent)
        progress.first_original = std::min(progress.first_original, segment.at);
      note_delivery(now, segment, progress);
    }
    forget(segment);
  }
  if (!empty()) segments_.front().begin = std::max(segments_.front().begin, up_to);
}

void Scoreboard::sack(Time now, std::int64_t begin, std::int64_t end, Progress& progress) {
  // A block is repeated, a little longer, in ACK after ACK. Only its new part needs a look.
  auto known =
      std::ranges::find(recent_sacks_, begin, &std::pair<std::int64_t, std::int64_t>::first);
  if (known == recent_sacks_.end()) {
    known =
        recent_sacks_.begin() + static_cast<std::ptrdiff_t>(next_recent_++ % recent_sacks_.size());
    *known = {begin, begin};
  }
  const std::int64_t from = known->second;
  known->second = std::max(from, end);
  std::size_t index =
      segments_.partition_point([&](const Sent& segment) { return segment.end <= from; });
  for (; index < size() && segments_[index].end <= end; ++index) {
    Sent& segment = segments_[index];
    if (segment.sacked || segment.begin < begin) continue;
    if (!segment.ever_resent) progress.first_sacked = std::min(progress.first_sacked, segment.at);
    note_delivery(now, segment, progress);
    forget(segment);
    segment.lost = segment.resend_out = false;
    segment.sacked = true;
    ++sacked_;
  }
}

void Scoreboard::note_delivery(Time now, const Sent& segment, Progress& progress) {
  ++progress.delivered;
  progress.last_sent = std::max(progress.last_sent, segment.at);
  const Duration rtt = now - segment.at;
  if (!segment.ever_resent) {
    min_rtt_ = std::min(min_rtt_, rtt);
    reordering_ = reordering_ || segment.end < highest_delivered_;
    progress.original_before_mark = progress.original_before_mark || segment.end <= mark;
  }
  highest_delivered_ = std::max(highest_delivered_, segment.end);
  // So quick an ACK must be for an earlier copy.
  if (segment.ever_resent && min_rtt_ != never && rtt < min_rtt_) return;
  newest_rtt_ = rtt;
  if (std::pair(segment.at, segment.end) > std::pair(newest_delivered_, newest_end_)) {
    newest_delivered_ = segment.at;
    newest_end_ = segment.end;
  }
}

Time Scoreboard::detect_losses(Time now, Duration reorder_window) {
  Time latest = Time::min();
  for (std::size_t index = 0; index < size(); ++index) {
    Sent& segment = segments_[index];
    if (segment.sacked || (segment.lost && !segment.resend_out)) continue;
    if (std::pair(segment.at, segment.end) >= std::pair(newest_delivered_, newest_end_)) {
      if (!segment.ever_resent) break;
    } else if (const Time due = segment.at + newest_rtt_ + reorder_window; due <= now) {
      mark_lost(segment);
    } else {
      latest = std::max(latest, due);
    }
  }
  return latest == Time::min() ? never : latest;
}

void Scoreboard::mark_lost_on_timeout(Time now, Duration reorder_window) {
  for (std::size_t index = 0; index < size(); ++index) {
    Sent& segment = segments_[index];
    if (!segment.sacked && (index == 0 || segment.at + newest_rtt_ + reorder_window <= now))
      mark_lost(segment);
  }
}

void Scoreboard::unmark_losses() {
  for (std::size_t index = 0; index < size(); ++index)
    segments_[index].lost = segments_[index].resend_out = false;
  lost_ = resends_out_ = 0;
}

std::size_t Scoreboard::next_to_resend(std::size_t from) const {
  if (lost_ == resends_out_) return size();
  while (from < size() && (!segments_[from].lost || segments_[from].resend_out)) ++from;
  return from;
}

const Sent& Scoreboard::resend(std::size_t index, std::size_t mss, Time now) {
  std::size_t joined = 0;
  for (std::size_t next = index + 1; next < size() && !segments_[next].sacked; ++next, ++joined) {
    if (segments_[next].end - segments_[index].begin > static_cast<std::int64_t>(mss)) break;
    segments_[index].end = segments_[next].end;
    forget(segments_[next]);
  }
  for (std::size_t i = index + 1; joined > 0 && i-- > 0;) segments_[i + joined] = segments_[i];
  for (; joined > 0; --joined) segments_.pop_front();

  Sent& segment = segments_[index];
  if (segment.lost && !std::exchange(segment.resend_out, true)) ++resends_out_;
  segment.ever_resent = true;
  segment.at = now;
  return segment;
}

void Scoreboard::mark_lost(Sent& segment) {
  if (!std::exchange(segment.lost, true)) ++lost_;
  if (std::exchange(segment.resend_out, false)) --resends_out_;
}

void Scoreboard::forget(const Sent& segment) {
  sacked_ -= segment.sacked ? 1 : 0;
  lost_ -= segment.lost ? 1 : 0;
  resends_out_ -= segment.resend_out ? 1 : 0;
}

}  // namespace squall::tcp
