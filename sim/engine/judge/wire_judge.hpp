#pragma once

#include "squall/sim/engine/judge/record.hpp"
#include "squall/sim/engine/judge/resend_audit.hpp"

namespace squall::sim {

/// Watches the datagrams: for `mtu` and `window`, and for what the link withholds.
class WireJudge {
 public:
  explicit WireJudge(Record& record);

  void sent(const Label& label, Bytes bytes) {
    ++connections_[label.client].sent[label.direction];
    record_.meter.hash(record_.now(), label.client, label.direction, false, bytes);
  }
  /// Returns how many of its bytes, with their share of its headers, count as resent.
  std::size_t settled(const Datagram& datagram);
  /// A datagram waits for a host to read it.
  void held_up(std::uint32_t client, Time until);
  void arrived(const Arrival& arrival);
  /// It found its address dead, or its socket full.
  void turned_away(const Arrival& arrival, Drop why);

  void widen_window(std::uint32_t client, std::uint32_t window);
  void renumber(std::uint32_t client, std::uint32_t channel);
  /// Sending again what has been sent so far is from now on a sign of unrest.
  void mark();
  void check_recoveries(std::uint32_t client, Direction direction);

  [[gnu::always_inline]] void prefetch(std::uint32_t client) const {
    prefetch_object(connections_[client]);
    record_.meter.prefetch_datagrams(client);
  }

 private:
  struct Connection {
    BothWays<std::uint32_t> window;  ///< The largest that each end has been given.
    WireMonitor monitor;
    BothWays<std::uint64_t> sent{};
    BothWays<std::uint64_t> judged{};
    std::unique_ptr<Recoveries> recoveries{};  ///< If its filters recover lost datagrams.
    std::unique_ptr<ResendAudit> audit{};      ///< If a datagram may be turned away as it lands.
  };
  void allow_for_overtaking(const Datagram& datagram, Sighting& sighting);
  void follow_recoveries(const Datagram& datagram, bool gets_through);
  void audit_sending(const Datagram& datagram, const Sighting& sighting);
  void audit_landing(const Arrival& arrival, bool was_taken);
  /// Returns whether an intact copy gets through.
  bool note_withholding(const Datagram& datagram);
  void check_limits(const Datagram& datagram, const Sighting& sighting);
  void tell_of_sending(const Datagram& datagram);
  void tell_of_landing(Happening::Kind kind, const Arrival& arrival, Drop drop = Drop::no) const;

  Record& record_;
  bool audits_resends_;
  PerClient<Connection> connections_;
  std::vector<NumberedData> data_;  ///< Of the datagram in hand, if the run is watched.
};

}  // namespace squall::sim
