#include "squall/sim/experiments/explain/explanation_text.hpp"

#include <fmt/format.h>

#include "squall/reports/result/allowance.hpp"
#include "squall/reports/result/wording.hpp"

namespace squall::sim {
namespace {

using reports::capitalised;
using reports::Metric;

std::string change_text(const Metric& metric, std::optional<double> from,
                        std::optional<double> to) {
  if (!from || !to) return "-";
  if (metric.unit == Metric::Unit::share) return fmt::format("{:+.1f} points", 100 * (*to - *from));
  return (*to < *from ? "-" : "+") + metric.text(std::abs(*to - *from));
}

std::string tell_figure(const Explanation& explanation) {
  const auto& [cell, metric, value, diagnosis, prescription, hidden, follows, shortened, stage,
               likeliest] = explanation;
  std::string text =
      value ? fmt::format("{} is {}, at {:.1f} kbit/s.", metric.path, metric.text(value),
                          cell.kbit_per_second())
            : fmt::format("{} has no value, as nothing was there to measure.", metric.path);
  if (!diagnosis.floor || cell.tally.programs) return text;
  return fmt::format("{} The floor, which the path's least delay alone sets, is {}.", text,
                     metric.text(diagnosis.floor));
}

std::string tell_causes(const Explanation& explanation) {
  const auto& [cell, metric, value, diagnosis, prescription, hidden, follows, shortened, stage,
               likeliest] = explanation;
  const std::string perfect = metric.text(diagnosis.on_perfect_link);
  std::string text =
      diagnosis.causes.empty() ? "No one thing, taken away alone, clearly gains. " : "";
  text += diagnosis.is_slow_on_perfect_link
              ? fmt::format(
                    "Even a perfect link gives only {}, so the transport's settings are a cause.",
                    perfect)
              : fmt::format("A perfect link gives {}.", perfect);
  for (const Cause& cause : diagnosis.unclear)
    text += fmt::format(" Without {} ({}) it was {}, but it takes more --runs to tell.", cause.name,
                        cause.key, metric.text(cause.without));
  std::vector<std::string> cleared(diagnosis.cleared.size());
  std::ranges::transform(diagnosis.cleared, cleared.begin(), &Cause::key);
  if (!cleared.empty()) text += " Tried with little or no gain: " + reports::listed(cleared) + ".";
  if (!prescription.remedies.empty())
    text += fmt::format(" Of {} changes that were tried, those below also gained on fresh seeds.",
                        prescription.tried);
  return text;
}

std::string tell_repair(const Explanation& explanation) {
  const auto& repair = explanation.prescription.repair;
  if (!repair && explanation.cell.tally.programs)
    return "squall run shows how it fails, and squall hunt finds the fewest faults that do it.";
  if (!repair) return "No change that was tried mends what disqualifies it.";
  return fmt::format(
      "What disqualifies it is mended by {} ({}), which gives {}, at {:.1f} kbit/s{}.",
      repair->name, reports::set_flags(repair->settings), explanation.metric.text(repair->value),
      repair->kbit_per_second, repair->side_effect.empty() ? "" : "; but " + repair->side_effect);
}

reports::Table cause_table(const Explanation& explanation) {
  reports::Table table{
      "Causes",
      {{"cause"}, {"key"}, {"without it", true}, {"a change of", true}, {"the experiment"}}};
  const Metric& metric = explanation.metric;
  for (const auto& [key, name, taken_away, without, is_rough] : explanation.diagnosis.causes)
    table.rows.push_back({name, key, metric.text(without),
                          change_text(metric, explanation.value, without), taken_away});
  return table;
}

reports::Table remedy_table(const Explanation& explanation) {
  const Metric& metric = explanation.metric;
  reports::Table table{"Remedies",
                       {{"", true},
                        {"remedy"},
                        {"gives", true},
                        {"on fresh seeds", true},
                        {"bandwidth", true},
                        {"with"}}};
  for (const Remedy& remedy : explanation.prescription.remedies) {
    table.rows.push_back(
        {std::to_string(table.rows.size() + 1),
         fmt::format("{}{}{}", remedy.name, remedy.changes_game ? " (in the game)" : "",
                     remedy.side_effect.empty() ? "" : "; but " + remedy.side_effect),
         metric.text(remedy.value), change_text(metric, remedy.fresh_before, remedy.fresh_value),
         cost_of(explanation, remedy), reports::set_flags(remedy.settings)});
  }
  return table;
}

std::vector<reports::Plot> plots_of(const Explanation& explanation) {
  const Metric& metric = explanation.metric;
  const bool is_share = metric.unit == Metric::Unit::share;
  const char* const unit = metric.unit == Metric::Unit::milliseconds ? ", ms" : "";
  const std::string axis =
      fmt::format("{}{}; {} is better", metric.heading(), is_share ? ", %" : unit,
                  metric.more_is_better ? "more" : "less");
  reports::Plot causes{"What each cause costs", "", axis};
  reports::Plot remedies{"What each remedy gives, and what it costs",
                         "bandwidth, kbit/s for one player", axis};
  const auto add = [&](reports::Plot& plot, const std::string& label, double kbit,
                       std::optional<double> value, bool is_marked) {
    if (value)
      plot.points.push_back(
          {label, metric.in_words(value), kbit, (is_share ? 100 : 1) * *value, is_marked});
  };
  add(causes, "As it is", 0, explanation.value, true);
  for (const Cause& cause : explanation.diagnosis.causes)
    add(causes, "Without " + cause.name, 0, cause.without, false);
  add(remedies, "As it is", explanation.cell.kbit_per_second(), explanation.value, false);
  for (const Remedy& remedy : explanation.prescription.remedies)
    add(remedies, capitalised(remedy.name), remedy.kbit_per_second, remedy.value,
        &remedy == explanation.prescription.remedies.data());
  std::vector plots{causes, remedies};
  std::erase_if(plots, [](const reports::Plot& plot) { return plot.points.size() < 2; });
  return plots;
}

}  // namespace

bool has_room(const Explanation& explanation) {
  return explanation.metric.is_visibly_better(explanation.diagnosis.floor, explanation.value);
}

std::string cost_of(const Explanation& explanation, const Remedy& remedy) {
  const double usual = explanation.cell.kbit_per_second();
  // Adding zero keeps a sign off nothing.
  return usual > 0
             ? fmt::format("{:+.0f}%", std::round(100 * (remedy.kbit_per_second / usual - 1)) + 0.0)
             : "-";
}

std::string tell_no_remedy(const Explanation& explanation) {
  const std::size_t tried = explanation.prescription.tried;
  if (tried == 0 && explanation.cell.tally.programs)
    return "Any remedy lies in the programs. To have their own settings tried, list values of "
           "their command or env under \"tune\".";
  if (tried == 0) return "Nothing helps: no setting makes a difference here.";
  return fmt::format(
      "{}: none of the {} changes that were tried clearly gains without being disqualified.",
      explanation.diagnosis.unclear.empty() ? "Nothing helps"
                                            : "It takes more --runs to tell what helps",
      tried);
}

std::string tell_blind_spot(const Explanation& explanation) {
  const auto hidden = explanation.metric.blind_spot();
  if (!hidden || !explanation.hidden ||
      !hidden->is_far_worse(explanation.hidden, hidden->more_is_better ? 1 : 0.06))
    return "";
  return fmt::format(
      "Beware: {}, and this figure can look better for that being worse. Explain it too: {}",
      hidden->clause(explanation.hidden), reports::set_flags({"rank_by=" + hidden->path}));
}

reports::Section to_section(const Explanation& explanation) {
  reports::Section section{explanation.cell.label(),
                           {headline_of(explanation), tell_figure(explanation)},
                           {cause_table(explanation), remedy_table(explanation)},
                           {},
                           plots_of(explanation)};
  if (has_room(explanation)) section.paragraphs.back() += " " + tell_causes(explanation);
  if (!explanation.cell.untested.empty())
    section.paragraphs.push_back("It is untested: " + tell_untested(explanation.cell) + ".");
  if (const std::string warning = tell_blind_spot(explanation); !warning.empty())
    section.paragraphs.push_back(warning);
  if (explanation.stage == Explanation::Stage::finished && !flaws_of(explanation.cell).empty())
    section.paragraphs.push_back(tell_repair(explanation));
  if (const auto& remedies = explanation.prescription.remedies; !remedies.empty())
    section.snippets.push_back({"To run the first, add", reports::set_flags(remedies[0].settings)});
  return section;
}

}  // namespace squall::sim
