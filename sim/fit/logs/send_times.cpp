#include "squall/sim/fit/logs/send_times.hpp"

#include <fmt/format.h>

#include <utility>

#include "squall/sim/base/units.hpp"
#include "squall/sim/fit/logs/log_text.hpp"

namespace squall::sim {
namespace {

using ProbeRun = std::vector<Probe>;

/// Calls `visit(from, to)` with each two stamped probes that have none between them.
void each_stamped_pair(auto& run, auto visit) {
  auto last = run.end();
  for (auto probe = run.begin(); probe != run.end(); ++probe) {
    if (probe->sent == unstamped) continue;
    if (last != run.end()) visit(last, probe);
    last = probe;
  }
}

struct StampQuality {
  Duration usual_step{};
  bool is_bunched = false;  ///< By a pipe's buffer, or by a clock coarser than the interval.
  bool is_in_seconds = true;
};

std::optional<StampQuality> judge_stamps(const std::vector<ProbeRun>& runs) {
  StampQuality quality;
  std::vector<Duration> steps;
  for (const ProbeRun& run : runs) {
    each_stamped_pair(run, [&](auto from, auto to) {
      steps.push_back((to->sent - from->sent) / (to - from));
      if (to->sent % 1s != 0s) quality.is_in_seconds = false;
    });
  }
  const auto still = static_cast<std::size_t>(
      std::ranges::count_if(steps, [](Duration step) { return step <= 0s; }));
  if (still == steps.size()) return std::nullopt;
  quality.is_bunched = still > steps.size() / 5;
  // Among bunched stamps, the step that matters is the rare one from a bunch to the next.
  const auto usual =
      steps.begin() + (std::ssize(steps) - 1) * (quality.is_bunched ? 995 : 500) / 1000;
  std::ranges::nth_element(steps, usual);
  quality.usual_step = std::clamp<Duration>(*usual, 0s, 24h);
  return quality;
}

bool is_pause(auto from, auto to, Duration usual_step) {
  // Some tools send nothing while they wait for a reply, or for their timeout.
  constexpr Duration longest_timeout = 30s;
  const auto wait = [&](const Probe& probe) {
    return probe.is_lost() ? longest_timeout : probe.round_trip;
  };
  const Duration gap = to->sent - from->sent;
  const Duration slack = std::max(shortest_pause, 10 * usual_step);
  if (gap < -slack) return true;
  const Duration excess = gap - slack - std::max(wait(*from), wait(*to));
  return excess > 0s && excess / std::max(longest_timeout, 2 * usual_step) >= to - from - 1;
}

void split_at_pauses(ProbeLog& log, Duration usual_step) {
  std::vector<ProbeRun> pieces;
  for (const ProbeRun& run : log.runs) {
    auto start = run.begin();
    each_stamped_pair(run, [&](auto from, auto to) {
      if (is_pause(from, to, usual_step)) pieces.emplace_back(std::exchange(start, to), to);
    });
    pieces.emplace_back(start, run.end());
  }
  if (pieces.size() > log.runs.size()) {
    log.remarks.push_back(fmt::format("The log has {} in its times; each starts a new run.",
                                      count_of(pieces.size() - log.runs.size(), "long break")));
  }
  log.runs = std::move(pieces);
}

void keep_outer_stamps(ProbeRun& run) {
  bool is_first = true;
  each_stamped_pair(run, [&](auto from, auto /*to*/) {
    if (!std::exchange(is_first, false)) from->sent = unstamped;
  });
}

std::optional<Duration> mean_stamped_step(const std::vector<ProbeRun>& runs) {
  double nanoseconds = 0;
  double steps = 0;
  for (const ProbeRun& run : runs) {
    each_stamped_pair(run, [&](auto from, auto to) {
      nanoseconds += static_cast<double>((to->sent - from->sent).count());
      steps += static_cast<double>(to - from);
    });
  }
  const auto mean = steps > 0 ? duration_of(nanoseconds / steps, 1ns) : std::nullopt;
  return mean > 0s ? mean : std::nullopt;
}

void fill_in_times(ProbeRun& run, Duration interval) {
  constexpr Duration longest_run = 10 * 365 * 24h;
  Time sent{};
  Time last_stamp = unstamped;
  std::size_t next = 0;  // The first stamped probe at or after `i`.
  Time origin{};
  for (std::size_t i = 0; i < run.size(); ++i) {
    while (next < i || (next < run.size() && run[next].sent == unstamped)) ++next;
    if (last_stamp != unstamped && next < run.size())
      sent +=
          std::max(0ns, run[next].sent - origin - sent) / (static_cast<std::int64_t>(next - i) + 1);
    else if (i > 0)
      sent += interval;
    if (sent > longest_run) throw BadInput("has a run of over ten years; check the time's unit");
    if (next == i && std::exchange(last_stamp, run[i].sent) == unstamped)
      origin = last_stamp - sent;
    run[i].sent = sent;
  }
}

/// A loop around `ping -c 1` is one run, not many.
void join_single_probes(std::vector<ProbeRun>& runs) {
  if (runs.size() < 2 || !std::ranges::all_of(runs, [](const auto& r) { return r.size() == 1; }))
    return;
  for (std::size_t i = 1; i < runs.size(); ++i) runs[0].push_back(runs[i][0]);
  runs.resize(1);
}

}  // namespace

void require_room_for(std::size_t probes) {
  if (probes > max_log_probes) {
    throw BadInput(fmt::format(
        "has or implies over {} probes, which is the limit; fit a part of it", max_log_probes));
  }
}

void settle_send_times(ProbeLog& log, const LogOptions& options, const Pacing& pacing) {
  std::erase_if(log.runs, [](const ProbeRun& run) { return run.empty(); });
  join_single_probes(log.runs);
  if (const auto quality = judge_stamps(log.runs)) {
    split_at_pauses(log, quality->usual_step);
    if (quality->is_bunched || (quality->is_in_seconds && pacing.is_steady)) {
      std::ranges::for_each(log.runs, keep_outer_stamps);
      log.remarks.emplace_back("The log's times are coarse, so its probes are spaced evenly.");
    }
  }
  auto known = mean_stamped_step(log.runs);
  if (!known) {
    known = pacing.summarised;
    for (ProbeRun& run : log.runs)
      for (Probe& probe : run) probe.sent = unstamped;
  }
  if (!known) log.source.flags.insert("--interval");
  log.interval_is_assumed = !known && !options.interval;
  log.interval = known.value_or(options.interval.value_or(pacing.usual));
  for (ProbeRun& run : log.runs) fill_in_times(run, log.interval);
}

}  // namespace squall::sim
