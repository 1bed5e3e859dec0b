#pragma once

#include "squall/reports/result/tally.hpp"
#include "squall/sim/engine/game/offer.hpp"
#include "squall/sim/engine/judge/freeze_meter.hpp"
#include "squall/sim/network/datagram.hpp"
#include "squall/sim/scenario/per_client.hpp"
#include "squall/sim/scenario/run_spec.hpp"
#include "squall/sim/transports/wire_monitor.hpp"

namespace squall::sim {

/// Counts one run into a `Tally`. Once it has stopped, at the end of the drain, all that is left to
/// count is whether a message is late or lost.
class Meter {
 public:
  explicit Meter(const RunSpec& spec);

  /// When `advance` next has work to do.
  [[nodiscard]] Time next_boundary() const { return slice_end_; }
  void advance(Time now);
  void stop();

  // Messages and replies. Each message ends as exactly one of the last five.
  void created(std::uint32_t client, const Entry& entry);
  void count_fault(std::uint32_t client, std::size_t flow,
                   std::uint64_t reports::Messages::* fault);
  /// A promised message, or one that waits for its session, begins or ceases to be owed.
  void change_backlog(std::uint32_t client, int by);
  void delivered(Time now, std::uint32_t client, const Entry& entry, bool was_abandoned);
  void refused(std::uint32_t client, const Entry& entry, bool is_open);
  void abandoned(std::uint32_t client, const Entry& entry);
  void late(std::uint32_t client, const Entry& entry);
  /// `was_asked_for` if the scenario ended its connection.
  void lost(std::uint32_t client, const Entry& entry, bool was_asked_for);

  // Datagrams. Only those sent in [0, duration) count.
  [[nodiscard]] bool counts(Time sent) const { return sent >= 0ns && sent < scenario_.duration; }
  void carried(const Datagram& datagram, const Sighting& sighting);
  void dropped_on_landing(Time sent, Drop why);
  /// So many of the resends that `carried` took for spurious were not.
  void resends_were_needed(std::uint64_t count) { tally_.wire.spurious_retransmits -= count; }
  /// The goodput of the flows that competed with a client.
  void competed(std::uint32_t client, std::uint64_t bytes) {
    links_[accounts_[client].group].competing_bytes += bytes;
  }
  /// Adds a datagram or a delivery to the digest.
  void hash(Time now, std::uint32_t client, Direction direction, bool is_delivery, Bytes bytes);

  /// Before any of its messages: its flows end early.
  void leaves_at(std::uint32_t client, Time time) {
    for (std::size_t flow = 0; flow < flow_count_; ++flow)
      viewer(client, flow) = FreezeMeter(scenario_.flows[flow], std::min(time, scenario_.duration));
  }
  void session_opened(std::uint32_t client);
  void session_ended(std::uint32_t client, Notice::Kind ending, bool was_asked_for);
  void add_to_counter(const char* name);

  [[nodiscard]] std::uint64_t backlog() const { return backlog_; }
  [[nodiscard]] std::uint64_t backlog(std::uint32_t client) const {
    return accounts_[client].backlog;
  }
  [[gnu::always_inline]] void prefetch_datagrams(std::uint32_t client) const {
    prefetch_lines<1>(&accounts_[client]);
  }
  [[gnu::always_inline]] void prefetch_messages(std::uint32_t client, std::size_t flow) const {
    prefetch_object(accounts_[client]);
    prefetch_object(freeze_meters_[(client - first_client_) * flow_count_ + flow]);
  }
  reports::Tally& tally() { return tally_; }
  /// The counts alone, which can be added to those of the run's other clients.
  reports::Tally collect();
  /// Makes one run's tally of the counts of all its clients.
  static reports::Tally conclude(reports::Tally counts, const Scenario& scenario,
                                 std::uint64_t seed);

 private:
  /// What a datagram needs fills the first cache line, and what a message needs the second.
  struct alignas(cache_line) Account {
    [[nodiscard]] reports::Player player(std::uint64_t seed) const;

    std::uint32_t client = 0;
    std::uint32_t group = 0;
    std::uint64_t digest = 0;
    std::uint64_t retransmits = 0;
    BothWays<Time> losing_since{never, never};
    BothWays<Time> last_arrival{};
    std::uint64_t timeouts = 0;

    std::uint64_t backlog = 0;
    std::uint64_t peak_backlog = 0;
    std::uint64_t sent = 0;
    std::uint64_t delivered = 0;
    std::uint64_t in_time = 0;
    std::uint64_t latency_us = 0;
    std::uint64_t max_latency_us = 0;
    bool rejected = false;
  };
  [[nodiscard]] std::size_t place(std::uint32_t client, std::size_t flow) const {
    return accounts_[client].group * flow_count_ + flow;
  }
  reports::Sessions& sessions(std::uint32_t client) {
    return tally_.groups[accounts_[client].group].sessions;
  }
  FreezeMeter& viewer(std::uint32_t client, std::size_t flow) {
    return freeze_meters_[(client - first_client_) * flow_count_ + flow];
  }
  [[nodiscard]] std::size_t slice_of(Time created) const {
    return created >= slice_begin_ ? slice_ : static_cast<std::size_t>(created / slice_length_);
  }
  reports::GroupSlice& group_slice(std::size_t group, std::size_t slice) {
    return group_slices_[group * reports::Slice::count + slice];
  }
  void count_crossing(const Datagram& datagram, std::size_t packet);
  [[nodiscard]] bool had_to_arrive(const Entry& entry) const;

  const Scenario& scenario_;
  std::uint64_t seed_;
  std::size_t headers_;
  std::size_t flow_count_;
  std::uint32_t first_client_;
  std::vector<std::uint64_t> deadlines_;
  std::vector<std::uint64_t> flow_deadlines_;
  bool is_running_ = true;
  std::uint64_t backlog_ = 0;
  PerClient<Account> accounts_;
  std::vector<reports::Traffic> traffic_;          ///< By group, then by flow.
  std::vector<reports::Remainder> remainders_;     ///< Likewise.
  std::vector<reports::Feel> feel_;                ///< Likewise.
  std::vector<reports::GroupSlice> group_slices_;  ///< By group, then by time.
  std::vector<FreezeMeter> freeze_meters_;         ///< By client, then by flow.
  std::vector<reports::Link> links_;               ///< By group.
  Duration slice_length_;
  Time slice_begin_{};
  Time slice_end_;
  std::size_t slice_ = 0;
  reports::Tally tally_;
};

}  // namespace squall::sim
