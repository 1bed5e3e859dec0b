#pragma once

#include <utility>

#include "squall/core/mercury/bundle.hpp"
#include "squall/core/mercury/channel_options.hpp"
#include "squall/core/mercury/reassembly.hpp"

namespace squall::mercury {

/// What became of a packet. The first five are the outcomes of a reliable one.
enum class Outcome : std::uint8_t {
  corrupt,
  next,
  duplicate,
  buffered,
  out_of_window,
  stale,       ///< From before a reset or an offload.
  unreliable,  ///< Delivered at once.
  superseded,  ///< Unreliable, and not after the last such packet.
  no_channel,
};
inline constexpr std::size_t outcome_count = 9;

/// Puts reliable packets in order, and keeps the ACKs owed for them.
class ReceiveWindow {
 public:
  ReceiveWindow(Seq first, std::uint32_t max_window)
      : expected_(first), max_window_(max_window), reach_(max_window) {}
  explicit ReceiveWindow(const ChannelOptions& options);

  /// Takes a reliable packet. An embedded one is not acknowledged: its carrier is.
  Outcome accept(const Packet& packet, bool embedded, const Recipient& recipient);

  /// Makes the next packet out worth sending, though all its ACKs have been sent before.
  void owe_cumulative_ack() { ++covered_acks_; }

  [[nodiscard]] Seq expected() const { return expected_; }
  [[nodiscard]] std::size_t acks_owed() const { return covered_acks_ + single_acks_.size(); }
  /// Gives the packet the cumulative ACK and the single ones that fit in `room`. Its `acks` then
  /// views `storage`.
  void add_acks(Packet& packet, std::size_t room, Buffer& storage);
  [[nodiscard]] std::uint64_t malformed_bundles() const { return malformed_bundles_; }
  /// Those since the last call.
  Mishaps take_mishaps() { return std::exchange(mishaps_, {}); }
  void transfer(StateCodec& codec);

 private:
  struct Held {
    Cargo cargo;
    bool present = false;
    bool ack_owed = false;
  };
  Outcome place(const Packet& packet, const Recipient& recipient);
  void deliver(const Packet& packet, const Recipient& recipient);
  bool is_thrown_away(const Packet& packet);
  void owe_ack(Seq number);

  Seq expected_;
  std::uint32_t max_window_;
  std::uint32_t
      reach_;  ///< How far ahead it has room. The original doubles that, once for a packet.
  Quirks quirks_;
  bool was_blocked_ = false;
  Ring<Held> held_;  ///< Indexed from `expected_`.
  Ring<Seq> single_acks_;
  std::uint32_t covered_acks_ = 0;  ///< Owed, and covered by the cumulative ACK.
  Reassembly reassembly_;
  std::uint64_t malformed_bundles_ = 0;
  Mishaps mishaps_;
};

}  // namespace squall::mercury
