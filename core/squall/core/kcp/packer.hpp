#pragma once

#include "squall/core/kcp/segment.hpp"
#include "squall/core/outbox.hpp"

namespace squall::kcp {

/// Where a flush writes. Each datagram starts with `headroom` bytes for the caller to fill.
struct Output {
  Outbox& outbox;
  Route route{};
  std::size_t headroom = 0;
};

/// Packs segments into datagrams of at most an MTU.
class Packer {
 public:
  Packer(const Output& output, std::uint32_t mtu, const Header& shared)
      : header(shared), output_(output), mtu_(mtu) {}

  void add(Bytes body = {}, Resend resend = Resend::no) {
    if (used_ + header_size + body.size() > mtu_) finish();
    const std::size_t size = header_size + body.size();
    const std::size_t headroom = used_ == 0 ? output_.headroom : 0;
    std::uint8_t* const at = output_.outbox.extend(headroom + size) + headroom;
    header.length = static_cast<std::uint32_t>(body.size());
    header.write(at);
    store_bytes(at + header_size, body);
    used_ += size;
    if (resend != Resend::no) resend_ = resend;
  }
  void finish() {
    if (used_ > 0) output_.outbox.post(output_.route, resend_);
    used_ = 0;
    resend_ = Resend::no;
  }

  /// Fields keep their values from one segment to the next, as upstream's do.
  Header header;

 private:
  const Output& output_;
  std::uint32_t mtu_;
  std::size_t used_ = 0;
  Resend resend_ = Resend::no;
};

}  // namespace squall::kcp
