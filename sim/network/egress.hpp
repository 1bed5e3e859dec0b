#pragma once

#include "squall/sim/network/bottleneck.hpp"
#include "squall/sim/network/stage.hpp"

namespace squall::sim {

struct EgressOptions {
  std::uint64_t bits_per_second = 0;
  std::optional<std::size_t> queue{};
};

/// The bottleneck that all the server's datagrams share, and its record up to time `end`.
class Egress final : public Stage {
 public:
  Egress(const EgressOptions& options, Time end);

  void take(Packet& packet, Network& network) override;
  /// When so many bytes leave, or nothing if there is no room.
  std::optional<Time> pass(Time now, std::size_t bytes);
  /// Follows each `pass`, with how many of its bytes were retransmission.
  void note_resent(std::size_t bytes) { current_.resent += bytes; }

  /// Closes the record. Returns the share of the time that the egress was busy.
  double finish();
  /// The seconds that lie in five in a row that were 95% busy with half the offer resent.
  [[nodiscard]] std::uint64_t storm_seconds() const { return storm_seconds_; }

 private:
  static constexpr std::size_t storm_length = 5;
  struct Second {
    Duration busy{};
    std::uint64_t offered = 0;
    std::uint64_t resent = 0;
  };
  void close_seconds(Time now);

  Capacity capacity_;
  std::size_t queue_;
  Time end_;
  Bottleneck bottleneck_;
  Duration accepted_work_{};
  Duration done_work_{};
  Time second_ends_{};
  Second current_;
  Ring<Second> recent_;
  Time storm_until_{};
  std::uint64_t storm_seconds_ = 0;
};

}  // namespace squall::sim
