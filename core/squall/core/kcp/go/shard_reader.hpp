#pragma once

#include "squall/core/erasure_code.hpp"
#include "squall/core/kcp/go/shard.hpp"

namespace squall::kcp::go {

/// Rebuilds lost datagrams within kcp-go's limits: it holds three groups' worth of shards, for a
/// minute. Unlike kcp-go, it does not adapt to a peer whose groups have another shape.
class ShardReader {
 public:
  explicit ShardReader(const Shards& shards);

  /// The datagrams of KCP that this shard lets it rebuild, valid until the next call. As in kcp-go,
  /// a finished group is forgotten, so enough spare parity rebuilds it again.
  std::span<const Bytes> take(Time now, const Shard& shard);

  [[nodiscard]] std::size_t held() const { return held_.size(); }
  [[nodiscard]] std::uint64_t recovered() const { return recovered_; }
  /// Those rebuilt with a length or a padding that no sender writes.
  [[nodiscard]] std::uint64_t false_rebuilds() const { return false_rebuilds_; }
  /// Shards that are too large, or are not of the kind that their place calls for.
  [[nodiscard]] std::uint64_t misfits() const { return misfits_; }

 private:
  struct Held {
    std::uint32_t number;
    Time arrived;
    Buffer body;
  };

  bool hold(Time now, const Shard& shard);
  void finish_if_enough(std::uint32_t group);
  void rebuild();
  void forget(std::size_t count);

  Shards shards_;
  ErasureCode code_;
  std::vector<Held> held_;     ///< By number.
  std::vector<Buffer> spare_;  ///< Kept for their memory.
  std::vector<Buffer> group_;
  std::vector<std::size_t> missing_;
  std::vector<Bytes> rebuilt_;
  std::optional<std::uint32_t> last_finished_;
  std::uint64_t recovered_ = 0;
  std::uint64_t false_rebuilds_ = 0;
  std::uint64_t misfits_ = 0;
};

}  // namespace squall::kcp::go
