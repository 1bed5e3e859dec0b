#include "squall/sim/experiments/tune/tuning_report.hpp"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "squall/reports/render/render.hpp"
#include "squall/reports/verdict/answer.hpp"

namespace squall::sim {
namespace {

const std::optional<reports::Metric>& front_metric(const Tuning& tuning) {
  return tuning.goal_metric ? tuning.goal_metric : tuning.metric;
}

std::optional<double> front_figure(const Tuning& tuning, const Candidate& candidate) {
  return tuning.goal_metric ? candidate.goal_figure : candidate.figure;
}

std::string figure_name(const Tuning& tuning) {
  const auto& metric = front_metric(tuning);
  return metric ? metric->path : "p99";
}

/// In kbit/s for each point of a share, or each millisecond or count, gained on the row before.
std::optional<double> price_at(const Tuning& tuning, std::size_t row) {
  const std::vector<Candidate>& front = tuning.shown_front();
  const auto& metric = front_metric(tuning);
  if (row == 0) return std::nullopt;
  const Candidate& own = front[row];
  const Candidate& before = front[row - 1];
  double gain = before.p99_ms - own.p99_ms;
  if (metric) {
    gain = metric->merit(front_figure(tuning, own)) - metric->merit(front_figure(tuning, before));
    if (metric->unit == reports::Metric::Unit::share) gain *= 100;
  }
  if (!std::isfinite(gain) || gain <= 0) return std::nullopt;
  return (own.kbit_per_second - before.kbit_per_second) / gain;
}

reports::Table front_table(const Tuning& tuning) {
  const auto& metric = front_metric(tuning);
  constexpr std::array prices{"kbit/s a point", "kbit/s a ms", "kbit/s for one"};
  const auto unit = metric ? metric->unit : reports::Metric::Unit::milliseconds;
  reports::Table table{
      fmt::format("The front of {} against bandwidth", metric ? metric->path : "latency"),
      {{"", true},
       {"kbit/s", true},
       {metric ? metric->path : "p99 ms", true},
       {prices.at(static_cast<std::size_t>(unit)), true},
       {"goal"},
       {"transport and options"}}};
  for (const Candidate& each : tuning.shown_front()) {
    const char* missed = tuning.has_goal ? "missed" : "";
    const char* met = tuning.has_goal ? "met" : "best";
    const auto price = price_at(tuning, table.rows.size());
    table.rows.push_back(
        {std::to_string(table.rows.size() + 1), fmt::format("{:.1f}", each.kbit_per_second),
         metric ? metric->text(front_figure(tuning, each)) : fmt::format("{:.1f}", each.p99_ms),
         price ? fmt::format("{:.2f}", *price) : "", each.meets_goal() ? met : missed,
         each.label()});
  }
  return table;
}

std::string front_legend(const Tuning& tuning) {
  std::string text = fmt::format(
      "Bandwidth is the mean over the sweep points, and {} the worst.\nThe next column is what the "
      "gain on the row above costs.\n",
      reports::printable(figure_name(tuning)));
  if (tuning.dropped == 0) return text;
  return text +
         fmt::format(
             "{} candidates were dropped after a few runs; --exhaustive runs each in full.\n",
             tuning.dropped);
}

std::string disqualifications(const Tuning& tuning) {
  if (tuning.disqualified.empty()) return "";
  const Candidate& cheapest = tuning.disqualified.front();
  const bool has_untested = std::ranges::any_of(tuning.disqualified, &Candidate::is_untested);
  return fmt::format("Disqualified{}: {} of {} candidates. The cheapest of those, {}, {}.",
                     has_untested ? " or untested" : "", tuning.disqualified.size(), tuning.tried,
                     cheapest.label() + (cheapest.changes.empty() ? " as written" : ""),
                     cheapest.flaws);
}

std::string harm_done(const Tuning& tuning) {
  if (tuning.harmful.empty()) return "";
  const Candidate& first = tuning.harmful.front();
  return fmt::format(
      "Passed over for harming a flow or group: {} of {} candidates. The best of those, {}, {}. An "
      "expectation on that flow or group would allow it.",
      tuning.harmful.size(), tuning.tried, first.label(), first.harm);
}

/// What was ruled out on the way to the winner, in a paragraph for each reason.
std::vector<std::string> remarks(const Tuning& tuning) {
  std::vector<std::string> all{disqualifications(tuning), harm_done(tuning)};
  if (!tuning.missed_share.empty()) {
    all.push_back(fmt::format(
        "Hardly a message meets the deadline of {}, so the candidates are compared by latency.",
        tuning.missed_share));
  }
  std::erase(all, "");
  return all;
}

std::string tell_game_settings(const Tuning& tuning) {
  if (tuning.game.empty()) return "";
  std::vector<std::string> settings;
  settings.reserve(tuning.game.size());
  for (const reports::Setting& each : tuning.game) settings.push_back(each.key + "=" + each.text());
  const char* found = tuning.has_goal ? "The least lag that meets the goal"
                                      : "The least lag that does as well as any";
  return fmt::format("{} is with {}. ", tuning.met ? found : "The nearest",
                     reports::listed(settings));
}

std::string tell_winner(const Tuning& tuning) {
  if (!tuning.has_goal && tuning.met) {
    return fmt::format(
        "The best of {} candidates by {}, and the cheapest that is so good, on fresh seeds:",
        tuning.tried, figure_name(tuning));
  }
  const std::string passed_over =
      tuning.unconfirmed == 0
          ? ""
          : fmt::format(" ({} met it at first, but not on fresh seeds)", tuning.unconfirmed);
  return tuning.met
             ? fmt::format(
                   "The cheapest of {} candidates that meets the goal{}, confirmed on fresh seeds:",
                   tuning.tried, passed_over)
             : fmt::format("None of {} candidates meets the goal{}. The nearest, on fresh seeds:",
                           tuning.tried, passed_over);
}

std::string headline(const Tuning& tuning) {
  return tell_game_settings(tuning) + tell_winner(tuning);
}

/// As they are written under `game`.
Json game_json(const Tuning& tuning) {
  Json json;
  for (const auto& [key, value] : tuning.game)
    json[key.substr(key.find('.') + 1)] = Json::parse(value);
  return json;
}

}  // namespace

reports::Ruling ruling_of(const Tuning& tuning) {
  const std::string verdict = headline(tuning) + " " + tuning.best.label() + ".";
  reports::Ruling ruling{front_table(tuning), verdict, {{"tune", "goal"}}};
  for (const std::string& each : remarks(tuning)) ruling.summary += " " + each;
  if (!tuning.met) ruling.checks[0].problems.push_back(ruling.summary);
  return ruling;
}

reports::Section winner_section(const Tuning& tuning) {
  reports::Section section{
      tuning.met ? "The winner: " + tuning.best.label() : "None met the goal",
      {ruling_of(tuning).summary, answer(tuning.confirmation),
       fmt::format(
           R"(In the charts, which are of fresh seeds, "{}" is this one and "front N" is row N of the front.)",
           tuning.best.name)}};
  section.snippets.push_back(
      {tuning.met ? R"(For "transports")" : R"(The nearest, for "transports")", tuning.best.json});
  if (!tuning.game.empty()) section.snippets.push_back({R"(In "game")", game_json(tuning).dump()});
  if (!tuning.calls.empty()) section.snippets.push_back({"As calls", tuning.calls});
  return section;
}

std::string to_json(const Tuning& tuning, const reports::Result& result) {
  const auto describe = [&](const Candidate& each) {
    Json json{{"transport", Json::parse(each.json)},
              {"kbit_per_second", each.kbit_per_second},
              {"p99_ms", each.p99_ms},
              {"meets_goal", each.meets_goal()}};
    if (tuning.metric) json["value"] = each.figure ? Json(*each.figure) : Json();
    if (tuning.goal_metric)
      json["goal_value"] = each.goal_figure ? Json(*each.goal_figure) : Json();
    return json;
  };
  Json file{{"format", reports::result_format},
            {"tune",
             {{"met", tuning.met},
              {"candidates", tuning.tried},
              {"dropped", tuning.dropped},
              {"disqualified", tuning.disqualified.size()},
              {"harmful", tuning.harmful.size()},
              {"best", describe(tuning.best)},
              {"calls", tuning.calls},
              {"front", Json::array()}}}};
  if (!tuning.game.empty()) file["tune"]["game"] = game_json(tuning);
  if (tuning.metric) file["tune"]["metric"] = tuning.metric->path;
  for (const Candidate& each : tuning.front) file["tune"]["front"].push_back(describe(each));
  for (const Candidate& each : tuning.goal_front)
    file["tune"]["goal_front"].push_back(describe(each));
  file.update(Json::parse(reports::to_json(result)));
  return reports::pretty(file);
}

std::string to_terminal(const Tuning& tuning) {
  std::string text;
  if (const reports::Table front = front_table(tuning); !front.rows.empty())
    text = fmt::format("{}\n{}{}\n", reports::printable(front.title), to_text(front),
                       front_legend(tuning));
  for (const std::string& each : remarks(tuning)) text += reports::printable(each) + "\n\n";
  reports::Result confirmation = tuning.confirmation;
  confirmation.name.clear();
  return text + fmt::format(
                    "{}\n\n{}\nFor \"transports\":\n{}\n{}{}", reports::printable(headline(tuning)),
                    reports::to_terminal(confirmation), reports::printable(tuning.best.json),
                    tuning.game.empty() ? "" : "\nIn \"game\":\n" + game_json(tuning).dump() + "\n",
                    tuning.calls.empty() ? "" : "\nAs calls:\n" + tuning.calls);
}

}  // namespace squall::sim
