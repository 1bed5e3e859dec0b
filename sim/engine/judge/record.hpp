#pragma once

#include "squall/sim/base/scheduler/scheduler.hpp"
#include "squall/sim/engine/game/session_state.hpp"
#include "squall/sim/engine/judge/liveness.hpp"
#include "squall/sim/engine/judge/long_stalls.hpp"
#include "squall/sim/engine/judge/meter.hpp"
#include "squall/sim/engine/judge/settling.hpp"
#include "squall/sim/transports/happening.hpp"

namespace squall::sim {

/// What all the judges know of one client's connection.
struct alignas(cache_line) Standing {
  SessionState session;
  bool asked_to_end = false;  ///< The scenario closes or rejects this session.
  bool damaged = false;       ///< A damaged datagram went unchecked, so anything may follow.
  std::uint32_t stalls_noted = 0;
  Liveness liveness;
};

/// What the judges of one run share, and where they write.
class Record {
 public:
  Record(const RunSpec& of, const Scheduler& clock, Observer observer, bool sees_the_link);

  [[nodiscard]] Time now() const { return clock_.now(); }
  [[nodiscard]] bool is_watched() const { return static_cast<bool>(observer_); }
  /// Only if it is watched.
  void tell(const Happening& happening) const { observer_(happening); }
  void tell(Happening::Kind kind, std::uint32_t client, Direction direction,
            std::string_view text) const;

  /// A client's `Liveness`, once it has been told of the stalls so far. No datagram need show one.
  Liveness& liveness_after_stalls(std::uint32_t client) {
    Standing& standing = standings[client];
    for (const auto& [from, until] : stalls_.of(client).subspan(standing.stalls_noted)) {
      if (from > now()) break;
      standing.liveness.withheld(from, until);
      ++standing.stalls_noted;
    }
    return standing.liveness;
  }

  /// Only a property's first violation is kept, so asking first saves wording the others.
  [[nodiscard]] bool is_broken(const char* property) {
    return meter.tally().failed_runs.contains(property);
  }
  void violate(const char* property, std::uint32_t client, const std::string& detail);
  /// Whom to blame for what belongs to no client. If none was damaged, the first.
  [[nodiscard]] std::uint32_t first_damaged() const;

  RunSpec spec;
  BothWays<Promises> promises;
  Duration telling_delay = Liveness::telling_delay(promises);
  bool link_is_seen;  ///< False if it is a real network, which never turns perfect either.
  Meter meter;
  PerClient<Standing> standings;
  std::optional<Settling> settling;  ///< From the end of the drain on.

 private:
  const Scheduler& clock_;
  Observer observer_;
  LongStalls stalls_{spec.scenario, telling_delay};
};

/// "from client 3", or "to client 3".
std::string name_way(std::uint32_t client, Direction direction);

}  // namespace squall::sim
