#pragma once

#include "squall/core/basics.hpp"
#include "squall/sim/transports/quic/ngtcp2.hpp"

namespace squall::sim::quic {

/// Stands in for TLS 1.3, with its flights and about their sizes. Each flight holds its own size,
/// any transport parameters, and filler. Calls return false if the connection cannot go on.
class Handshake {
 public:
  explicit Handshake(std::size_t certificate_size) : certificate_size_(certificate_size) {}

  /// The client's first step.
  [[nodiscard]] static bool greet(ngtcp2_conn* conn);
  /// The next bytes from the other end.
  [[nodiscard]] bool take(ngtcp2_conn* conn, ngtcp2_encryption_level level, Bytes bytes);

 private:
  [[nodiscard]] bool answer(ngtcp2_conn* conn, Bytes parameters) const;

  std::size_t certificate_size_;
  ngtcp2_encryption_level expected_ = NGTCP2_ENCRYPTION_LEVEL_INITIAL;
  Buffer flight_;
};

}  // namespace squall::sim::quic
