#include "squall/sim/monitor/liveness.hpp"

#include <fmt/format.h>

namespace squall::sim {
namespace {

double in_seconds(Duration duration) { return std::chrono::duration<double>(duration).count(); }

}  // namespace

void Liveness::withheld(Time from, Time until) {
  first_trouble_ = std::min(first_trouble_, from);
  trouble_until_ = std::max(trouble_until_, until);
  through_ = 0;
  start_afresh();
}

void Liveness::client_moved(Time now) {
  moved_at_ = now;
  knows_address_ = false;
}

std::string Liveness::why_not(Notice::Kind ending, Time now, const Promises& promises,
                              Time oldest_missing) const {
  if (ending == Notice::Kind::closed) return "closed a connection that nobody asked it to close";
  if (ending == Notice::Kind::rejected)
    return has_delivered_ ? "rejected a connection that had already carried messages" : "";
  if (promises.timeout == never) return "timed out, though it promises no timeout";
  if (explains_timeout(now, promises, oldest_missing)) return "";
  const std::string evidence =
      first_trouble_ == never
          ? "the link had withheld nothing"
          : fmt::format(
                "the link withheld nothing for that long: first at {:.3f} s, and last at {:.3f} s",
                in_seconds(first_trouble_), in_seconds(trouble_until_));
  return fmt::format("timed out, which it promises only after {:g} s, but {}",
                     in_seconds(promises.timeout), evidence);
}

/// Whether the link was seen to work, after its last trouble, for most of a timeout. A transport
/// that waits out a long back-off shows nothing of the link meanwhile.
bool Liveness::has_worked_since(Time now, Duration timeout) const {
  constexpr std::uint64_t enough_to_recover = 3;
  return through_ >= enough_to_recover && now - first_through_ >= timeout / 4 * 3 &&
         std::max(heard_[up], heard_[down]) - first_through_ >= timeout / 2;
}

bool Liveness::explains_timeout(Time now, const Promises& promises, Time oldest_missing) const {
  const auto has_lasted = [&](Time since) {
    return since != never && now - since >= promises.timeout / 2;
  };
  const bool is_idle = oldest_missing == never && has_lasted(std::max(heard_[up], heard_[down]));
  // With no heartbeats, nothing fills a silence of the application's own.
  if (is_idle && !promises.keepalive) return true;
  if (first_trouble_ == never) return false;
  // Its last wait may be long, and on a perfect link.
  if (promises.packet_timeout)
    return has_lasted(first_trouble_) && now - trouble_until_ <= promises.patience;

  if (has_worked_since(now, promises.timeout)) return false;
  const bool is_silent = has_lasted(std::min(heard_[up], heard_[down]));
  // A heartbeat may be tried only late in a silence.
  if (is_silent && promises.keepalive) return true;
  const bool has_just_moved = (now - moved_at_) / 2 <= promises.timeout;
  return has_lasted(first_trouble_) && (is_silent || has_lasted(oldest_missing) || has_just_moved);
}

}  // namespace squall::sim
