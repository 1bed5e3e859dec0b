#include "squall/core/kcp/send_window.hpp"

namespace squall::kcp {

std::size_t SendWindow::top_up(Bytes more, std::uint32_t mss) {
  if (queued() == 0 || segments_.back().size >= mss) return 0;
  OutSegment& last = segments_.back();
  const std::size_t count = std::min<std::size_t>(more.size(), mss - last.size);
  bytes_.append(more.first(count));
  last.size += static_cast<std::uint32_t>(count);
  last.fragments_left = 0;
  return count;
}

void SendWindow::release_before(std::uint32_t number) {
  while (span_ > 0 && wrapped_difference(number, oldest_) > 0) release(oldest_);
}

void SendWindow::release(std::uint32_t number) {
  if (!is_in_flight(number)) return;
  segments_[number - oldest_].released = true;
  ++released_;
  slide();
}

void SendWindow::slide() {
  while (span_ > 0 && segments_.front().released) {
    bytes_.drop_front(segments_.front().size);
    dropped_bytes_ += segments_.front().size;
    segments_.pop_front();
    ++oldest_;
    --span_;
    --released_;
  }
}

}  // namespace squall::kcp
