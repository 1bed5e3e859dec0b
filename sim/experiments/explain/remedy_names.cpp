#include "squall/sim/experiments/explain/remedy_names.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "squall/reports/result/wording.hpp"
#include "squall/sim/experiments/explain/game_changes.hpp"
#include "squall/sim/scenario/paths.hpp"

namespace squall::sim {
namespace {

/// `words` are as `Value::remedy` has them.
std::string words_for_value(const std::string& words, const std::string& value,
                            const std::string& flow = "") {
  std::istringstream choices(words);
  std::string chosen;
  while (std::getline(choices, chosen, '|') && !chosen.starts_with(value + "=") && !choices.eof())
    continue;
  if (chosen.starts_with(value + "=")) chosen.erase(0, value.size() + 1);
  return fmt::format(fmt::runtime(chosen), value, fmt::arg("flow", flow));
}

std::string name_of_filters(const Json& filters) {
  if (filters.empty()) return "sending no copies or parity";
  const Json& first = filters[0];
  if (first.value("type", "") == "fec")
    return fmt::format("adding {} parity to every {} packets", first.value("parity", 1),
                       first.value("data", 1));
  const int copies = first.value("copies", 2);
  return copies == 2 ? "sending every packet twice"
                     : fmt::format("sending every packet {} times", copies);
}

/// Empty for a key that only goes along with another.
std::string name_of_option(std::string key, const std::string& value,
                           const std::vector<KeyValues>& options) {
  if (key.starts_with("client.") || key.starts_with("server.")) key.erase(0, key.find('.') + 1);
  if (key == "filters") return name_of_filters(parse_setting_value(value));
  if (key == "traps")
    return value == "[]" ? "mending BigWorld's bugs" : "mending one of BigWorld's bugs";
  const auto option = std::ranges::find_if(
      options, [&](const KeyValues& each) { return each.path == key && !each.remedy.empty(); });
  return option == options.end() ? "" : words_for_value(option->remedy, value);
}

bool sends_a_flow_unreliably(const std::string& setting) {
  return setting.ends_with(".reliability=unreliable");
}

}  // namespace

std::string name_of_change(const std::vector<std::string>& settings, const Scenario& scenario,
                           const Protocol& protocol) {
  std::vector<std::string> names;
  std::vector<std::string> unnamed;
  for (const std::string& setting : settings) {
    const std::string path = setting.substr(0, setting.find('='));
    const std::string value = setting.substr(path.size() + 1);
    const std::size_t second = path.find('.') + 1;
    const std::string own = path.substr(path.find('.', second) + 1);
    const std::string key = path.substr(path.rfind('.') + 1);
    // It only lets a flow's own change take effect.
    if (own == "unreliable" && std::ranges::any_of(settings, sends_a_flow_unreliably)) continue;
    std::string name;
    if (path.starts_with("transports.")) {
      name = name_of_option(own, value, protocol.search.options);
    } else if (path.starts_with("game.") && scenario.game) {
      name = name_of_option(path, value, scenario.game->values);
    } else {
      name = words_for_value(words_for_game_key(key), value,
                             path.substr(second, path.size() - key.size() - 1 - second));
    }
    if (name.empty()) unnamed.push_back(fmt::format("setting {} to {}", key, value));
    if (!name.empty() && std::ranges::count(names, name) == 0) names.push_back(name);
  }
  return reports::listed(names.empty() ? unnamed : names);
}

}  // namespace squall::sim
