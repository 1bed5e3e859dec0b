#pragma once

#include "squall/sim/monitor/ledger.hpp"
#include "squall/sim/scenario/scenario.hpp"

namespace squall::sim {

/// How a verdict other than a sound delivery is named and counted.
struct Fault {
  const char* property;
  const char* deed;
  std::uint64_t reports::Messages::* count;
};
const Fault& fault_of(Verdict::Kind kind);

/// Counts one run's messages and datagrams into a `Tally`.
class Meter {
 public:
  Meter(const Scenario& scenario, std::uint64_t seed);

  /// When `advance` next has work to do.
  [[nodiscard]] Time next_boundary() const { return slice_end_; }
  /// `backlog` is the number of promised messages not yet delivered.
  void advance(Time now, std::uint64_t backlog);

  reports::Messages& messages(const reports::Player& player, std::size_t flow) {
    return traffic(player, flow).messages;
  }
  /// A message or a reply was not taken. An open connection had no excuse.
  void refused(const Entry& entry, const reports::Player& player, bool is_open);
  /// It was delivered after the drain.
  void late(const Entry& entry, const reports::Player& player);
  /// It never will be, which `was_asked_for` if the scenario ended its connection.
  void lost(const Entry& entry, const reports::Player& player, bool was_asked_for);
  void delivered(Time now, const Entry& entry, reports::Player& player) {
    reports::Traffic& counted = traffic(player, entry.flow);
    const auto latency = static_cast<std::uint64_t>((now - entry.created).count());
    if (entry.is_reply) {
      counted.round_trip.record(latency);
      return;
    }
    ++counted.messages.delivered;
    counted.latency.record(latency);
    for (std::size_t i = 0; i < deadlines_.size(); ++i)
      counted.within[i].count += latency <= deadlines_[i] ? 1 : 0;

    const std::uint64_t microseconds = latency / 1000;
    const bool is_recent = entry.created >= slice_begin_;
    reports::Slice& slice =
        tally_.slices[is_recent ? slice_ : static_cast<std::size_t>(entry.created / slice_length_)];
    ++slice.delivered;
    slice.latency_us += microseconds;
    ++player.delivered;
    player.in_time += latency <= deadlines_.back() ? 1 : 0;
    player.latency_us += microseconds;
    player.max_latency_us = std::max(player.max_latency_us, microseconds);
  }

  /// These two are for [0, duration) alone.
  reports::Wire& wire() { return tally_.wire; }
  void server_sent(std::size_t bytes) { tally_.slices[slice_].server_bytes += bytes; }

  reports::Tally& tally() { return tally_; }
  /// The counts alone, which can be added to those of the run's other clients.
  reports::Tally collect();
  reports::Tally finish() { return conclude(collect(), scenario_, seed_); }
  /// Makes one run's tally of the counts of all its clients.
  static reports::Tally conclude(reports::Tally counts, const Scenario& scenario,
                                 std::uint64_t seed);

 private:
  reports::Traffic& traffic(const reports::Player& player, std::size_t flow) {
    return traffic_[player.group * flow_count_ + flow];
  }
  reports::Remainder& remainder(const reports::Player& player, std::size_t flow) {
    return remainders_[player.group * flow_count_ + flow];
  }
  [[nodiscard]] bool had_to_arrive(const Entry& entry) const;

  std::uint64_t seed_;
  const Scenario& scenario_;
  std::vector<std::uint64_t> deadlines_;
  std::size_t flow_count_;
  std::vector<reports::Traffic> traffic_;       ///< By group, then by flow.
  std::vector<reports::Remainder> remainders_;  ///< Likewise.
  Duration slice_length_;
  Time slice_begin_{};
  Time slice_end_;
  std::size_t slice_ = 0;
  reports::Tally tally_;
};

}  // namespace squall::sim
