#pragma once

#include <array>
#include <cstdint>

namespace squall::mercury {

/// The original's faults, in the order of docs/bigworld.md.
enum class Trap : std::uint8_t {
  acks_out_of_window,
  last_message_decides,
  mark_clears_early,
  range_ignores_wrap,
  bundle_is_split,
  unreliable_repeats,
  checksum_is_optional,
};
inline constexpr std::size_t trap_count = 7;

/// Whether a channel behaves as BigWorld 14.4.1 does, or as the mended one.
class Quirks {
 public:
  constexpr Quirks() = default;
  static constexpr Quirks original() { return {true, (1U << trap_count) - 1}; }
  static constexpr Quirks original_with_no_trap() { return {true, 0}; }
  constexpr void add(Trap trap) { traps_ |= bit(trap); }

  [[nodiscard]] constexpr bool is_original() const { return is_original_; }
  [[nodiscard]] constexpr bool has(Trap trap) const { return (traps_ & bit(trap)) != 0; }

 private:
  constexpr Quirks(bool is_original, std::uint8_t traps)
      : is_original_(is_original), traps_(traps) {}
  static constexpr std::uint8_t bit(Trap trap) {
    return static_cast<std::uint8_t>(1U << static_cast<unsigned>(trap));
  }

  bool is_original_ = false;
  std::uint8_t traps_ = 0;
};

/// What the original's ways have led to.
struct Mishaps {
  std::array<std::uint64_t, trap_count> traps_met{};
  /// Reliable packets that were acknowledged and thrown away, as a bundle before them never ended.
  std::uint64_t blocked_packets = 0;
  std::uint64_t blocked_channels = 0;

  void meet(Trap trap) { ++traps_met[static_cast<std::size_t>(trap)]; }
  void add(const Mishaps& other) {
    for (std::size_t i = 0; i < trap_count; ++i) traps_met[i] += other.traps_met[i];
    blocked_packets += other.blocked_packets;
    blocked_channels += other.blocked_channels;
  }
};

}  // namespace squall::mercury
