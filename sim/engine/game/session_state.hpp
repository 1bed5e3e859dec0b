#pragma once

#include <utility>

#include "squall/core/outbox.hpp"
#include "squall/sim/network/conditions.hpp"

namespace squall::sim {

/// Whether a client has a session, as the notices of its two ends tell.
class SessionState {
 public:
  enum class Change : std::uint8_t {
    none,
    ready,     ///< This end takes messages now.
    reopened,  ///< The same, and it began a session after the client's first.
    ended,
    end_gone,  ///< This end gave up a session that had already ended.
  };

  /// `sends` is the direction of the end that gave the notice.
  Change take(Direction sends, const Notice& notice) {
    if (notice.kind == Notice::Kind::criticals_arrived) return Change::none;
    if (notice.kind != Notice::Kind::opened)
      return notice.session == id_ && !std::exchange(is_over_, true) ? Change::ended
                                                                     : Change::end_gone;
    if (sends == down || notice.session == id_) return Change::ready;
    const bool had_ended = std::exchange(is_over_, false);
    return std::exchange(id_, notice.session) == 0 && !had_ended ? Change::ready : Change::reopened;
  }
  [[nodiscard]] std::uint32_t id() const { return id_; }
  [[nodiscard]] bool is_over() const { return is_over_; }

 private:
  std::uint32_t id_ = 0;
  bool is_over_ = false;
};

}  // namespace squall::sim
