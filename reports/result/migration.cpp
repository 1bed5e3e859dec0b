#include "squall/reports/result/migration.hpp"

#include "squall/reports/result/json_members.hpp"

namespace squall::reports {
namespace {

/// Calls `visit` on what is said of all messages, of each flow's and of each group's.
void for_each_part(Json& whole, Json& owner, const char* in_group, const auto& visit) {
  visit(whole);
  for (Json& flow : owner.at("flows")) visit(flow);
  for (Json& group : owner.at("groups")) visit(in_group == nullptr ? group : group.at(in_group));
}

void for_each_traffic(Json& tally, const auto& visit) {
  for_each_part(tally.at("all"), tally, "traffic", visit);
}

/// Squall 0.1 did not say how long a missing message had waited, nor in which flow an open
/// connection refused one. So the worst is taken.
void estimate_remainders(Json& tally, const Json& flows) {
  const std::uint64_t turned_away = tally.at("counters").value("refused_while_open", 0ULL);
  for_each_traffic(tally, [&](Json& traffic) {
    const Messages messages = traffic.at("messages");
    const Wide known = Wide{messages.delivered} + messages.refused + messages.abandoned;
    const auto rest =
        static_cast<std::uint64_t>(messages.sent - std::min(known, Wide{messages.sent}));
    traffic["remainder"] = Remainder{rest, 0, rest, std::min(messages.refused, turned_away)};
  });
  for (std::size_t i = 0; i < std::min(flows.size(), tally["flows"].size()); ++i) {
    const std::string reliability = flows.at(i).value("reliability", "reliable");
    if (reliability != "reliable" && reliability != "critical")
      tally["flows"][i]["remainder"]["missed"] = 0;
  }
}

/// Squall 0.1 wrote 0 where nothing was measured, and had a coarser t for its intervals. These
/// figures are worked out again from the tally.
void drop_rough_figures(Json& figures) {
  if (!figures.is_structured()) return;
  for (Json& item : figures) drop_rough_figures(item);
  if (figures.is_array()) return;
  for (auto item = figures.begin(); item != figures.end();) {
    const bool is_rough = *item == 0 || item.key() == "low" || item.key() == "high";
    item = is_rough ? figures.erase(item) : std::next(item);
  }
}

}  // namespace

void migrate(Json& written, const Json& scenario, Cell& cell) {
  cell.lists_what_is_untested =
      written.contains("sampling") ||
      std::ranges::none_of(written.at("findings"),
                           [](const Json& finding) { return finding.at("id") == "event-ignored"; });
  cell.has_estimates = !written.at("tally").at("all").contains("remainder");
  if (!cell.has_estimates) return;
  estimate_remainders(written["tally"], scenario.value("traffic", Json::array()));
  for (const auto& [key, figures] : written.items()) {
    if (key != "tally" && key != "sweep" && key != "expectations") drop_rough_figures(figures);
  }
}

void drop_estimates(Json& written) {
  for_each_traffic(written["tally"], [](Json& traffic) { traffic.erase("remainder"); });
  for_each_part(written, written, nullptr, [](Json& part) {
    for (const char* key : {"lost", "late"}) part["messages"].erase(key);
    for (const char* key : {"delivered", "disqualified", "not_allowed"}) part.erase(key);
  });
}

}  // namespace squall::reports
