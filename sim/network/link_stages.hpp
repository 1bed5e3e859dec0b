#pragma once

#include "squall/sim/network/bottleneck.hpp"
#include "squall/sim/network/stage.hpp"
#include "squall/sim/network/varying_delay.hpp"
#include "squall/sim/network/weather.hpp"

// The stages of one client's own link, in the order that a datagram meets them.
namespace squall::sim {

/// The streams of one direction of a link.
struct LinkRandom {
  Random datagrams;  ///< For what is drawn for each datagram.
  Random one_way;    ///< For what follows time.
  Random both_ways;  ///< Likewise, and the same in the other direction.
  // These two are for what a run may or may not meet.
  Stratified rare_one_way;
  Stratified rare_both_ways;
  Duration trace_start{};
};

/// Holds each packet until the clock has caught up with it, for later stages that need the two to
/// agree.
class WaitStage final : public Stage {
 public:
  void take(Packet& packet, Network& network) override;
  void wake(Network& network) override;
  [[nodiscard]] bool is_busy() const override { return !waiting_.empty(); }

 private:
  Ring<Packet> waiting_;
};

/// Brings the weather up to date, and applies the MTU. It also knows where the far end lives.
class Entrance final : public Stage {
 public:
  explicit Entrance(Weather& weather) : weather_(weather) {}
  void take(Packet& packet, Network& network) override;

  void lead_only_to(Address address) { address_ = address; }
  [[nodiscard]] bool leads_to(Address address) const { return !address_ || *address_ == address; }

 private:
  void fragment(const Packet& packet, Network& network) const;

  Weather& weather_;
  std::optional<Address> address_;
};

class QueueStage final : public Stage {
 public:
  QueueStage(const Weather& weather, Duration trace_start)
      : weather_(weather), bottleneck_(trace_start) {}
  void take(Packet& packet, Network& network) override;

 private:
  const Weather& weather_;
  Bottleneck bottleneck_;
};

class LossStage final : public Stage {
 public:
  LossStage(const Weather& weather, const Random& random)
      : weather_(weather), random_(random.named("loss")) {}
  void take(Packet& packet, Network& network) override;

 private:
  bool should_drop();

  const Weather& weather_;
  Random random_;
  std::optional<bool> in_bad_state_;  ///< Nothing before the chain's first step.
};

/// Lets a datagram on with its last fragment, if none was dropped.
class Defragmenter final : public Stage {
 public:
  void take(Packet& packet, Network& network) override;
};

class DelayStage final : public Stage {
 public:
  DelayStage(const Weather& weather, const LinkRandom& luck)
      : weather_(weather),
        random_(luck.datagrams.named("delay")),
        one_way_(luck.one_way),
        both_ways_(luck.both_ways) {}
  void take(Packet& packet, Network& network) override;
  /// When a copy that enters at `at` arrives.
  Time arrival(Time at, Random& random) { return in_order(unhindered(at, random)); }

 private:
  Time unhindered(Time at, Random& random);
  Time in_order(Time arrives);
  Time varied(Time at);
  VaryingDelay& varying();

  const Weather& weather_;
  Random random_;
  Time last_arrival_ = Time::min();
  Random one_way_;
  Random both_ways_;
  std::vector<VaryingDelay> varying_;  ///< One for each such delay that the weather has brought.
};

/// Damage, reordering and duplicates.
class MishapStage final : public Stage {
 public:
  MishapStage(const Weather& weather, DelayStage& delay, const Random& random);
  void take(Packet& packet, Network& network) override;

 private:
  const Weather& weather_;
  DelayStage& delay_;
  Random duplicate_;
  Random corrupt_;
  Random reorder_;
  Random copy_;
};

class ScriptStage final : public Stage {
 public:
  explicit ScriptStage(std::span<const ScriptedFault> script) : upcoming_(script) {}
  void take(Packet& packet, Network& network) override;

 private:
  std::span<const ScriptedFault> upcoming_;
  std::vector<const ScriptedFault*> active_;
};

}  // namespace squall::sim
