#include "squall/sim/network/link.hpp"

#include <algorithm>

namespace squall::sim {

Link::Link(const Path& path, const Random& random, std::span<Stage* const> shared)
    : chain_(shared.begin(), shared.end()),
      weather_(path, random),
      loss_(weather_, random),
      delay_(weather_, random),
      // With no delay at all, two ends that answer each other at once would stop the clock.
      least_delay_(std::max<Duration>(path.usual.delay.min, 1us)) {
  constexpr std::size_t most_of_its_own = 8;
  const Conditions& usual = path.usual;
  const bool changes = !weather_.is_steady();
  chain_.reserve(shared.size() + most_of_its_own);
  chain_.push_back(&entrance_);
  if (changes || usual.capacity.limited()) add_rare<QueueStage>(weather_);
  if (changes || usual.loss.to_bad + usual.loss.when_good > 0) chain_.push_back(&loss_);
  if (changes || usual.fragment_oversize) add_rare<Defragmenter>();
  chain_.push_back(&delay_);
  if (changes || usual.duplicate + usual.corrupt + usual.reorder.share > 0)
    add_rare<MishapStage>(weather_, delay_, random);
  if (!path.script.empty()) add_rare<ScriptStage>(path.script);
  chain_.push_back(nullptr);
}

Line::Line(const BothWays<Path>& paths, std::uint64_t seed, std::uint32_t client,
           const BothWays<std::vector<Stage*>>& shared)
    : client_(client),
      links_{Link(paths[up], Random(seed).named("up").numbered(client), shared[up]),
             Link(paths[down], Random(seed).named("down").numbered(client), shared[down])} {}

void Line::move() {
  ++moves_;
  links_[down].lead_only_to(address());
}

}  // namespace squall::sim
