// An explanation in plain words, and in short.
#include <fmt/format.h>

#include "squall/reports/result/flaws.hpp"
#include "squall/reports/result/wording.hpp"
#include "squall/sim/experiments/explain/explanation_text.hpp"

namespace squall::sim {
namespace {

/// How far a value goes from the figure to its floor, from 0 to 1.
double part_of_way(const Explanation& explanation, std::optional<double> value) {
  const reports::Metric& metric = explanation.metric;
  const double now = metric.merit(explanation.value);
  return explanation.value
             ? (metric.merit(value) - now) / (metric.merit(explanation.diagnosis.floor) - now)
             : 1;
}

std::string tell_bandwidth(const Explanation& explanation, const Remedy& remedy) {
  const double usual = explanation.cell.kbit_per_second();
  const double percent = usual > 0 ? std::round(100 * (remedy.kbit_per_second / usual - 1)) : 0;
  // What refuses messages is cheap for that.
  if (!flaws_of(explanation.cell).empty())
    return fmt::format("at {:.0f} kbit/s", remedy.kbit_per_second);
  if (percent == 0) return "for the same bandwidth";
  return percent > 0 ? fmt::format("for {:.0f}% more bandwidth", percent)
                     : fmt::format("and saves {:.0f}% of the bandwidth", -percent);
}

std::string tell_lead_remedy(const Explanation& explanation) {
  const auto& [tried, remedies, repair] = explanation.prescription;
  const reports::Metric& metric = explanation.metric;
  if (remedies.empty() && repair) return reports::capitalised(repair->name) + " mends that.";
  if (remedies.empty()) return tell_no_remedy(explanation);
  const Remedy& best = remedies[0];
  return fmt::format("{} {} that to {}, {}{}.{}", reports::capitalised(best.name),
                     metric.more_is_better ? "raises" : "cuts", metric.in_words(best.value),
                     tell_bandwidth(explanation, best),
                     best.side_effect.empty() ? "" : "; but " + best.side_effect,
                     best.changes_game ? " For that, the game itself must change." : "");
}

std::string tell_interruption(const Explanation& explanation) {
  if (explanation.stage == Explanation::Stage::figure)
    return "It was interrupted before the causes were found.";
  const auto& likeliest = explanation.likeliest;
  return "It was interrupted before any remedy was confirmed." +
         (likeliest ? " The likeliest so far is " + likeliest->name + "." : "");
}

/// Each cell's last, which is the one that says most.
std::vector<const Explanation*> last_of_each(const std::vector<Explanation>& explanations) {
  std::vector<const Explanation*> last;
  for (const Explanation& each : explanations)
    (each.follows.empty() ? last.emplace_back() : last.back()) = &each;
  return last;
}

reports::Table table_of_one(const Explanation& explanation) {
  const reports::Metric& metric = explanation.metric;
  reports::Table table{fmt::format("{} ({})", reports::capitalised(metric.name()), metric.path),
                       {{""}, {metric.heading(), true}, {"bandwidth", true}}};
  table.rows.push_back({"As it is", metric.in_words(explanation.value),
                        fmt::format("{:.0f} kbit/s", explanation.cell.kbit_per_second())});
  constexpr std::size_t most_causes = 3;
  const std::vector<Cause>& causes = explanation.diagnosis.causes;
  for (const Cause& cause : std::span(causes).first(std::min(most_causes, causes.size())))
    table.rows.push_back({fmt::format("Without {} ({})", cause.name, cause.key),
                          metric.in_words(cause.without), ""});
  for (const Remedy& remedy : explanation.prescription.remedies)
    table.rows.push_back({reports::capitalised(remedy.name), metric.in_words(remedy.value),
                          cost_of(explanation, remedy)});
  return table;
}

reports::Table table_of_several(const std::vector<const Explanation*>& explanations) {
  reports::Table table{"", {{""}, {"now", true}, {"main cause"}, {"best remedy"}, {"gives", true}}};
  for (const Explanation* each : explanations) {
    const std::vector<Remedy>& remedies = each->prescription.remedies;
    std::string name = each->cell.transport;
    for (const reports::Setting& setting : each->cell.sweep) name += ", " + setting.brief();
    table.rows.push_back({name, each->metric.in_words(each->value),
                          each->diagnosis.causes.empty() ? "-" : each->diagnosis.causes[0].name,
                          remedies.empty() ? "-" : remedies[0].name,
                          remedies.empty() ? "-" : each->metric.in_words(remedies[0].value)});
    const std::string figure = each->metric.name();
    if (table.title.find(figure) == std::string::npos)
      table.title += (table.title.empty() ? "The " : ", or the ") + figure;
  }
  return table;
}

/// Those of a share that is not full come before those of a delay, and then by what there is to
/// gain.
auto weight_of(const Explanation* each) {
  const reports::Metric& metric = each->metric;
  const double room =
      has_room(*each) ? metric.merit(each->diagnosis.floor) - metric.merit(each->value) : 0;
  return std::tuple(!each->prescription.remedies.empty(), each->follows.empty(), room);
}

}  // namespace

std::string headline_of(const Explanation& explanation) {
  const auto& [cell, metric, value, diagnosis, prescription, hidden, follows, shortened, stage,
               likeliest] = explanation;
  std::string text = fmt::format("{}{}With {}{}, {}", follows, follows.empty() ? "" : " ",
                                 cell.transport, reports::at_point(cell), metric.clause(value));
  if (!diagnosis.causes.empty()) {
    const Cause& main = diagnosis.causes[0];
    text +=
        fmt::format("{} {} from {}", metric.more_is_better ? "; the shortfall is" : ",",
                    part_of_way(explanation, main.without) >= 0.5 ? "mostly" : "partly", main.name);
  } else if (!has_room(explanation) && value && stage != Explanation::Stage::figure) {
    text += cell.tally.programs ? ", as on a perfect link"
                                : ", and on this path no transport can do visibly better";
  }
  text += shortened.empty() ? "." : ". " + shortened;
  if (const auto flaws = flaws_of(cell); !flaws.empty())
    text += " It is disqualified: it " + tell_flaws(flaws) + ".";
  if (stage != Explanation::Stage::finished) {
    text += " " + tell_interruption(explanation);
  } else if (has_room(explanation) || prescription.repair) {
    text += " " + tell_lead_remedy(explanation);
  }
  return text;
}

const Explanation& leading(const std::vector<Explanation>& explanations) {
  return *std::ranges::max(last_of_each(explanations), {}, weight_of);
}

reports::Brief brief_of(const ExplainedStudy& explained) {
  const auto& [result, explanations, was_interrupted] = explained;
  std::vector<const Explanation*> shown = last_of_each(explanations);
  std::ranges::stable_sort(shown, std::greater{}, weight_of);
  const Explanation& first = leading(explanations);
  reports::Brief brief{
      .result = &result,
      .tells_expectations = false,
      .verdict = {headline_of(first)},
      .tables = {shown.size() == 1 ? table_of_one(first) : table_of_several(shown)}};
  if (const std::string warning = tell_blind_spot(first); !warning.empty())
    brief.verdict.push_back(warning);
  if (was_interrupted && result.cells.size() > 1) {
    const auto finished =
        std::ranges::count(shown, Explanation::Stage::finished, &Explanation::stage);
    brief.verdict.push_back(fmt::format("It was interrupted, with {} of {} cells explained.",
                                        finished, result.cells.size()));
  }
  if (result.failed())
    brief.verdict.emplace_back("As it is written it has FAILED; squall run says how.");
  return brief;
}

}  // namespace squall::sim
