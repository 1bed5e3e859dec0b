#include "squall/sim/engine/judge/liveness.hpp"

#include <fmt/format.h>

namespace squall::sim {
namespace {

double in_seconds(Duration duration) { return std::chrono::duration<double>(duration).count(); }

}  // namespace

void Liveness::withheld(Time from, Time until) {
  first_trouble_ = std::min(first_trouble_, from);
  trouble_until_ = std::max(trouble_until_, until);
  first_through_ = never;
  start_afresh();
}

void Liveness::client_moved(Time now, bool must_follow) {
  must_follow_ = must_follow;
  moved_at_ = now;
  knows_address_ = false;
}

std::string Liveness::why_not(Notice::Kind ending, Time now, const Promises& promises,
                              Time oldest_missing) const {
  if (ending == Notice::Kind::closed) return "closed a connection that nobody asked it to close";
  if (ending == Notice::Kind::rejected)
    return has_delivered_ ? "rejected a connection that had already carried messages" : "";
  if (is_stranded_) return "";
  if (promises.timeout == never) return "timed out, though it promises no timeout";
  if (explains_timeout(now, promises, oldest_missing)) return "";
  const std::string link = first_trouble_ == never
                               ? "had withheld nothing"
                               : fmt::format("last withheld anything {:.3f} s before",
                                             in_seconds(std::max(now - trouble_until_, 0ns)));
  return fmt::format(
      "timed out, which it promises only after {:g} s; but a datagram had arrived {:.3f} s before, "
      "and the link {}",
      in_seconds(promises.timeout), in_seconds(now - std::max(heard_[up], heard_[down])), link);
}

/// Whether the link was seen to work, after its last trouble, all through most of a timeout; or for
/// far longer. A transport that waits out a long back-off shows nothing of the link meanwhile.
bool Liveness::has_worked_since(Time now, Duration timeout) const {
  constexpr Duration longest_back_off = 30s;
  if (first_through_ == never) return false;
  const Time last = std::max(heard_[up], heard_[down]);
  return (now - first_through_ >= timeout / 4 * 3 &&
          std::max(longest_pause_, now - last) < timeout / 2) ||
         last - first_through_ - longest_back_off >= timeout;
}

bool Liveness::explains_timeout(Time now, const Promises& promises, Time oldest_missing) const {
  const auto has_lasted = [&](Time since) {
    return since != never && now - since >= promises.timeout / 2;
  };
  const bool is_idle = oldest_missing == never && has_lasted(std::max(heard_[up], heard_[down]));
  // With no heartbeats, nothing fills a silence of the application's own.
  if (is_idle && !promises.keepalive) return true;
  if (promises.move_may_fail && moved_at_ != long_ago && now - moved_at_ <= promises.patience)
    return true;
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
