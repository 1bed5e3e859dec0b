#pragma once

#include <algorithm>
#include <array>

#include "squall/core/ring.hpp"
#include "squall/sim/transports/quic/ngtcp2.hpp"
#include "squall/sim/transports/quic/options.hpp"

namespace squall::sim::quic {

/// The bytes of one stream that are not yet acknowledged. They never move, since ngtcp2 keeps
/// pointers to those that it may have to send again.
class SendStream {
 public:
  static constexpr std::size_t chunk_size = 2048;
  /// Enough to fill any packet.
  using Pieces = std::array<ngtcp2_vec, most_mtu / chunk_size + 2>;

  void append(Bytes bytes) {
    while (!bytes.empty()) {
      const std::size_t used = end_ % chunk_size;
      if (used == 0) chunks_.extend().resize(chunk_size);
      const std::size_t count = std::min(bytes.size(), chunk_size - used);
      std::copy_n(bytes.data(), count, &chunks_.back()[used]);
      bytes = bytes.subspan(count);
      end_ += count;
    }
  }
  [[nodiscard]] bool has_unsent() const { return sent_ < end_; }
  /// Points to the first unsent bytes, and says in how many pieces they lie.
  std::size_t peek(Pieces& pieces) {
    std::size_t count = 0;
    for (std::uint64_t at = sent_; at < end_ && count < pieces.size(); at += pieces[count++].len) {
      const std::size_t within = at % chunk_size;
      pieces[count] = {&chunks_[(at - begin_) / chunk_size][within],
                       std::min<std::size_t>(chunk_size - within, end_ - at)};
    }
    return count;
  }
  void sent(std::size_t count) { sent_ += count; }
  void acknowledged_below(std::uint64_t offset) {
    for (; begin_ + chunk_size <= offset; begin_ += chunk_size) chunks_.pop_front();
  }

 private:
  Ring<Buffer> chunks_;
  std::uint64_t begin_ = 0;  ///< The offset of the first chunk.
  std::uint64_t sent_ = 0;
  std::uint64_t end_ = 0;
};

}  // namespace squall::sim::quic
