#include "squall/reports/result/game_tally.hpp"

#include <cmath>
#include <numeric>

namespace squall::reports {
namespace {

using GameFigures = std::vector<GameFigure>;

std::optional<double> quotient(double part, std::uint64_t whole) {
  return whole == 0 ? std::nullopt : std::optional(part / static_cast<double>(whole));
}

std::optional<double> share_of(std::uint64_t part, std::uint64_t whole) {
  return quotient(static_cast<double>(part), whole);
}

std::optional<double> each_minute(std::uint64_t count, std::uint64_t microseconds) {
  return quotient(static_cast<double>(count) * 60e6, microseconds);
}

GameFigures lockstep_figures(const LockstepTally& own, std::uint64_t time, const GameTally* whole) {
  GameFigures figures{{"speed", "speed", share_of(own.turns_played, own.turns_allowed)},
                      {"stalls.per_minute", "stalls/min", each_minute(own.stalls, time)},
                      {"stalls.longest_ms", "longest", ratio(own.longest_stall_us, 1000)},
                      {"late_inputs.share", "late inputs", ratio(own.late_inputs, own.inputs_due)}};
  if (whole != nullptr && whole->lockstep)
    figures.push_back(
        {"waited_for", "waited for", ratio(own.delayed_turns, whole->lockstep->delayed_turns)});
  return figures;
}

GameFigures rollback_figures(const RollbackTally& own, std::uint64_t time) {
  const auto for_one_peer = [&](std::uint64_t count) { return each_minute(count, 2 * time); };
  GameFigures figures{
      {"rollbacks.per_minute", "rollbacks/min", for_one_peer(own.rollbacks())},
      {"rollbacks.mean_depth", "mean depth", own.depth_millionths.mean() / 1e6},
      {"rollbacks.frames_per_minute", "frames redone/min", for_one_peer(own.frames())},
      {"stalled_frames.per_minute", "stalled frames/min", for_one_peer(own.stalled_frames)},
      {"speed", "speed",
       share_of(own.played_frames, own.played_frames + own.stalled_frames + own.skipped_frames)},
      {"skipped_frames.per_minute", nullptr, for_one_peer(own.skipped_frames)}};
  for (std::size_t depth = 0; depth + 1 < own.by_depth.size(); ++depth)
    figures.push_back({"rollbacks.deeper_than." + std::to_string(depth), nullptr,
                       for_one_peer(own.rollbacks(depth))});
  return figures;
}

GameFigures snapshot_figures(const SnapshotTally& own, std::uint64_t time) {
  std::uint64_t count = 0;
  std::uint64_t bytes = 0;
  for (const auto& [size, so_many] : own.by_size) {
    count += so_many;
    bytes += size * so_many;
  }
  std::optional<double> p99;
  for (std::uint64_t seen = 0; const auto& [size, so_many] : own.by_size) {
    if (100 * seen < 99 * count) p99 = static_cast<double>(size);
    seen += so_many;
  }
  const Histogram& delay = own.input_to_screen;
  const auto if_any = [&](auto compute) {
    return delay.total == 0 ? std::nullopt : std::optional(compute());
  };
  const auto quantile = [&](double share) { return if_any([&] { return delay.quantile(share); }); };
  return {{"starved.share", "starved", share_of(own.starved_us, time)},
          {"snapshot_bytes.mean", "mean bytes", share_of(bytes, count)},
          {"snapshot_bytes.p99", nullptr, p99},
          {"full.share", "full", share_of(own.full, count)},
          {"input_to_screen_ms.mean", nullptr, if_any([&] { return delay.mean(); })},
          {"input_to_screen_ms.p50", "to screen p50", quantile(0.5)},
          {"input_to_screen_ms.p90", nullptr, quantile(0.9)},
          {"input_to_screen_ms.p99", "to screen p99", quantile(0.99)},
          {"input_to_screen_ms.p999", nullptr, quantile(0.999)},
          {"input_to_screen_ms.max", nullptr, if_any([&] { return ratio(delay.max, 1'000'000); })},
          {"input_to_screen_ms.min", nullptr, if_any([&] { return ratio(delay.min, 1'000'000); })}};
}

}  // namespace

std::uint64_t RollbackTally::rollbacks(std::size_t deeper_than) const {
  std::uint64_t count = 0;
  for (std::size_t depth = deeper_than + 1; depth < by_depth.size(); ++depth)
    count += by_depth[depth];
  return count;
}

std::uint64_t RollbackTally::frames() const {
  std::uint64_t count = 0;
  for (std::size_t depth = 0; depth < by_depth.size(); ++depth) count += depth * by_depth[depth];
  return count;
}

GameFigures figures_of(const GameTally& own, const GameTally* whole) {
  GameFigures figures;
  if (own.lockstep) figures = lockstep_figures(*own.lockstep, own.client_us, whole);
  if (own.rollback) figures = rollback_figures(*own.rollback, own.client_us);
  if (own.snapshots) figures = snapshot_figures(*own.snapshots, own.client_us);
  for (GameFigure& figure : figures) {
    if (figure.value) figure.value = std::round(*figure.value * 1e6) / 1e6;
  }
  return figures;
}

}  // namespace squall::reports
