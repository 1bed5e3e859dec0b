#include "squall/sim/fit/fit.hpp"

#include <fmt/format.h>

#include "squall/sim/fit/caveats.hpp"
#include "squall/sim/fit/delay_fit.hpp"
#include "squall/sim/fit/loss_fit.hpp"
#include "squall/sim/fit/polish.hpp"
#include "squall/sim/fit/stand_ins.hpp"

namespace squall::sim {
namespace {

constexpr std::size_t probes_to_judge_by = 200'000;

std::size_t probes_in(const ProbeRuns& runs) {
  std::size_t count = 0;
  for (const std::vector<Probe>& run : runs) count += run.size();
  return count;
}

bool has_an_answer(const ProbeLog& log) {
  return std::ranges::any_of(log.runs, [](const std::vector<Probe>& run) {
    return !std::ranges::all_of(run, &Probe::is_lost);
  });
}

void check_fittable(const ProbeLog& log) {
  const std::size_t sent = probes_in(log.runs);
  if (!has_an_answer(log)) {
    throw BadInput(
        fmt::format("none of its {} probes was answered, so it shows no delay to fit; ping a host "
                    "that answers",
                    sent));
  }
  constexpr double longest_years = 10;
  if (log.interval < 1us ||
      as_ms(log.interval) * static_cast<double>(sent) > longest_years * as_ms(365 * 24h)) {
    throw BadInput(
        fmt::format("its probes are {} apart, but a fit needs them at least 1us apart and within "
                    "{} years; check --time-unit or --interval",
                    spell_roughly(as_ms(log.interval)), longest_years));
  }
}

LinkModel whole_link(LinkModel with_delay, const Evidence& evidence) {
  with_delay.loss = fit_loss(evidence);
  with_delay.outages = fit_outages(evidence);
  return polished(std::move(with_delay), evidence);
}

std::array<ProbeLog, 2> halves_of(const ProbeLog& log) {
  const ProbeLog empty{
      .format = log.format, .runs = {}, .interval = log.interval, .resolution = log.resolution};
  std::array<ProbeLog, 2> halves{empty, empty};
  std::size_t left = probes_in(log.runs) / 2;
  for (const std::span<const Probe> run : log.runs) {
    const std::span early = run.first(std::min(left, run.size()));
    left -= early.size();
    halves[0].runs.emplace_back(early.begin(), early.end());
    halves[1].runs.emplace_back(early.end(), run.end());
  }
  return halves;
}

std::optional<Forecast> forecast_of(const ProbeLog& log) {
  if (log.totals || probes_in(log.runs) < few_probes) return std::nullopt;
  const auto [first, second] = halves_of(log);
  if (!has_an_answer(first) || !has_an_answer(second)) return std::nullopt;
  const Evidence past(first);
  const LinkModel model = whole_link(fit_delay(past).model, past);
  return Forecast{past.probe(model, probes_to_judge_by),
                  ProbeFigures::of(second.runs, find_outages(second.runs, past.rule))};
}

}  // namespace

LogFit fit_log(ProbeLog log) {
  if (log.totals) log = probes_for_totals(log);
  check_fittable(log);
  const std::uint64_t late_or_lost = answer_doubtful_timeouts(log);
  const Evidence evidence(log);
  const DelayFit delay = fit_delay(evidence);
  const LinkModel model = whole_link(delay.model, evidence);
  LogFit fit{.format = log.format,
             .source = log.source,
             .totals = log.totals,
             .late_or_lost = late_or_lost,
             .interval = log.interval,
             .records_loss = log.records_loss,
             .model = model,
             .logged = evidence.figures,
             .fitted = evidence.probe(model, probes_to_judge_by),
             .forecast = late_or_lost > 0 ? std::nullopt : forecast_of(log),
             .misses = {},
             .remarks = caveats_of(evidence, delay)};
  for (const Agreement& agreement : evidence.agreements_with(fit.fitted)) {
    // Of the stand-ins' figures, only the loss is the log's.
    if (!agreement.holds() && (!log.totals || agreement.figure == std::string_view("loss")))
      fit.misses.emplace_back(agreement.figure);
  }
  if (log.totals && std::abs(fit.fitted.round_trips.mean() - log.totals->mean_ms) >
                        std::max(log.totals->mean_ms / 10, 0.5))
    fit.misses.emplace_back("mean");
  return fit;
}

}  // namespace squall::sim
