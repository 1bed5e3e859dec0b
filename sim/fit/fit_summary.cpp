#include "squall/sim/fit/fit_summary.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "squall/reports/table.hpp"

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

std::string table_of_fit(const LogFit& fit) {
  reports::Table table{"", {{"round trips"}, {"loss", true}}};
  for (const auto& [key, level] : shown_quantiles) table.columns.push_back({key, true});
  table.columns.insert(table.columns.end(), {{"outages"}, {"holds"}});
  table.rows = {row_of_figures("the log", fit.logged, fit.records_loss),
                row_of_figures("the fit", fit.fitted, true)};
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
      fmt::format("{}; {} sent, {} apart; {} lost\n{}", fit.format, fit.logged.sent,
                  spell_roughly(as_ms(fit.interval)), fit.logged.lost, table_of_fit(fit));
  text += as_bullet(fit.misses.empty()
                        ? "The fit gives back the log's figures, within their tolerances."
                        : fmt::format("The fit MISSES the log's {}. Trust it less there.",
                                      fmt::join(fit.misses, ", its ")));
  for (const std::string& remark : fit.remarks) text += as_bullet(remark);
  return text;
}

Json fit_as_json(const LogFit& fit) {
  Json json{{"format", fit.format},
            {"sent", fit.logged.sent},
            {"lost", fit.logged.lost},
            {"records_loss", fit.records_loss},
            {"interval_ms", to_places(as_ms(fit.interval), 1e3)}};
  json.update(figures_as_json(fit.logged));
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
