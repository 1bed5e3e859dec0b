// Filters that spend bandwidth to beat the round trip that a resend costs: `RepeatFilter` sends
// copies, and `FecFilter` parity. Each goes around any transport, at both ends, and hands it what
// it recovers as if it had arrived. Neither detects damage, nor delays a datagram.
#pragma once

#include <optional>

#include "squall/core/filter_layer.hpp"
#include "squall/core/redundancy/route_table.hpp"
#include "squall/core/ring.hpp"

namespace squall::redundancy {

struct RepeatOptions {
  std::size_t copies = 2;  ///< With the original; at most `RepeatFilter::max_copies`.
  Duration spacing = 5ms;
  std::size_t memory = 64U << 20U;  ///< Bytes for each of: senders, receivers and waiting copies.
};

/// Sends each datagram several times, and hands in only the first to arrive. Each starts with 16
/// little-endian bits: the datagram's number times 8, plus which copy it is.
class RepeatFilter final : public FilterLayer {
 public:
  static constexpr std::size_t overhead = 2;
  static constexpr std::size_t max_copies = 8;
  /// A copy that comes later than so many other datagrams may be handed in again.
  static constexpr std::size_t remembered = 1024;

  /// The inner MTU must leave room for `overhead`.
  RepeatFilter(std::unique_ptr<Transport> inner, const RepeatOptions& options);

  /// What is within, unless it is a later copy.
  static std::optional<Bytes> original(Bytes datagram);

  [[nodiscard]] Promises promises() const override;
  [[nodiscard]] Counters counters() const override;
  [[nodiscard]] std::size_t memory_held() const {
    return next_numbers_.held() + seen_.held() + waiting_bytes_.size();
  }

 private:
  struct Waiting {
    Time due;
    Route route;
    std::uint16_t header;
    std::size_t size;
  };

  void on_outgoing(Time now, const Route& route, Bytes datagram, Resend resend,
                   Outbox& out) override;
  void on_incoming(Time now, const Route& route, Bytes datagram, Outbox& out) override;
  void on_timer(Time now, Outbox& out) override;
  [[nodiscard]] Time next_timer() const override {
    return waiting_.empty() ? never : waiting_.front().due;
  }
  void plan_next_copy(Time now, const Route& route, std::uint16_t header, Bytes datagram);

  RepeatOptions options_;
  RouteTable<std::uint16_t> next_numbers_;
  RouteTable<std::vector<std::uint32_t>> seen_;  ///< Fingerprints, by number.
  Ring<Waiting> waiting_;
  ByteQueue waiting_bytes_;
  std::uint64_t copies_ = 0;
  std::uint64_t recovered_ = 0;
};

}  // namespace squall::redundancy
