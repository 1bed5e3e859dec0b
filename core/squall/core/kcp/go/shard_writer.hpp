#pragma once

#include "squall/core/erasure_code.hpp"
#include "squall/core/kcp/go/shard.hpp"
#include "squall/core/outbox.hpp"

namespace squall::kcp::go {

/// Numbers KCP's datagrams, and follows each full group with its parity. No timer closes a group.
class ShardWriter {
 public:
  /// It starts with the group that holds `first_number`; kcp-go's is 0.
  ShardWriter(const Shards& shards, std::uint32_t first_number);

  void write(const Route& route, Bytes datagram, Resend resend, Outbox& out);
  [[nodiscard]] std::uint64_t parity_sent() const { return parity_sent_; }

 private:
  void begin(Shard::Kind kind, Outbox& out);

  Shards shards_;
  std::uint32_t wrap_;  ///< Numbers start again after the last whole group that fits 32 bits.
  std::uint32_t next_;
  ErasureCode code_;
  std::vector<Buffer> parity_;
  std::uint64_t parity_sent_ = 0;
};

}  // namespace squall::kcp::go
