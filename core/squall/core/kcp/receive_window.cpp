#include "squall/core/kcp/receive_window.hpp"

namespace squall::kcp {

bool ReceiveWindow::is_new(std::uint32_t number) const {
  const std::uint32_t offset = number - expected_;
  return offset < size_ && (offset >= early_.size() || !early_[offset].present);
}

void ReceiveWindow::insert(const Header& header, Bytes body) {
  if (header.number == expected_ && early_.empty() && room() > 0) {
    make_ready(header.fragments_left, body);
  } else if (wrapped_difference(header.number, expected_) >= 0) {
    hold(header, body);
  }
}

SQUALL_NEVER_INLINE void ReceiveWindow::hold(const Header& header, Bytes body) {
  const std::uint32_t offset = header.number - expected_;
  while (early_.size() <= offset) early_.extend().present = false;
  if (Early& slot = early_[offset]; !slot.present) {
    slot.body.assign(body.begin(), body.end());
    slot.fragments_left = header.fragments_left;
    slot.present = true;
  }
  promote();
}

std::optional<Bytes> ReceiveWindow::take() {
  if (ready_.empty() || ready_.size() <= ready_.front().fragments_left) return std::nullopt;
  std::size_t size = 0;
  for (bool more = true; more && !ready_.empty(); ready_.pop_front()) {
    size += ready_.front().size;
    more = ready_.front().fragments_left != 0;
  }
  // Promoting may move the bytes, so it comes before the view is taken.
  promote();
  const Bytes message = ready_bytes_.view(0, size);
  ready_bytes_.drop_front(size);
  return message;
}

void ReceiveWindow::make_ready(std::uint8_t fragments_left, Bytes body) {
  ready_.push_back({static_cast<std::uint32_t>(body.size()), fragments_left});
  ready_bytes_.append(body);
  ++expected_;
}

void ReceiveWindow::promote() {
  while (!early_.empty() && early_.front().present && room() > 0) {
    make_ready(early_.front().fragments_left, early_.front().body);
    early_.pop_front();
  }
}

}  // namespace squall::kcp
