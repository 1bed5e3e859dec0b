#pragma once

#include "squall/core/kcp/kcp2k.hpp"
#include "squall/core/session/session.hpp"

namespace squall::sim {

/// What lies around KCP's own bytes.
struct KcpLayout {
  /// Before each of KCP's datagrams.
  [[nodiscard]] std::size_t framing() const {
    if (has_session) return session::frame_header_size;
    return has_bare_datagrams ? kcp::Kcp2kDatagram::header_size : 0;
  }
  /// Before each message that KCP carries.
  [[nodiscard]] std::size_t message_header() const {
    if (has_session) return session::type_size;
    return has_bare_datagrams ? kcp::Kcp2kDatagram::mark_size : 0;
  }
  /// Before a message that has a datagram to itself.
  [[nodiscard]] std::size_t bare_header() const {
    return has_session ? session::frame_header_size
                       : kcp::Kcp2kDatagram::header_size + kcp::Kcp2kDatagram::mark_size;
  }

  bool has_session = false;
  bool has_bare_datagrams = false;
  bool has_kcp_go = false;  ///< At either end, which rules out both of those.
};

}  // namespace squall::sim
