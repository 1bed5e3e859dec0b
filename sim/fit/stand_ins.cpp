#include "squall/sim/fit/stand_ins.hpp"

#include <fmt/format.h>

#include <numeric>

#include "squall/sim/base/random.hpp"
#include "squall/sim/base/units.hpp"
#include "squall/sim/fit/link_model.hpp"
#include "squall/sim/fit/outage_finder.hpp"

namespace squall::sim {
namespace {

/// From the best to the worst, with the mean of `totals`. A higher `power` gives a longer tail.
std::vector<double> weibull_round_trips(const Totals& totals, std::size_t count, double power) {
  std::vector<double> values{totals.best_ms, totals.worst_ms};
  if (count < 3) return count == 2 ? values : std::vector{totals.mean_ms};
  std::vector<double> shape;
  for (std::size_t rank = 1; rank < count; ++rank) {
    const double level = (static_cast<double>(rank) + 0.5) / static_cast<double>(count);
    shape.push_back(portable_exp(power * portable_log(-portable_log(1 - level))));
  }
  shape.pop_back();
  const double span = totals.worst_ms - totals.best_ms;
  const double left =
      std::max((totals.mean_ms - totals.best_ms) * static_cast<double>(count) - span, 0.0);
  const double scale = left / std::accumulate(shape.begin(), shape.end(), 0.0);
  for (const double height : shape)
    values.insert(values.end() - 1, totals.best_ms + std::min(scale * height, span));
  return values;
}

bool is_too_wide(const std::vector<double>& values, const Totals& totals, double power) {
  if (totals.deviation_ms) {
    const double mean = mean_of(values);
    std::vector<double> squares = values;
    for (double& value : squares) value = (value - mean) * (value - mean);
    return mean_of(squares) > *totals.deviation_ms * *totals.deviation_ms;
  }
  // One step further along the curve lies the worst.
  const auto count = static_cast<double>(values.size());
  const double step = portable_log(2 * count) / portable_log(2 * count / 3);
  return (values.rbegin()[1] - totals.best_ms) * portable_exp(power * portable_log(step)) >
         totals.worst_ms - totals.best_ms;
}

}  // namespace

ProbeLog probes_for_totals(const ProbeLog& log) {
  constexpr std::uint64_t most = 100'000;
  const Totals totals = log.totals.value_or(Totals{});
  const std::uint64_t sent = std::min(totals.sent, most);
  const std::uint64_t lost = sent == 0 ? 0 : totals.lost * sent / totals.sent;
  double low = 0.2;
  double high = 2.5;
  for (int step = 0; step < 16 && sent - lost >= 3; ++step) {
    const double power = (low + high) / 2;
    (is_too_wide(weibull_round_trips(totals, sent - lost, power), totals, power) ? high : low) =
        power;
  }
  std::vector<double> round_trips = weibull_round_trips(totals, sent - lost, low);

  ProbeLog probes = log;
  probes.runs = {{}};
  Random random(1);
  for (std::uint64_t place = 0; place < sent; ++place) {
    Probe& probe = probes.runs[0].emplace_back(static_cast<std::int64_t>(place) * log.interval);
    if ((place + 1) * lost / sent > place * lost / sent) continue;
    std::swap(round_trips[random.below(round_trips.size())], round_trips.back());
    probe.round_trip = of_ms(round_trips.back());
    round_trips.pop_back();
  }
  return probes;
}

std::uint64_t answer_doubtful_timeouts(ProbeLog& log) {
  if (log.timeout == never) return 0;
  Duration slowest{};
  std::uint64_t timeouts = 0;
  for (const std::vector<Probe>& run : log.runs) {
    for (const Probe& probe : run)
      slowest = std::max(slowest, probe.is_lost() ? 0s : probe.round_trip);
    timeouts += static_cast<std::uint64_t>(std::ranges::count_if(run, &Probe::is_lost));
  }
  if (timeouts == 0) return 0;
  // A slower reply shows that the tool was told to wait longer.
  const Duration wait = std::max(log.timeout, slowest);
  const std::string cause = fmt::format(
      "Without -t, fping discards a reply that takes longer than its period, or than 2s. This log "
      "shows none over {}",
      spell_roughly(as_ms(wait)));
  const std::string cure = "To tell late from lost, record with ping -D -O, or give fping -t 5000.";
  // A reply that takes a second is no more use to a game than none.
  if (wait >= 950ms) {
    log.remarks.push_back(
        fmt::format("{}, so its losses and outages may be late replies. {}", cause, cure));
    return 0;
  }
  // Lone timeouts, among replies that come nowhere near the limit, are losses.
  const std::size_t least = slowest > wait * 3 / 4 ? 1 : OutageRule::of(log).least_lost;
  std::uint64_t answered = 0;
  Duration longest{};
  for_each_streak(log.runs, [&](std::span<Probe> lost) {
    if (lost.size() < least) return;
    longest = std::max(longest, std::ssize(lost) * log.interval);
    answered += lost.size();
    for (Probe& probe : lost) probe.round_trip = wait;
  });
  if (answered > 0) {
    log.remarks.push_back(
        fmt::format("{}, so it cannot tell whether {} that timed out, for up to {} on end, met a "
                    "spike of delay or an outage. They are fitted as "
                    "replies after {}, which is the BEST CASE: the real link is worse. {}",
                    cause, count_of(answered, "probe"), spell_roughly(as_ms(longest)),
                    spell_roughly(as_ms(wait)), cure));
  }
  return answered;
}

}  // namespace squall::sim
