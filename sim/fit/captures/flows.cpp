#include "squall/sim/fit/captures/fitting.hpp"

namespace squall::sim::captures {
namespace {

double rate_of(Sample sample, Duration covered) {
  return static_cast<double>(sample.size()) / in_seconds(covered);
}

/// Those up to `limit`, and those above it.
std::array<std::vector<Creation>, 2> part_by_size(Sample sample, std::uint32_t limit) {
  std::array<std::vector<Creation>, 2> parts;
  for (const Creation& datagram : sample) parts[datagram.size > limit ? 1 : 0].push_back(datagram);
  return parts;
}

/// The misfit of two flows, if each has enough datagrams and a good share are on a tick.
std::optional<double> misfit_when_parted(Sample sample, Duration covered, std::uint32_t limit) {
  double sum = 0;
  std::size_t on_tick = 0;
  for (const std::vector<Creation>& part : part_by_size(sample, limit)) {
    if (part.size() < std::max(few_datagrams, sample.size() / 50)) return std::nullopt;
    const Rhythm rhythm = fit_rhythm(part, rate_of(part, covered));
    sum += rhythm.misfit * static_cast<double>(part.size());
    if (rhythm.keeps_tick) on_tick += part.size();
  }
  if (on_tick < sample.size() / 4) return std::nullopt;
  return sum / static_cast<double>(sample.size());
}

/// The size that parts two rhythms, as of updates on a tick and ACKs in between.
std::optional<std::uint32_t> find_size_between_rhythms(Sample sample, Duration covered) {
  constexpr std::size_t enough = 20'000;
  if (sample.size() > enough) {
    sample = sample.subspan((sample.size() - enough) / 2, enough);
    covered = std::max(sample.back().at - sample.front().at, 1ns);
  }
  constexpr double clear_gain = 0.8;
  constexpr double chance_gain = 0.01;
  const Rhythm whole = fit_rhythm(sample, rate_of(sample, covered));
  // Two ticks together can pass for random gaps, so any tick that is found beats those.
  double best = whole.flow.is_poisson() ? 1 : clear_gain * whole.misfit - chance_gain;
  std::optional<std::uint32_t> found;
  const std::vector<SizeClass> classes = fit_size_classes(sample);
  for (std::size_t i = 1; i < classes.size(); ++i) {
    const std::uint32_t limit = (classes[i - 1].max + classes[i].min) / 2;
    const double misfit = misfit_when_parted(sample, covered, limit).value_or(best);
    if (misfit >= best) continue;
    best = misfit;
    found = limit;
  }
  return found;
}

Flow fit_flow(Sample sample, Duration covered, Direction direction, std::string_view suffix) {
  Flow flow = fit_rhythm(sample, rate_of(sample, covered)).flow;
  flow.name = std::string(direction == up ? "up" : "down").append(suffix);
  flow.direction = direction;
  flow.size_classes = fit_size_classes(sample);
  flow.min_size = flow.size_classes.front().min;
  flow.max_size = flow.size_classes.back().max;
  return flow;
}

std::vector<Flow> fit_flows(Sample sample, Duration covered, Direction direction) {
  if (sample.empty()) return {};
  const std::optional<std::uint32_t> limit = find_size_between_rhythms(sample, covered);
  if (!limit) return {fit_flow(sample, covered, direction, "")};
  const auto [small, large] = part_by_size(sample, *limit);
  return {fit_flow(small, covered, direction, "-small"),
          fit_flow(large, covered, direction, "-large")};
}

}  // namespace

void fit_capture(Capture& capture) {
  capture.idle = cut_silences(capture.ways);
  capture.active = time_covered(capture.ways);
  for (const Direction direction : {up, down}) {
    CapturedWay& way = capture.ways[direction];
    way.flows = fit_flows(way.sample, capture.active, direction);
  }
}

}  // namespace squall::sim::captures
