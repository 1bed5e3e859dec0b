#include "squall/sim/web/replies.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "squall/reports/render/chart_data.hpp"
#include "squall/reports/render/compact_table.hpp"
#include "squall/reports/render/markup.hpp"
#include "squall/reports/result/wording.hpp"
#include "squall/reports/verdict/highlights.hpp"

namespace squall::sim::web {
namespace {

std::string compact_markup(const reports::Result& result) {
  if (result.cells.empty() || result.shard) return "";
  const auto [tables, legend] = reports::compact_table(result);
  std::string markup;
  for (const reports::Table& table : tables)
    markup += fmt::format("<p class=\"note\">{}</p>\n{}", reports::escape_markup(table.title),
                          to_html(table));
  return markup + "<p class=\"note\">" + reports::escape_markup(legend) + "</p>\n";
}

Json reply_with_advice(const reports::Result& result, const Json& remedies) {
  std::string markup;
  for (const reports::Section& section : result.sections)
    markup += section_markup(section, result.ruling && result.ruling->failed());
  return {{"markup", markup}, {"charts", reports::chart_data(result)}, {"remedies", remedies}};
}

double in_seconds(Time time) { return static_cast<double>(time / 10us) / 1e5; }

}  // namespace

Json reply_with_result(const reports::Result& result) {
  Json advised = Json::array();
  for (const reports::Highlight& each : highlights_of(result))
    advised.push_back(each.finding->set.value_or(std::vector<std::string>()));
  return {{"result", reports::to_json(result)},
          {"advised", advised},
          {"verdict", failures_markup(result) + answer_markup(result)},
          {"figures", compact_markup(result) + advice_markup(result)},
          {"charts", reports::chart_data(result)},
          {"scenario", reports::pretty(Json::parse(result.scenario))}};
}

Json reply_with_scenes(const std::vector<Scene>& scenes) {
  Json list = Json::array();
  for (const Scene& scene : scenes) {
    Json views = Json::array();
    for (const View& view : scene.views)
      views.push_back({in_seconds(view.at), in_seconds(view.shows), in_seconds(view.plays_until),
                       in_seconds(std::min(view.knows, view.plays_until)),
                       view.frames_rolled_back});
    Json incidents = Json::array();
    for (const Incident& incident : scene.incidents)
      incidents.push_back(
          {{"from", in_seconds(incident.from)},
           {"to", in_seconds(incident.to)},
           {"frames", incident.kind == Incident::Kind::rollback ? incident.count : 0},
           {"cause", incident.cause}});
    list.push_back({{"transport", scene.transport},
                    {"flow", scene.flow},
                    {"length", in_seconds(scene.length)},
                    {"views", std::move(views)},
                    {"incidents", std::move(incidents)}});
  }
  return {{"scenes", std::move(list)}};
}

Json reply_with_explanation(const api::Answer& answer) {
  const Json cell = Json::parse(answer.json)["cells"][0];
  const Json last = cell.value("latency", cell);
  Json found = last["remedies"];
  if (found.empty() && last.contains("repair")) found.push_back(last["repair"]);
  Json remedies = Json::array();
  for (const Json& remedy : found)
    remedies.push_back({{"label", reports::capitalised(remedy["name"].get<std::string>())},
                        {"settings", remedy["set"]}});
  return reply_with_advice(answer.result, remedies);
}

Json reply_with_tuning(const api::Answer& answer, std::size_t transport) {
  const Json tuning = Json::parse(answer.json)["tune"];
  std::vector settings{
      fmt::format("transports.{}={}", transport, tuning["best"]["transport"].dump())};
  const Json game = tuning.value("game", Json::object());
  for (const auto& [key, value] : game.items())
    settings.push_back(fmt::format("game.{}={}", key, value.dump()));
  const Json remedy{{"label", answer.failed ? "The nearest" : "The winner"},
                    {"settings", settings}};
  return reply_with_advice(answer.result, Json::array({remedy}));
}

Json reply_with_ruling(const reports::Ruling& ruling, const reports::Result& baseline) {
  return {{"summary", ruling.summary},
          {"markup", table_markup(ruling.table, "", 3, 12) + "<h3>As it was pinned</h3>\n" +
                         compact_markup(baseline)}};
}

}  // namespace squall::sim::web
