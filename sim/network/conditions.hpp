#pragma once

#include <array>
#include <memory>
#include <optional>

#include "squall/sim/network/delay.hpp"

namespace squall::sim {

/// Up is from the client to the server.
enum Direction : std::uint8_t { up, down };
constexpr Direction opposite(Direction direction) { return direction == up ? down : up; }
template <class T>
using BothWays = std::array<T, 2>;

/// Hosts start within this before time 0.
inline constexpr Duration longest_head_start = 1s;

inline constexpr std::size_t ip_header_size = 20;
inline constexpr std::size_t udp_header_size = 8;

/// Loss that follows time: nothing passes for `share` of it, in stretches of a mean length.
struct Blackouts {
  double share = 0;
  Duration lasting{};
};

/// A Gilbert-Elliott chain. Independent loss is one that never leaves the good state.
struct Loss {
  double to_bad = 0;
  double to_good = 1;
  double when_bad = 1;
  double when_good = 0;
  Blackouts blackouts{};
};

/// A Mahimahi trace: the milliseconds at which 1500 bytes may leave. It loops.
using CapacityTrace = std::vector<std::uint32_t>;

/// A fixed rate, a trace, or neither.
struct Capacity {
  [[nodiscard]] bool limited() const { return bits_per_second > 0 || trace; }
  [[nodiscard]] double mean_bits_per_second() const;
  /// Zero if there is no trace.
  [[nodiscard]] Duration trace_length() const { return trace ? trace->back() * 1ms : 0ms; }
  /// 100 ms at the mean rate, and at least two packets.
  [[nodiscard]] std::size_t default_queue(std::size_t mtu) const;

  std::uint64_t bits_per_second = 0;
  std::shared_ptr<const CapacityTrace> trace{};
};

inline constexpr std::size_t unlimited_queue = SIZE_MAX;
enum class Discipline : std::uint8_t { fifo, fq_codel };

struct Reorder {
  double share = 0;
  Duration by{};
};

/// What one direction of a link does at one moment.
struct Conditions {
  [[nodiscard]] std::size_t queue_limit() const {
    return queue ? *queue : capacity.default_queue(mtu);
  }
  [[nodiscard]] bool delay_follows_time() const {
    return delay.varies_over > 0ns && (keep_order || !delay.varies_only_in_order);
  }

  std::size_t mtu = 1500;
  bool fragment_oversize = false;
  bool keep_order = true;
  Capacity capacity{};
  std::optional<std::size_t> queue{};
  Loss loss{};
  double duplicate = 0;
  double corrupt = 0;
  Delay delay = Delay::fixed(20ms);
  Reorder reorder{};
};

/// New values for some of the conditions.
struct Patch {
  void apply_to(Conditions& conditions) const;

  std::optional<std::size_t> mtu;
  std::optional<bool> fragment_oversize;
  std::optional<bool> keep_order;
  std::optional<Capacity> capacity;
  std::optional<std::size_t> queue;
  std::optional<Loss> loss;
  std::optional<double> duplicate;
  std::optional<double> corrupt;
  std::optional<Delay> delay;
  std::optional<Reorder> reorder;
};

/// A stretch of time, perhaps repeated.
struct Period {
  /// Whether it holds at `now`, and when that next changes.
  [[nodiscard]] std::pair<bool, Time> state_at(Time now) const;

  Time at{};
  Duration length = never;
  Duration every = never;
};

struct Phase {
  Period period;
  Patch patch;
};

struct Spells {
  Duration mean_gap{};
  Duration mean_length{};
  Patch patch;
  bool is_a_profiles = false;  ///< Then it gives way to the keys that are written out.
};

/// Begins once in each period of `about_every`, at a random place in it.
struct Outage {
  Duration length{};
  Duration about_every{};
  bool holds = false;  ///< Datagrams wait for its end, and are not lost.
};

/// Somebody else's traffic in a bottleneck.
struct Competitor {
  enum class Type : std::uint8_t { tcp, constant };
  Type type = Type::tcp;
  std::uint32_t count = 1;
  std::uint64_t bits_per_second = 0;
  Period period{};
};

/// A token bucket, which drops and never queues.
struct Policer {
  std::uint64_t bits_per_second = 0;
  std::uint64_t burst = 0;  ///< In bytes.
};

struct ScriptedFault {
  enum class Action : std::uint8_t { drop, duplicate, corrupt, delay };
  std::uint64_t datagram = 1;
  std::uint64_t count = 1;
  Action action = Action::drop;
  Duration by{};
  std::optional<std::uint32_t> bit{};
};

/// All that a scenario says about one direction of a link.
struct Path {
  /// The usual conditions, and then those under each phase and under a spell.
  [[nodiscard]] std::vector<Conditions> states() const;

  Conditions usual{};
  std::vector<Phase> timeline{};
  std::optional<Spells> spells{};
  std::vector<ScriptedFault> script{};  ///< In order of datagram.
  std::vector<Outage> outages{};
  std::vector<Competitor> competing{};
  Discipline discipline = Discipline::fifo;
  std::optional<Duration> trace_start{};
  std::optional<Policer> policer{};
};

}  // namespace squall::sim
