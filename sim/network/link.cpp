#include "squall/sim/network/link.hpp"

#include <algorithm>

#include "squall/sim/network/blackouts.hpp"
#include "squall/sim/network/fq_codel.hpp"
#include "squall/sim/network/policer.hpp"

namespace squall::sim {
namespace {

/// Leaves out the nulls, and ends with one.
void finish_chain(std::vector<Stage*>& chain, std::initializer_list<Stage*> stages) {
  chain.insert(chain.end(), stages);
  std::erase(chain, nullptr);
  chain.push_back(nullptr);
}

Duration trace_length(const Path& path) {
  Duration longest{};
  for (const Conditions& state : path.states())
    longest = std::max(longest, state.capacity.trace_length());
  return longest;
}

/// Traces of about one length were recorded together, so they start at one instant.
Duration trace_start(const BothWays<Path>& paths, Direction direction, const Stratified& place) {
  if (const auto& written = paths[direction].trace_start) return *written;
  const Duration own = trace_length(paths[direction]);
  if (own == 0ns) return own;
  const Duration other = trace_length(paths[opposite(direction)]);
  const Duration length = other > own && other - own < own / 10 ? other : own;
  return std::chrono::floor<Duration>(place.uniform() * length);
}

Link make_link(const BothWays<Path>& paths, Direction direction, std::uint64_t seed,
               std::uint32_t client, std::span<Stage* const> shared) {
  const char* name = direction == up ? "up" : "down";
  const Random own = Random(seed).named(name).numbered(client);
  const Stratified both_ways = Stratified(seed).named("both ways").numbered(client);
  return {paths[direction],
          {own, own, Random(seed).named("both ways").numbered(client),
           Stratified(seed).named(name).numbered(client), both_ways,
           trace_start(paths, direction, both_ways.named("trace"))},
          shared,
          !paths[up].competing.empty() || !paths[down].competing.empty()};
}

}  // namespace

Link::Link(const Path& path, const LinkRandom& luck, std::span<Stage* const> shared,
           bool is_contested)
    : chain_(shared.begin(), shared.end()),
      weather_(path, luck.one_way, luck.rare_one_way),
      entrance_(weather_),
      loss_(weather_, luck.datagrams),
      delay_(weather_, luck),
      // With no delay at all, two ends that answer each other at once would stop the clock.
      least_delay_(std::max<Duration>(path.usual.delay.min, 1us)) {
  const Conditions& usual = path.usual;
  const bool changes = !weather_.is_steady();
  const bool follows_clock = is_contested || path.discipline != Discipline::fifo;
  const bool has_mishaps = usual.duplicate + usual.corrupt + usual.reorder.share > 0;
  const Common common = make_common(path, luck);
  finish_chain(
      chain_,
      {follows_clock && !shared.empty() ? make_rare<WaitStage>() : nullptr, &entrance_,
       common.policer, common.queue,
       changes || usual.loss.to_bad + usual.loss.when_good > 0 ? &loss_ : nullptr, common.blackouts,
       common.outages, changes || usual.fragment_oversize ? make_rare<Defragmenter>() : nullptr,
       &delay_,
       changes || has_mishaps ? make_rare<MishapStage>(weather_, delay_, luck.datagrams) : nullptr,
       path.script.empty() ? nullptr : make_rare<ScriptStage>(path.script)});
  if (follows_clock) order_ = std::make_unique<SettlingOrder>();
  if (is_contested) chain_competitors(common, luck);
}

Link::Common Link::make_common(const Path& path, const LinkRandom& luck) {
  const bool changes = !weather_.is_steady();
  Common common;
  if (path.policer) common.policer = make_rare<PolicerStage>(*path.policer);
  if (changes || path.usual.capacity.limited()) {
    common.queue = path.discipline == Discipline::fifo
                       ? make_rare<QueueStage>(weather_, luck.trace_start)
                       : make_rare<FqCodelStage>(weather_, luck.trace_start);
  }
  if (changes || path.usual.loss.blackouts.share > 0)
    common.blackouts = make_rare<BlackoutStage>(weather_, luck.one_way);
  if (!path.outages.empty())
    common.outages = make_rare<OutageStage>(path.outages, luck.rare_both_ways);
  return common;
}

/// Competitors meet the same weather, but what is drawn for them moves nothing of the game's.
void Link::chain_competitors(const Common& common, const LinkRandom& luck) {
  LinkRandom own = luck;
  own.datagrams = luck.datagrams.named("competitors");
  finish_chain(competitors_chain_,
               {make_rare<Entrance>(weather_), common.policer, common.queue,
                make_rare<LossStage>(weather_, own.datagrams), common.blackouts, common.outages,
                make_rare<Defragmenter>(), make_rare<DelayStage>(weather_, own)});
}

bool Link::is_busy() const { return std::ranges::any_of(rare_, &Stage::is_busy); }

Line::Line(const BothWays<Path>& paths, std::uint64_t seed, std::uint32_t client,
           const BothWays<std::vector<Stage*>>& shared)
    : client_(client),
      links_{make_link(paths, up, seed, client, shared[up]),
             make_link(paths, down, seed, client, shared[down])} {}

void Line::move() {
  ++moves_;
  links_[down].lead_only_to(address());
}

}  // namespace squall::sim
