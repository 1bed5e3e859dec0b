#include "squall/sim/fit/fit_summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "squall/reports/result/table.hpp"

namespace squall::sim {
namespace {

constexpr std::array<std::pair<const char*, double>, 4> shown_quantiles{
    {{"min", 0}, {"p50", 0.5}, {"p90", 0.9}, {"p99", 0.99}}};

double to_places(double value, double scale) { return std::round(value * scale) / scale; }

std::string outages_in_words(const OutageFigures& outages) {
  const double count = to_places(outages.count, outages.count < 10 ? 10 : 1);
  if (outages.longest_ms == 0) return fmt::format("{:g}", count);
  return fmt::format("{:g}, to {}", count, spell_roughly(outages.longest_ms));
}

std::vector<std::string> row_of_figures(const char* name, const ProbeFigures& figures,
                                        bool records_loss) {
  std::vector<std::string> row{name, records_loss ? spell_percent(figures.loss()) : "unknown"};
  for (const auto& [key, level] : shown_quantiles)
    row.push_back(spell_roughly(figures.round_trips.quantile(level)));
  row.push_back(records_loss ? outages_in_words(figures.dropped) : "unknown");
  row.push_back(outages_in_words(figures.held));
  return row;
}

std::string table_of_totals(const LogFit& fit, const Totals& totals) {
  const SortedSample& fitted = fit.fitted.round_trips;
  reports::Table table{"",
                       {{"round trips"},
                        {"loss", true},
                        {"min", true},
                        {"mean", true},
                        {"max", true},
                        {"p50", true},
                        {"p90", true},
                        {"p99", true}}};
  table.rows = {{"the log", spell_percent(fit.logged.loss()), spell_roughly(totals.best_ms),
                 spell_roughly(totals.mean_ms), spell_roughly(totals.worst_ms), "unknown",
                 "unknown", "unknown"},
                {"the fit", spell_percent(fit.fitted.loss()), spell_roughly(fitted.quantile(0)),
                 spell_roughly(fitted.mean())}};
  // Its max is that of as few probes as the log had.
  for (const double level :
       {1 - 1 / static_cast<double>(totals.sent - totals.lost + 1), 0.5, 0.9, 0.99})
    table.rows[1].push_back(spell_roughly(fitted.quantile(level)));
  return to_text(table);
}

const char* unit_name(Duration unit) {
  if (unit >= 1ms) return unit == 1s ? "s" : "ms";
  return unit == 1us ? "us" : "ns";
}

std::string source_in_words(const LogSource& source) {
  std::vector<std::string> parts{source.host.empty() ? "no host is named" : "host " + source.host,
                                 fmt::format("round trips in {}", unit_name(source.unit))};
  for (const auto& [role, label, unit] : source.columns) {
    parts.push_back(fmt::format("{} from column {}", role, label));
    if (role == "time" && unit) parts.back() += fmt::format(" in {}", unit_name(*unit));
  }
  return fmt::format("Read: {}.", fmt::join(parts, "; "));
}

std::string table_of_fit(const LogFit& fit) {
  if (fit.totals) return table_of_totals(fit, *fit.totals);
  reports::Table table{"", {{"round trips"}, {"loss", true}}};
  for (const auto& [key, level] : shown_quantiles) table.columns.push_back({key, true});
  table.columns.insert(table.columns.end(), {{"outages"}, {"holds"}});
  table.rows = {row_of_figures("the log", fit.logged, fit.records_loss),
                row_of_figures("the fit", fit.fitted, true)};
  if (fit.late_or_lost > 0)
    table.rows[0][1] = table.rows[0].rbegin()[1] = table.rows[0].back() = "unknown";
  if (fit.forecast) {
    table.rows.push_back(
        row_of_figures("a fit of its first half", fit.forecast->fit_of_first_half, true));
    table.rows.push_back(
        row_of_figures("its second half", fit.forecast->second_half, fit.records_loss));
  }
  return to_text(table);
}

Json outages_as_json(const OutageFigures& outages) {
  return {{"count", to_places(outages.count, 100)},
          {"total_ms", to_places(outages.total_ms, 1)},
          {"longest_ms", to_places(outages.longest_ms, 1)}};
}

Json figures_as_json(const ProbeFigures& figures) {
  Json quantiles;
  for (const auto& [key, level] : shown_quantiles)
    quantiles[key] = to_places(figures.round_trips.quantile(level), 1e3);
  return {{"loss", to_places(figures.loss(), 1e6)},
          {"rtt_ms", quantiles},
          {"outages", outages_as_json(figures.dropped)},
          {"holds", outages_as_json(figures.held)}};
}

}  // namespace

std::string as_bullet(std::string_view sentence) {
  constexpr std::size_t width = 97;
  std::string text = "- ";
  while (sentence.size() > width) {
    const std::size_t space = sentence.rfind(' ', width);
    if (space == std::string_view::npos) break;
    text += reports::printable(sentence.substr(0, space)) + "\n  ";
    sentence.remove_prefix(space + 1);
  }
  return text + reports::printable(sentence) + "\n";
}

std::string fit_as_text(const LogFit& fit) {
  std::string text =
      fit.totals ? fmt::format("{}; totals of {} sent; {} lost", fit.format, fit.totals->sent,
                               fit.totals->lost)
                 : fmt::format("{}; {} sent, {} apart; {} lost", fit.format, fit.logged.sent,
                               spell_roughly(as_ms(fit.interval)), fit.logged.lost);
  if (fit.late_or_lost > 0) text += fmt::format(", and {} late or lost", fit.late_or_lost);
  text += "\n" + table_of_fit(fit) + as_bullet(source_in_words(fit.source));
  text += as_bullet(fit.misses.empty()
                        ? "The fit gives back the log's figures, within their tolerances."
                        : fmt::format("The fit MISSES the log's {}. Trust it less there.",
                                      fmt::join(fit.misses, ", its ")));
  for (const std::string& remark : fit.remarks) text += as_bullet(remark);
  return text;
}

Json fit_as_json(const LogFit& fit) {
  Json json{{"format", fit.format},
            {"host", fit.source.host.empty() ? Json() : Json(fit.source.host)},
            {"rtt_unit", unit_name(fit.source.unit)},
            {"columns", Json::array()},
            {"sent", fit.totals ? fit.totals->sent : fit.logged.sent},
            {"lost", fit.totals ? fit.totals->lost : fit.logged.lost},
            {"late_or_lost", fit.late_or_lost},
            {"records_loss", fit.records_loss},
            {"interval_ms", to_places(as_ms(fit.interval), 1e3)}};
  for (const auto& [role, label, unit] : fit.source.columns)
    json["columns"].push_back({{"role", role}, {"column", label}});
  json.update(figures_as_json(fit.logged));
  if (fit.totals) {
    json["rtt_ms"] = {
        {"min", fit.totals->best_ms}, {"mean", fit.totals->mean_ms}, {"max", fit.totals->worst_ms}};
    json["interval_ms"] = json["outages"] = json["holds"] = nullptr;
  }
  json["fit"] = figures_as_json(fit.fitted);
  json["fit"]["misses"] = fit.misses;
  json["fit"]["link"] = fit.model.json();
  if (fit.forecast) {
    json["fit_of_first_half"] = figures_as_json(fit.forecast->fit_of_first_half);
    json["second_half"] = figures_as_json(fit.forecast->second_half);
  }
  json["remarks"] = fit.remarks;
  return json;
}

}  // namespace squall::sim
