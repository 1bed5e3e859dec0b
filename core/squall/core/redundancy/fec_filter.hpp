#pragma once

#include "squall/core/filter_layer.hpp"
#include "squall/core/redundancy/fec_receiver.hpp"
#include "squall/core/ring.hpp"

namespace squall::redundancy {

/// Both ends must have the same `data` and `parity`.
struct FecOptions {
  std::size_t data = 4;             ///< Datagrams in a full group; at most `FecFilter::max_shards`.
  std::size_t parity = 2;           ///< Sent after each group, full or short; at most the same.
  Duration wait = 30ms;             ///< The longest that a group stays open.
  std::size_t memory = 64U << 20U;  ///< Bytes for each of: senders and receivers.
};

/// Sends each datagram at once, and Reed-Solomon parity after each group of them. A group survives
/// the loss of any `parity` of its datagrams.
class FecFilter final : public FilterLayer {
 public:
  /// That of parity, over the group's longest datagram.
  static constexpr std::size_t overhead = FecFrame::parity_header + FecFrame::shard_header;
  static constexpr std::size_t max_shards = FecFrame::max_shards;

  /// The inner MTU must leave room for `overhead`, and be less than 64 KiB.
  FecFilter(std::unique_ptr<Transport> inner, const FecOptions& options);

  /// What is within, unless it is parity.
  static std::optional<Bytes> original(Bytes datagram);

  [[nodiscard]] Promises promises() const override;
  [[nodiscard]] Counters counters() const override;
  [[nodiscard]] std::size_t memory_held() const { return groups_.held() + receiver_.memory_held(); }

 private:
  struct OpenGroup {
    std::uint16_t number = 0;
    std::size_t data_sent = 0;
    Time closes = never;
    std::vector<Buffer> parity;
  };
  struct Closing {
    Time due;
    Route route;
  };

  void on_outgoing(Time now, const Route& route, Bytes datagram, Resend resend,
                   Outbox& out) override;
  void on_incoming(Time now, const Route& route, Bytes datagram, Outbox& out) override;
  void on_timer(Time now, Outbox& out) override;
  [[nodiscard]] Time next_timer() const override {
    return closings_.empty() ? never : closings_.front().due;
  }
  void close(OpenGroup& group, const Route& route, Outbox& out);
  void close_overdue(Time before, Outbox& out);

  Duration wait_;
  ErasureCode code_;
  RouteTable<OpenGroup> groups_;
  Ring<Closing> closings_;  ///< The first is that of a group still open; later ones may not be.
  FecReceiver receiver_;
  Buffer shard_;
  std::uint64_t groups_closed_ = 0;
  std::uint64_t short_groups_ = 0;
};

}  // namespace squall::redundancy
