#pragma once

#include <algorithm>
#include <array>

#include "squall/core/mercury/receive_window.hpp"
#include "squall/core/outbox.hpp"

namespace squall::mercury {

struct Statistics {
  std::uint64_t piggybacks = 0;
  std::uint64_t whole_resends = 0;
  std::uint64_t tail_probes = 0;
  std::uint64_t unreliable_bytes_stripped = 0;
  std::uint64_t peak_overflow = 0;
  std::uint64_t overflow_warnings = 0;  ///< Times that overflow reached half its limit.
  std::uint64_t malformed_bundles = 0;
  std::array<std::uint64_t, outcome_count> outcomes{};
  Mishaps mishaps{};

  void add(const Statistics& other) {
    piggybacks += other.piggybacks;
    whole_resends += other.whole_resends;
    tail_probes += other.tail_probes;
    unreliable_bytes_stripped += other.unreliable_bytes_stripped;
    peak_overflow = std::max(peak_overflow, other.peak_overflow);
    overflow_warnings += other.overflow_warnings;
    malformed_bundles += other.malformed_bundles;
    for (std::size_t i = 0; i < outcome_count; ++i) outcomes[i] += other.outcomes[i];
    mishaps.add(other.mishaps);
  }
  std::uint64_t& operator[](Outcome outcome) { return outcomes[static_cast<std::size_t>(outcome)]; }
  std::uint64_t operator[](Outcome outcome) const {
    return outcomes[static_cast<std::size_t>(outcome)];
  }
};

/// What an interface lends a channel for one call.
struct Context {
  Time now;
  Outbox& out;
  Statistics& statistics;
};

}  // namespace squall::mercury
