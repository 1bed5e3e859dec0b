#include "squall/sim/fit/polish.hpp"

#include <utility>

#include "squall/sim/fit/loss_fit.hpp"

namespace squall::sim {
namespace {

using Stretch = void (*)(LinkModel&, double factor);

/// Keeps the least delay, and the order of the knots.
void stretch_knots(LinkModel& model, double from_level, double factor) {
  for (DelayKnots& knots : model.delay) {
    double below = knots.front().ms;
    for (DelayKnot& knot : knots) {
      const double excess = knot.ms - knots.front().ms;
      if (knot.level >= from_level) knot.ms = knots.front().ms + excess * factor;
      below = knot.ms = std::max(knot.ms, below);
    }
  }
}

/// Of one kind, either the class of the longest or all the others.
void stretch_outages(LinkModel& model, bool held, bool longest, double OutageClass::* figure,
                     double factor) {
  bool is_longest = true;
  for (OutageClass& outage : model.outages) {
    if (outage.held != held || std::exchange(is_longest, false) != longest) continue;
    outage.*figure *= factor;
    outage = within_limits(outage);
  }
}

constexpr auto outage_length = &OutageClass::length_ms;
constexpr auto outage_period = &OutageClass::period_ms;
constexpr std::array<Stretch, 9> stretches{
    [](LinkModel& model, double by) { stretch_outages(model, true, false, outage_period, by); },
    [](LinkModel& model, double by) { stretch_outages(model, true, false, outage_length, by); },
    [](LinkModel& model, double by) { stretch_outages(model, true, true, outage_period, by); },
    [](LinkModel& model, double by) { stretch_outages(model, false, false, outage_period, by); },
    [](LinkModel& model, double by) { stretch_outages(model, false, false, outage_length, by); },
    [](LinkModel& model, double by) { stretch_outages(model, false, true, outage_length, by); },
    [](LinkModel& model, double by) { stretch_knots(model, 0.1, by); },
    [](LinkModel& model, double by) { stretch_knots(model, 0.75, by); },
    [](LinkModel& model, double by) { stretch_knots(model, 0.99, by); },
};

/// 1 if one figure is at the edge of its tolerance. Fourth powers leave small errors alone.
double strain_of(const LinkModel& model, const Evidence& evidence) {
  constexpr std::size_t probes = 60'000;
  double strain = 0;
  for (const Agreement& agreement : evidence.agreements_with(evidence.probe(model, probes))) {
    // Outages are few, so their figures are rough, and must never be bought with the others.
    const double error = agreement.is_of_outages ? std::min(agreement.in_tolerances(), 1.5) * 0.45
                                                 : agreement.in_tolerances();
    strain += error * error * error * error;
  }
  return strain;
}

}  // namespace

LinkModel polished(LinkModel model, const Evidence& evidence) {
  constexpr double slight = 0.1;
  // Each trial sends at least as many probes as the log, so a long log gets few.
  auto trials =
      static_cast<std::int64_t>(std::min<std::uint64_t>(1'500'000 / evidence.figures.sent, 30));
  double strain = strain_of(model, evidence);
  for (const double step : {1.15, 1.15, 1.05}) {
    for (const Stretch stretch : stretches) {
      for (const double factor : {step, 1 / step}) {
        if (strain < slight || trials <= 0) return model;
        LinkModel changed = model;
        stretch(changed, factor);
        if (changed == model) break;
        --trials;
        const double after = strain_of(changed, evidence);
        if (after > 0.9 * strain) continue;
        model = std::move(changed);
        strain = after;
        break;
      }
    }
  }
  return model;
}

}  // namespace squall::sim
