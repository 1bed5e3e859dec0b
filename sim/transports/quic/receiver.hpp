#pragma once

#include "squall/core/outbox.hpp"

namespace squall::sim::quic {

/// Makes messages of what ngtcp2 hands up. Calls return false for what no `Backlog` would send.
class Receiver {
 public:
  explicit Receiver(std::uint32_t channels)
      : channels_(channels), partial_(std::max(channels, 1U)) {}

  /// The next bytes of a stream.
  [[nodiscard]] bool take_stream(std::size_t stream, Bytes bytes, Outbox& out);
  [[nodiscard]] bool take_datagram(Bytes bytes, Outbox& out) const;

 private:
  std::uint32_t channels_;
  std::vector<ByteQueue> partial_;  ///< By channel.
};

}  // namespace squall::sim::quic
