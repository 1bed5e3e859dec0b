#include <fmt/format.h>

#include "squall/reports/result/allowance.hpp"
#include "squall/reports/result/wording.hpp"
#include "squall/sim/experiments/explain/explain.hpp"

namespace squall::sim {
namespace {

using reports::Metric;

bool has_room(const Explanation& explanation) {
  return explanation.metric.is_visibly_better(explanation.diagnosis.floor, explanation.value);
}

std::string change_text(const Metric& metric, std::optional<double> from,
                        std::optional<double> to) {
  if (!from || !to) return "-";
  if (metric.unit == Metric::Unit::share) return fmt::format("{:+.1f} points", 100 * (*to - *from));
  return (*to < *from ? "-" : "+") + metric.text(std::abs(*to - *from));
}

std::string set_flags_of(const Remedy& remedy) { return reports::set_flags(remedy.settings); }

std::string tell_figure(const Explanation& explanation) {
  const auto& [cell, metric, value, diagnosis, prescription, hidden, missed] = explanation;
  std::string text =
      value ? fmt::format("{} is {}, at {:.1f} kbit/s.", metric.path, metric.text(value),
                          cell.kbit_per_second())
            : fmt::format("{} has no value, as nothing was there to measure.", metric.path);
  if (!diagnosis.floor) return text;
  if (cell.tally.programs && !has_room(explanation))
    return fmt::format(
        "{} A perfect link, with the same least delay, gives {}, so the link's faults are not the "
        "cause.",
        text, metric.text(diagnosis.floor));
  if (cell.tally.programs) return text;
  return fmt::format("{} The floor, which the path's least delay alone sets, is {}{}.", text,
                     metric.text(diagnosis.floor),
                     has_room(explanation) ? "" : ", so no transport can do visibly better");
}

std::string tell_causes(const Explanation& explanation) {
  const auto& [cell, metric, value, diagnosis, prescription, hidden, missed] = explanation;
  const std::string perfect = metric.text(diagnosis.on_perfect_link);
  std::string text;
  if (!diagnosis.causes.empty()) {
    const Cause& main = diagnosis.causes.front();
    text = fmt::format("The main cause is {} ({}: {}).",
                       main.key == "transport" ? "the transport" : main.key, main.taken_away,
                       metric.text(main.without));
  } else {
    text = "No one thing, taken away alone, clearly gains.";
  }
  text += diagnosis.is_slow_on_perfect_link
              ? fmt::format(
                    " Even a perfect link gives only {}, so the transport's settings are a cause.",
                    perfect)
              : fmt::format(" A perfect link gives {}.", perfect);
  for (const Cause& cause : diagnosis.unclear) {
    text += fmt::format(" {} may be one ({}: {}), but it takes more --runs to tell.", cause.key,
                        cause.taken_away, metric.text(cause.without));
  }
  std::vector<std::string> cleared(diagnosis.cleared.size());
  std::ranges::transform(diagnosis.cleared, cleared.begin(), &Cause::key);
  return cleared.empty()
             ? text
             : fmt::format("{} Tried with no clear gain: {}.", text, reports::listed(cleared));
}

/// Empty unless what the figure hides is grave.
std::string tell_blind_spot(const Explanation& explanation) {
  const auto hidden = explanation.metric.blind_spot();
  if (!hidden || !explanation.hidden ||
      !hidden->is_far_worse(explanation.hidden, hidden->more_is_better ? 1 : 0.06))
    return "";
  return fmt::format(
      "Beware: {} is {}, and this figure can look better for that being worse. Explain it too: {}",
      hidden->path, hidden->text(explanation.hidden),
      reports::set_flags({"rank_by=" + hidden->path}));
}

std::string tell_flaw(const Explanation& explanation) {
  const std::string text =
      "As written it is disqualified: it " + tell_flaws(flaws_of(explanation.cell)) + ".";
  const auto& repair = explanation.prescription.repair;
  if (!repair && explanation.cell.tally.programs && explanation.prescription.tried == 0)
    return text + " squall run shows how, and squall hunt finds the fewest faults that do it.";
  if (!repair) return text + " No change that was tried mends that.";
  return fmt::format("{} That is mended by {}, which gives {}, at {:.1f} kbit/s{}.", text,
                     set_flags_of(*repair), explanation.metric.text(repair->value),
                     repair->kbit_per_second,
                     repair->side_effect.empty() ? "" : "; but " + repair->side_effect);
}

std::string tell_remedies(const Explanation& explanation) {
  const auto& [tried, remedies, repair] = explanation.prescription;
  if (tried == 0 && explanation.cell.tally.programs)
    return "Any remedy lies in the programs. To have their own settings tried, list values of "
           "their command or env under \"tune\".";
  if (tried == 0)
    return "Nothing helps: this transport has no setting that makes a difference here.";
  if (remedies.empty()) {
    return fmt::format(
        "{}: of the changes that were tried ({}), none clearly gains on fresh seeds without being "
        "disqualified.",
        explanation.diagnosis.unclear.empty() ? "Nothing helps"
                                              : "It takes more --runs to tell what helps",
        tried);
  }
  const Metric& metric = explanation.metric;
  const double now = metric.merit(explanation.value);
  const bool gains_most = 4 * (metric.merit(remedies[0].value) - now) >
                          3 * (metric.merit(explanation.diagnosis.floor) - now);
  return fmt::format(
      "The best of the changes that were tried ({}) gives {}, at {:.1f} kbit/s{}. "
      "Each one below also gained on fresh seeds.",
      tried, metric.text(remedies[0].value), remedies[0].kbit_per_second,
      gains_most && remedies[0].settings[0].starts_with("transports.")
          ? ": most of what there is to gain lies in the transport's settings"
          : "");
}

reports::Table cause_table(const Explanation& explanation) {
  reports::Table table{
      "Causes", {{"cause"}, {"without it", true}, {"a change of", true}, {"the experiment"}}};
  const Metric& metric = explanation.metric;
  for (const auto& [key, taken_away, without] : explanation.diagnosis.causes)
    table.rows.push_back(
        {key, metric.text(without), change_text(metric, explanation.value, without), taken_away});
  return table;
}

reports::Table remedy_table(const Explanation& explanation) {
  const Metric& metric = explanation.metric;
  const std::vector<Remedy>& remedies = explanation.prescription.remedies;
  reports::Table table{"Remedies",
                       {{"gives", true},
                        {"a change of", true},
                        {"on fresh seeds", true},
                        {"kbit/s", true},
                        {"cost", true},
                        {"with"}}};
  const bool has_side_effects =
      std::ranges::any_of(remedies, [](const Remedy& each) { return !each.side_effect.empty(); });
  if (has_side_effects) table.columns.push_back({"but"});
  const double usual = explanation.cell.kbit_per_second();
  for (const Remedy& remedy : remedies) {
    table.rows.push_back(
        {metric.text(remedy.value), change_text(metric, explanation.value, remedy.value),
         change_text(metric, remedy.fresh_before, remedy.fresh_value),
         fmt::format("{:.1f}", remedy.kbit_per_second),
         usual > 0 ? fmt::format("{:+.0f}%", 100 * (remedy.kbit_per_second / usual - 1)) : "-",
         set_flags_of(remedy)});
    if (has_side_effects) table.rows.back().push_back(remedy.side_effect);
  }
  return table;
}

}  // namespace

reports::Section to_section(const Explanation& explanation) {
  const bool is_flawed = !flaws_of(explanation.cell).empty();
  reports::Section section{explanation.cell.label(),
                           {tell_figure(explanation)},
                           {cause_table(explanation), remedy_table(explanation)}};
  if (!explanation.missed_share.empty()) {
    section.paragraphs.insert(
        section.paragraphs.begin(),
        fmt::format(
            "No transport could meet the deadline of {} on this path, so latency is explained.",
            explanation.missed_share));
  }
  if (!explanation.cell.untested.empty())
    section.paragraphs.push_back("It is untested: " + tell_untested(explanation.cell) + ".");
  if (const std::string warning = tell_blind_spot(explanation); !warning.empty())
    section.paragraphs.push_back(warning);
  if (is_flawed) section.paragraphs.push_back(tell_flaw(explanation));
  if (!has_room(explanation)) return section;
  section.paragraphs.push_back(tell_causes(explanation));
  section.paragraphs.push_back(tell_remedies(explanation));
  if (const auto& remedies = explanation.prescription.remedies; !remedies.empty())
    section.snippets.push_back({"To run the best, add", set_flags_of(remedies[0])});
  return section;
}

}  // namespace squall::sim
