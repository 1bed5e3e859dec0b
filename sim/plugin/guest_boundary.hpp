#pragma once

#include <set>

#include "squall/sim/plugin/guest_keys.hpp"
#include "squall/sim/plugin/squall_plugin.h"

namespace squall::sim {

/// Stands between one end of a guest and its host. It puts times, addresses and channels in the
/// guest's terms, and checks all that comes back. What cannot be right is a `ForeignFault`.
class GuestBoundary {
 public:
  /// `channels` is as in `Protocol`.
  GuestBoundary(const Placement& placement, const GuestEnd& end, std::uint32_t channels,
                bool has_shared_server);

  /// All but the options.
  [[nodiscard]] squall_setup2 setup() const;
  [[nodiscard]] std::int64_t clock(Time now) const { return (now + clock_start_).count(); }
  [[nodiscard]] squall_message message(const Message& message) const;
  /// The guest may post to it from now on.
  std::uint64_t sender_of(const Route& route);
  /// Nothing, if this end is not to be told.
  [[nodiscard]] std::optional<std::int32_t> command(const Command& command) const;

  static squall_promises usual_promises();
  [[nodiscard]] Promises promises(const squall_promises& stated) const;
  [[nodiscard]] Time wake(std::int64_t stated) const;
  static SendResult send_result(std::int64_t stated);
  void post(std::uint64_t to, Bytes datagram, bool is_resend, Outbox& out);
  void deliver(std::int64_t client, std::int64_t channel, Bytes message, Outbox& out);
  void notify(std::int64_t client, std::int64_t notice, std::int64_t session, Outbox& out);
  void count(std::string_view name, std::uint64_t value);
  /// Precedes each call to the guest, whose output is limited.
  void begin_call() { output_bytes_ = 0; }

  [[nodiscard]] Counters counters() const;

 private:
  void charge(std::size_t bytes);

  Placement placement_;
  Duration clock_start_;
  std::uint32_t channels_;
  bool is_shared_server_;
  std::set<std::uint64_t> senders_;
  std::map<std::string, std::uint64_t, std::less<>> counters_;
  std::size_t output_bytes_ = 0;
};

}  // namespace squall::sim
