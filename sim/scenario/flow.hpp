#pragma once

#include <string>

#include "squall/core/transport.hpp"
#include "squall/reports/result/result.hpp"
#include "squall/sim/network/conditions.hpp"

namespace squall::sim {

struct Creation {
  static constexpr std::uint32_t each_client = UINT32_MAX;

  Time at = never;
  std::uint32_t size = 0;  ///< In a flow's list, 0 stands for one of its sizes.
  std::uint32_t client = each_client;
};

/// Sizes that are uniform between two bounds.
struct SizeClass {
  std::uint32_t min = 0;
  std::uint32_t max = 0;
  double weight = 1;
};

struct Flow {
  /// The last is `tick` if the flow is in step with its sender's, and else `periodic`.
  enum class Arrival : std::uint8_t { periodic, poisson, tick, after_reply, by_rate };

  [[nodiscard]] bool is_poisson() const { return arrival == Arrival::poisson; }
  /// The whole number of ticks that its period is, as nearly as people write them; or else 0.
  [[nodiscard]] std::int64_t period_in_ticks(Duration tick) const;
  [[nodiscard]] bool repeats_until_acked() const { return until_acked && history > 0; }
  [[nodiscard]] double mean_size() const;
  [[nodiscard]] Duration time_to_pace(std::uint64_t bytes) const {
    return Duration(bytes * 8'000'000'000 / pace);
  }
  /// Whether what the transport is given differs from the game's messages.
  [[nodiscard]] bool is_packed() const { return history > 0 || split > 0; }
  /// The size of the largest message that the transport is given.
  [[nodiscard]] std::uint64_t largest_packed() const {
    return split > 0 ? std::min(split, max_size) : std::uint64_t{max_size} * (history + 1);
  }

  std::string name;
  Direction direction = up;
  double rate = 0;  ///< Messages a second.
  Arrival arrival = Arrival::by_rate;
  bool broadcast = false;
  std::uint32_t min_size = 0;
  std::uint32_t max_size = 0;
  std::vector<SizeClass> size_classes{};  ///< If there are any, each size comes from one of them.
  double burst = 1;  ///< The mean. Each is rounded up or down, in an even pattern.
  Reliability reliability = Reliability::reliable;
  std::uint32_t reply = 0;
  std::uint32_t channel = 1;
  std::vector<Creation> listed;  ///< In order of time. If there are any, they are the whole flow.
  std::optional<reports::Deadline> deadline{};
  Duration freeze_after = 100ms;
  std::uint32_t history = 0;  ///< With `until_acked`, only a guess at how many that is.
  bool until_acked = false;
  std::uint32_t split = 0;  ///< The size of a piece; 0 for whole messages.
  std::uint64_t pace = 0;   ///< In bits a second; 0 to hand over all pieces at once.
  Time at{};
  Duration length = never;
  std::optional<std::size_t> group{};
  std::optional<Duration> stagger{};  ///< With one, all clients have the same times but for that.
  bool is_games = false;              ///< The scenario's `game` makes its messages.
};

/// The ticks of a flow's sender, if the flow is made on them.
struct Frames {
  Time start{};
  Duration tick{};  ///< Zero if it is not.
};

/// Yields one flow's messages for one client.
class Source {
 public:
  /// All of them come later by `lag`.
  Source(const Flow& flow, std::uint64_t seed, std::uint32_t client, Frames frames = {},
         Duration lag = {});

  [[nodiscard]] bool is_on_ticks() const { return frames_.tick > 0ns; }
  [[nodiscard]] const Creation& next() const { return next_; }
  void advance();
  /// For `after_reply`: the last one's is back.
  void resume(Time now);

 private:
  void advance_in_list();
  void start_burst();
  std::uint32_t draw_size();

  const Flow* flow_;
  Random arrivals_;
  Random sizes_;
  Frames frames_;
  double gap_ns_;
  double clock_ns_ = 0;
  double coming_gaps_ = 0;      ///< Drawn a burst early, so that nothing waits for the logarithm.
  double owed_ = 0.5;           ///< The part of a message that earlier bursts left over.
  std::uint32_t position_ = 0;  ///< In the burst, or in the list.
  std::uint32_t client_;
  Creation next_;
};

}  // namespace squall::sim
