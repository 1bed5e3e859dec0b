#pragma once

#include <array>

#include "squall/core/erasure_code.hpp"
#include "squall/core/redundancy/fec_frame.hpp"
#include "squall/core/redundancy/route_table.hpp"

namespace squall::redundancy {

/// Gathers each route's latest groups, and rebuilds a group's lost datagrams as soon as it can.
class FecReceiver {
 public:
  static constexpr std::size_t remembered_groups = 32;

  /// `code` must outlive it.
  FecReceiver(ErasureCode& code, std::size_t memory) : code_(code), senders_(memory) {}

  /// The datagrams that this frame brings or completes, each once. Valid until the next call.
  std::span<const Bytes> take(const Route& route, const FecFrame& frame);

  [[nodiscard]] std::uint64_t recovered() const { return recovered_; }
  /// Those that it rebuilt and dropped, as they were not what was sent.
  [[nodiscard]] std::uint64_t false_rebuilds() const { return false_rebuilds_; }
  [[nodiscard]] std::size_t memory_held() const { return senders_.held(); }

 private:
  using Shards = std::vector<Buffer>;  ///< Data and then parity. A missing one is empty.
  struct Group {
    std::uint16_t number = 0;
    std::size_t data_sent = 0;
    std::size_t arrived = 0;                  ///< Shards, a repeated one perhaps twice.
    std::size_t bytes = 0;                    ///< That it holds.
    std::vector<std::uint32_t> fingerprints;  ///< Of the data handed on; none if it is unused.
    Shards shards;                            ///< None once it needs nothing more.
  };
  struct Sender {
    std::array<Group, remembered_groups> groups;
    std::size_t bytes = 0;  ///< That its groups hold.
  };

  [[nodiscard]] bool fits(const FecFrame& frame) const;
  static std::size_t bytes_in(const Group& group);
  void open(Group& group, std::uint16_t number);
  void take_data(Group& group, const FecFrame& frame);
  void take_parity(Group& group, const FecFrame& frame);
  void complete(Group& group);

  ErasureCode& code_;
  RouteTable<Sender> senders_;
  std::vector<Shards> unused_;  ///< From groups that are complete, for their memory.
  std::vector<Bytes> found_;
  std::uint64_t recovered_ = 0;
  std::uint64_t false_rebuilds_ = 0;
};

}  // namespace squall::redundancy
