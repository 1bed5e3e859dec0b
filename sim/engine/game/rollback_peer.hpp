#pragma once

#include <array>
#include <functional>

#include "squall/core/ring.hpp"
#include "squall/reports/result/game_tally.hpp"
#include "squall/sim/scenario/game.hpp"

namespace squall::sim {

/// What one peer tells the other.
struct PeerMessage {
  enum class Kind : std::uint8_t { inputs, report, answer, keep_alive };
  Kind kind = Kind::keep_alive;
  /// The newest frame of the inputs; a report's advantage; or when an answer's report left.
  std::int32_t value = 0;
  std::int32_t acknowledged = -1;  ///< With inputs: the newest of the other's that it has.
  std::int32_t sent_ms = 0;
  std::uint32_t size = 0;
};

/// One side of a match of two, by GGPO's rules. Every prediction is taken to be wrong.
class RollbackPeer {
 public:
  using Send = std::function<void(const PeerMessage&)>;

  explicit RollbackPeer(const RollbackRules& rules) : rules_(&rules) {}

  /// It is read on the next tick.
  void receive(const PeerMessage& message) { unread_.push_back(message); }
  /// Gives the frames that it rolled back.
  std::uint32_t tick(Time now, reports::RollbackTally& counts, const Send& send);
  /// In time of play, how far it has played, and how far it has the other's inputs.
  [[nodiscard]] Time played() const { return time_of(frame_); }
  [[nodiscard]] Time confirmed() const { return time_of(newest_received_ + 1); }

 private:
  static constexpr std::int32_t long_ago = -10'000;
  static constexpr std::size_t samples = 40;

  [[nodiscard]] Time time_of(std::int32_t frame) const {
    return Time(static_cast<std::int64_t>(1e9 * frame / rules_->rate));
  }
  void read(const PeerMessage& message, const Send& send);
  void run_timers(const Send& send);
  void post(PeerMessage message, const Send& send);
  void post_inputs(const Send& send);
  void measure_advantage();
  void check_time_sync();

  const RollbackRules* rules_;
  Ring<PeerMessage> unread_;
  std::int32_t now_ms_ = 0;
  std::int32_t frame_ = 0;
  std::int32_t newest_received_ = -1;
  std::int32_t newest_sent_ = -1;
  std::int32_t newest_acknowledged_ = -1;
  std::int32_t advantage_ = -1;
  std::int32_t reported_advantage_ = 0;
  std::int32_t round_trip_ms_ = 0;
  std::int32_t inputs_timer_ms_ = long_ago;
  std::int32_t last_report_ms_ = long_ago;
  std::int32_t last_sent_ms_ = long_ago;
  std::int32_t skips_owed_ = 0;
  std::int32_t next_sync_frame_ = 0;
  std::array<std::int32_t, samples> own_samples_{};
  std::array<std::int32_t, samples> reported_samples_{};
};

}  // namespace squall::sim
