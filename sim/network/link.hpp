// A `Link` is one direction of one client's network. It is told a datagram's size and the time,
// and answers at once with its whole `Fate`; carrying the bytes is the caller's job. So the
// simulator and the real-time proxy share it.
#pragma once

#include "squall/sim/network/bottleneck.hpp"

namespace squall::sim {

enum class Drop : std::uint8_t { no, oversize, queue, loss, script, egress, address };
const char* name_of(Drop drop);

struct Copy {
  static constexpr std::uint32_t intact = UINT32_MAX;
  void damage(MutableBytes bytes) const {
    if (flipped_bit != intact)
      bytes[flipped_bit / 8] ^= static_cast<std::uint8_t>(1U << (flipped_bit % 8));
  }

  Time arrives = never;
  std::uint32_t flipped_bit = intact;
};

struct Fate {
  [[nodiscard]] std::span<const Copy> arrivals() const {
    return std::span(copies).first(copy_count);
  }

  std::uint64_t number = 0;  ///< The datagram's place in its direction, from 1.
  Drop drop = Drop::no;
  std::uint8_t copy_count = 0;
  std::uint16_t more_fragments = 0;  ///< Each has an IP header of its own.
  std::array<Copy, 2> copies{};
};

class Link {
 public:
  /// `path` must outlive the link.
  Link(const Path& path, std::uint64_t seed, std::uint32_t client, Direction direction)
      : Link(path, Random(seed).named(direction == up ? "up" : "down").numbered(client)) {}

  /// `headers` is what IP, and UDP if any, add to `size`. `now` must never go back.
  Fate carry(Time now, std::size_t size, std::size_t headers);
  /// Gives a number to a datagram that was dropped before it got here.
  Fate skip(Drop why) { return {.number = ++count_, .drop = why}; }
  /// The fate of a datagram on this link once it has turned perfect.
  Fate carry_perfectly(Time now);

 private:
  /// What only some links need.
  struct Extras {
    Random duplicate, corrupt, reorder, copy, spells;
    Conditions conditions{};
    Bottleneck bottleneck{};
    bool in_spell = false;
    Time spell_changes = never;
    std::size_t next_fault = 0;
    std::vector<const ScriptedFault*> faults{};
  };

  Link(const Path& path, const Random& random);
  void update_conditions(Time now);
  void cross(Time& time, std::size_t packet, Fate& fate);
  Drop cross_whole(Time& time, std::size_t packet);
  bool should_drop();
  Time arrival(Time sent, Random& random);
  void add_faults(Fate& fate, Time sent, std::size_t size);
  void follow_script(Fate& fate, std::size_t size);

  const Conditions* conditions_;
  Time next_change_ = never;
  Time last_arrival_ = Time::min();
  std::uint64_t count_ = 0;
  Random loss_;
  Random delay_;
  std::unique_ptr<Extras> extras_;
  bool in_bad_state_ = false;
  const Path* path_;
};

}  // namespace squall::sim
