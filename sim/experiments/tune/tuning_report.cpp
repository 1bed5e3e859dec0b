#include "squall/sim/experiments/tune/tuning_report.hpp"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "squall/reports/render/render.hpp"
#include "squall/reports/result/wording.hpp"
#include "squall/reports/verdict/answer.hpp"
#include "squall/reports/verdict/failures.hpp"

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
  return "the " + metric.value_or(reports::Metric::latency("")).name();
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
  reports::Table table{fmt::format("The front of {} against bandwidth", figure_name(tuning)),
                       {{"", true},
                        {"kbit/s", true},
                        {metric ? metric->heading() : "p99 ms", true},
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

/// What to use, and what it gives at its worst sweep point, in plain words.
std::string plain_verdict(const Tuning& tuning) {
  const reports::Metric metric = front_metric(tuning).value_or(reports::Metric::latency(""));
  const reports::Result& result = tuning.confirmation;
  const auto value = [&](const reports::Cell& cell) { return metric.of(cell, result.deadlines); };
  const reports::Cell& worst = *std::ranges::min_element(
      result.cells, {}, [&](const reports::Cell& each) { return metric.merit(value(each)); });
  const std::string choice = tuning.best.name + (tuning.advice.empty() ? " as it is" : ", tuned");
  const std::string means = tuning.advice.empty() ? "" : " That takes " + tuning.advice + ".";
  const std::string outcome = fmt::format("{}{}, for {:.0f} kbit/s", metric.clause(value(worst)),
                                          at_point(worst), worst.kbit_per_second());
  if (!tuning.met && !tuning.best.flaws.empty())
    return fmt::format(
        "FAILED. None of {} candidates meets the goal. Even the nearest {}. squall explain also "
        "tries changes to the game.",
        tuning.tried, tuning.best.flaws);
  if (!tuning.met)
    return fmt::format("FAILED. None of {} candidates meets the goal. The nearest is {}: {}.{}",
                       tuning.tried, choice, outcome, means);
  const char* const lag = tuning.game.empty() ? "" : "has the least lag, and ";
  return fmt::format(
      "Use {}: {}.{} Of {} candidates it {}is the cheapest that {}, and fresh seeds confirm it.",
      choice, outcome, means, tuning.tried, lag,
      tuning.has_goal ? "meets the goal" : "does as well as any");
}

reports::Plot front_plot(const Tuning& tuning) {
  const reports::Metric metric = front_metric(tuning).value_or(reports::Metric::latency(""));
  const double scale = metric.unit == reports::Metric::Unit::share ? 100 : 1;
  const char* const unit = metric.unit == reports::Metric::Unit::milliseconds ? ", ms" : "";
  reports::Plot plot{"What more bandwidth buys", "bandwidth, kbit/s for one player",
                     metric.heading() + (scale > 1 ? ", %" : unit), true};
  for (const Candidate& each : tuning.shown_front()) {
    const std::optional<double> value =
        front_metric(tuning) ? front_figure(tuning, each) : each.p99_ms;
    if (value && std::isfinite(*value))
      plot.points.push_back({tuning.met ? "The winner" : "The nearest",
                             metric.in_words(value) + " with " + each.label(), each.kbit_per_second,
                             scale * *value, each.json == tuning.best.json});
  }
  return plot;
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
      {plain_verdict(tuning), ruling_of(tuning).summary, answer(tuning.confirmation),
       fmt::format(
           R"(In the charts, which are of fresh seeds, "{}" is this one, and "front 1" and so on are the rows of the table below.)",
           tuning.best.name)}};
  section.snippets.push_back(
      {tuning.met ? R"(For "transports")" : R"(The nearest, for "transports")", tuning.best.json});
  if (!tuning.game.empty()) section.snippets.push_back({R"(In "game")", game_json(tuning).dump()});
  if (!tuning.calls.empty()) section.snippets.push_back({"As calls", tuning.calls});
  if (const reports::Plot plot = front_plot(tuning); !plot.points.empty()) section.plots = {plot};
  return section;
}

reports::Brief brief_of(const Tuning& tuning) {
  constexpr std::ptrdiff_t rows_before_winner = 3;
  reports::Table front = front_table(tuning);
  const auto winner = std::ranges::find(front.rows, tuning.best.label(),
                                        [](const auto& row) { return row.back(); });
  // So that what tells the rows apart has room.
  const std::vector<Candidate>& shown = tuning.shown_front();
  for (std::size_t row = 0; shown.size() > 1 && row < shown.size(); ++row) {
    Candidate own = shown[row];
    std::erase_if(own.changes, [&](const reports::Setting& change) {
      return std::ranges::all_of(shown, [&](const Candidate& other) {
        return std::ranges::count(other.changes, change) > 0;
      });
    });
    if (own.changes.size() < shown[row].changes.size())
      front.columns.back().heading = "transport, and the options that differ";
    front.rows[row].back() = own.label();
  }
  if (winner != front.rows.end()) {
    (*winner)[0] = "> " + (*winner)[0];
    front.rows.erase(front.rows.begin(),
                     winner - std::min(winner - front.rows.begin(), rows_before_winner));
  }
  // What a step costs is among the details.
  constexpr std::ptrdiff_t price = 3;
  front.columns.erase(front.columns.begin() + price);
  for (auto& row : front.rows) row.erase(row.begin() + price);
  reports::Brief brief{.result = &tuning.confirmation,
                       .tells_expectations = false,
                       .verdict = {plain_verdict(tuning)},
                       .tables = {front}};
  const std::vector<reports::Failure> failures = failures_of(tuning.confirmation);
  if (!tuning.met && !failures.empty() && failures[0].violation == nullptr)
    brief.verdict.push_back(failures[0].text);
  std::ranges::copy(remarks(tuning), std::back_inserter(brief.verdict));
  brief.snippets.push_back({R"(For "transports":)", reports::wrapped(tuning.best.json, "", "\"")});
  if (!tuning.game.empty()) brief.snippets.push_back({R"(In "game":)", game_json(tuning).dump()});
  return brief;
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
  std::string text = reports::wrapped(plain_verdict(tuning)) + "\n";
  if (const reports::Table front = front_table(tuning); !front.rows.empty())
    text += fmt::format("{}\n{}{}\n", reports::printable(front.title), to_text(front),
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
