// Nothing that the server sends can reach a client sooner than its link's least delay. So for a
// stride of that length each part of a crowd runs alone, while what its server sends waits at a
// gate. Then all that waits passes the egress, in order of time and then of the clients' round.
#include <atomic>

#include "squall/sim/base/interrupt.hpp"
#include "squall/sim/base/parallel.hpp"
#include "squall/sim/experiments/batch/parts.hpp"
#include "squall/sim/scenario/round.hpp"

namespace squall::sim {
namespace {

/// Zero if a link has a stage that must meet each packet on time.
Duration stride_of(const Scenario& scenario) {
  Duration least = never;
  for (const Group& group : scenario.groups) {
    const auto& [upward, downward] = group.link;
    if (!upward.competing.empty() || !downward.competing.empty() ||
        downward.discipline != Discipline::fifo)
      return 0ns;
    for (const Conditions& state : downward.states()) least = std::min(least, state.delay.min);
  }
  return least;
}

class Crowd {
 public:
  /// One part alone is given all the hooks.
  Crowd(const RunSpec& spec, const EgressOptions& egress, const Hooks& hooks,
        std::uint32_t part_size)
      : spec_(spec),
        hooks_(hooks),
        stride_(stride_of(spec.scenario)),
        egress_(egress, spec.scenario.duration),
        ranks_(spec.clients) {
    for (std::uint32_t rank = 0; const std::uint32_t client : round_of(spec))
      ranks_[client] = rank++;
    const std::vector<ClientRange> ranges = cut_into_parts(spec.clients.end, part_size);
    parts_.resize(ranges.size());
    for_each_part(hooks.jobs, [&](std::size_t index) {
      const Hooks own = ranges.size() == 1 ? hooks : Hooks{.every_tick = hooks.every_tick};
      parts_[index] = std::make_unique<Part>(
          RunSpec{spec.scenario, spec.protocol, spec.seed, ranges[index]}, own);
    });
  }

  /// Nothing if the tally might not be that of one part alone.
  std::optional<reports::Tally> run() {
    for (Time next = next_time(); next < spec_.drain_ends(); next = next_time()) {
      run_stride(end_of_stride_with(next));
      if (parts_.size() > 1 && held_bytes() > Simulation::max_held_bytes) return std::nullopt;
      pass_egress();
      if (hooks_.progress) hooks_.progress(share_done());
    }
    PartTallies tallies;
    for_each_part(hooks_.jobs, [&](std::size_t index) {
      Simulation& simulation = parts_[index]->simulation;
      simulation.run_stride(now_, now_);
      simulation.run_to_end();
      tallies.add(simulation);
    });
    if (parts_.size() > 1 && !tallies.are_independent()) return std::nullopt;
    note_resends();
    count_egress(egress_, tallies.sum());
    return Meter::conclude(std::move(tallies.sum()), spec_.scenario, spec_.seed);
  }

 private:
  struct Part {
    Part(const RunSpec& spec, Hooks hooks) : simulation(spec, with_gate(std::move(hooks))) {}
    Hooks with_gate(Hooks hooks) {
      hooks.gate = &gate;
      hooks.progress = nullptr;
      return hooks;
    }

    EgressGate gate;
    Simulation simulation;
  };
  struct Place {
    Time at;
    std::uint32_t rank;
    std::uint32_t turn;  ///< At its gate.
    EgressGate::Waiting* waiting;
  };

  void for_each_part(unsigned jobs, const std::function<void(std::size_t)>& work) {
    for_each_index(parts_.size(), jobs, [&](std::uint64_t index) {
      work(static_cast<std::size_t>(index));
      return true;
    });
    if (interrupted()) throw Interrupted();
  }

  /// What waits at a gate may land at once.
  [[nodiscard]] Time next_time() const {
    Time next = places_.empty() ? never : now_;
    for (const auto& part : parts_) next = std::min(next, part->simulation.next_time());
    return next;
  }

  /// The egress keeps its record by the second, and up to the duration.
  [[nodiscard]] Time end_of_stride_with(Time time) const {
    const Time second = std::chrono::floor<std::chrono::seconds>(time);
    const Time duration = spec_.scenario.duration;
    return std::min({second + round_up(time - second + 1ns, stride_), second + 1s,
                     time < duration ? duration : spec_.drain_ends()});
  }

  void run_stride(Time end) {
    constexpr std::uint64_t worth_a_thread = 2000;
    const auto jobs =
        static_cast<unsigned>(std::min<std::uint64_t>(hooks_.jobs, 1 + steps_ / worth_a_thread));
    steps_ = 0;
    for_each_part(jobs, [&](std::size_t index) {
      steps_ += parts_[index]->simulation.run_stride(now_, end);
    });
    now_ = end;
  }

  void note_resends() {
    for (const auto& part : parts_) egress_.note_resent(std::exchange(part->gate.resent, 0));
  }

  void pass_egress() {
    note_resends();
    places_.clear();
    for (const auto& part : parts_) {
      for (std::uint32_t turn = 0; EgressGate::Waiting & each : part->gate.waiting)
        places_.push_back({each.packet.at, ranks_[each.client], turn++, &each});
    }
    std::ranges::sort(places_, [](const Place& a, const Place& b) {
      if (a.at != b.at) return a.at < b.at;
      return a.rank != b.rank ? a.rank < b.rank : a.turn < b.turn;
    });
    for (const Place& place : places_)
      place.waiting->leaves = egress_.pass(place.at, place.waiting->packet.size);
  }

  [[nodiscard]] std::uint64_t held_bytes() const {
    std::uint64_t bytes = 0;
    for (const auto& part : parts_) bytes += part->simulation.peak_held_bytes();
    return bytes;
  }

  [[nodiscard]] double share_done() const {
    return std::clamp(std::chrono::duration<double>(now_) / spec_.scenario.duration, 0.0, 1.0);
  }

  const RunSpec& spec_;
  const Hooks& hooks_;
  Duration stride_;
  Egress egress_;
  PerClient<std::uint32_t> ranks_;
  std::vector<std::unique_ptr<Part>> parts_;
  std::vector<Place> places_;  ///< Of all that waits.
  Time now_ = spec_.scenario.earliest_start();
  std::atomic<std::uint64_t> steps_ = 0;  ///< Of the last stride.
};

bool shares_only_egress(const RunSpec& spec) {
  EgressGate gate;
  return !Simulation({spec.scenario, spec.protocol, spec.seed, ClientRange{0, 1}}, {.gate = &gate})
              .couples_clients();
}

}  // namespace

std::optional<reports::Tally> run_behind_egress(const RunSpec& spec, const Hooks& hooks) {
  constexpr std::uint32_t most_run_together = 500;
  constexpr Duration shortest_stride = 2ms;
  constexpr std::uint32_t part_size = 64;
  const auto& egress = spec.scenario.server.egress;
  if (!egress || spec.clients.end <= most_run_together ||
      stride_of(spec.scenario) < shortest_stride || !shares_only_egress(spec))
    return std::nullopt;
  auto tally = hooks.observer ? std::nullopt : Crowd(spec, *egress, hooks, part_size).run();
  return tally ? std::move(tally) : Crowd(spec, *egress, hooks, spec.clients.end).run();
}

}  // namespace squall::sim
