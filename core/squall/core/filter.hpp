#pragma once

#include <memory>
#include <optional>

#include "squall/core/filter_layer.hpp"

namespace squall {

/// Transforms whole datagrams on the way out and in, one for one. `FilterLayer` can do more.
class Filter {
 public:
  Filter() = default;
  Filter(const Filter&) = delete;
  Filter& operator=(const Filter&) = delete;
  virtual ~Filter() = default;

  /// The most that `wrap` adds.
  [[nodiscard]] virtual std::size_t overhead() const = 0;
  [[nodiscard]] virtual bool detects_damage() const { return false; }
  /// Writes the transformed datagram to `out`, without posting it.
  virtual void wrap(Bytes datagram, Outbox& out) = 0;
  /// The original, valid until the next call, or nothing if the datagram is to be discarded.
  virtual std::optional<Bytes> unwrap(Bytes datagram) = 0;

  /// Moves everything from `plain` to `out`, wrapping the datagrams.
  void forward(Outbox& plain, Outbox& out);
};

/// Appends a little-endian CRC-32C, and discards datagrams that fail it.
class Crc32cFilter final : public Filter {
 public:
  static constexpr std::size_t size = 4;
  [[nodiscard]] std::size_t overhead() const override { return size; }
  [[nodiscard]] bool detects_damage() const override { return true; }
  void wrap(Bytes datagram, Outbox& out) override;
  std::optional<Bytes> unwrap(Bytes datagram) override;
};

/// Any transport behind a filter. The inner MTU must leave room for the filter's overhead.
class FilteredTransport final : public FilterLayer {
 public:
  FilteredTransport(std::unique_ptr<Transport> inner, std::unique_ptr<Filter> filter)
      : FilterLayer(std::move(inner)), filter_(std::move(filter)) {}

  [[nodiscard]] Promises promises() const override;
  [[nodiscard]] Counters counters() const override;

 private:
  void on_outgoing(Time now, const Route& route, Bytes datagram, Resend resend,
                   Outbox& out) override;
  void on_incoming(Time now, const Route& route, Bytes datagram, Outbox& out) override;

  std::unique_ptr<Filter> filter_;
  std::uint64_t discarded_ = 0;
};

}  // namespace squall
