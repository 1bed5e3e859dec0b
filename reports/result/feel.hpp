// What a player sees of one flow: how old its newest message is, and how often none comes.
#pragma once

#include <optional>
#include <span>

#include "squall/reports/result/statistics.hpp"

namespace squall::reports {

/// The age of the newest message rises evenly from one delivery to the next. Keeping only the two
/// ends of each rise weighs every age by time, at a constant cost for each message.
struct Feel {
  static void members(auto visit) {
    visit("rises_from", &Feel::rises_from);
    visit("rises_to", &Feel::rises_to);
    visit("squares", &Feel::squares);
    visit("viewers", &Feel::viewers);
    visit("starved", &Feel::starved);
    visit("freezes", &Feel::freezes);
    visit("frozen_us", &Feel::frozen_us);
    visit("longest_freeze_us", &Feel::longest_freeze_us);
  }
  struct Squares {
    Wide sum = 0;
  };

  void rise(std::uint64_t from_ns, std::uint64_t to_ns) {
    rises_from.record(from_ns);
    rises_to.record(to_ns);
    squares.sum += Wide{to_ns - from_ns} * (to_ns + from_ns);
  }
  void merge(const Feel& other);

  [[nodiscard]] bool is_measured() const { return rises_to.sum > rises_from.sum; }
  /// These are in milliseconds, and need it to be measured.
  [[nodiscard]] double mean_staleness() const;
  [[nodiscard]] double staleness(double share) const;

  [[nodiscard]] double freezes_per_minute(std::int64_t duration_ns) const;
  [[nodiscard]] double frozen_share(std::int64_t duration_ns) const;

  Histogram rises_from;
  Histogram rises_to;
  Squares squares;            ///< Twice the integral of the age over time.
  std::uint64_t viewers = 0;  ///< Clients that got a message in time, each once for each run.
  std::uint64_t starved = 0;  ///< Those that waited for one in vain.
  std::uint64_t freezes = 0;
  std::uint64_t frozen_us = 0;  ///< With any long wait for the first message.
  std::uint64_t longest_freeze_us = 0;
};

/// How far behind its quickest message a receiver must play a flow, in milliseconds, to have a
/// newer one for this share of the time. Each group has its own quickest. One must be measured.
double interpolation_buffer(std::span<const Feel* const> groups, double share);

}  // namespace squall::reports
