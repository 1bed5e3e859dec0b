#include "squall/sim/fit/fitted_scenario.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "squall/sim/base/units.hpp"
#include "squall/sim/experiments/study/study.hpp"

namespace squall::sim {
namespace {

/// Makes names from those of files. A name is a step in dotted paths, so it has no dot.
class FileNamer {
 public:
  std::string name_for(const std::filesystem::path& file) {
    std::string stem = file.stem().string();
    std::ranges::replace_if(
        stem,
        [](unsigned char letter) {
          return letter < 128 && std::isalnum(letter) == 0 && letter != '_';
        },
        '-');
    // A number would be taken for a place in a list.
    if (stem.find_first_not_of("0123456789") == std::string::npos) stem = "file" + stem;
    // As it will be written, with any bytes that are not UTF-8 replaced.
    stem = Json::parse(reports::pretty(stem)).get<std::string>();
    std::string name = stem;
    for (int copy = 2; !taken_.insert(lowercase(name)).second; ++copy)
      name = fmt::format("{}-{}", stem, copy);
    return name;
  }

 private:
  std::set<std::string> taken_;
};

std::string title_of(const FittedParts& parts) {
  std::vector<std::string> names;
  names.reserve(parts.logs.size() + parts.captures.size());
  for (const auto& [file, fit] : parts.logs)
    names.push_back(std::filesystem::path(file).filename().string());
  for (const auto& [file, capture] : parts.captures)
    names.push_back(std::filesystem::path(file).filename().string());
  if (names.size() > 3) return fmt::format("Fitted from {} files", names.size());
  return fmt::format("Fitted from {}", fmt::join(names, ", "));
}

void write_links(const FittedParts& parts, Json& scenario) {
  if (parts.logs.empty()) {
    scenario["link"] = {{"profile", "wifi"}};
  } else if (parts.logs.size() == 1) {
    scenario["link"] = parts.logs.front().second.model.json();
  } else {
    FileNamer namer;
    for (const auto& [file, fit] : parts.logs) {
      scenario["clients"].push_back(
          {{"name", namer.name_for(file)}, {"count", 1}, {"link", fit.model.json()}});
    }
  }
}

/// What the server sends is mostly state, which a newer message replaces.
void send_state_unreliably(Json& flow) {
  constexpr std::uint32_t fits_any_datagram = 1100;
  Reading reading;
  Flow read;
  declare_flow(Value::to_read(flow, reading), {}, read);
  if (read.direction == down && read.max_size <= fits_any_datagram)
    flow.update({{"reliability", "unreliable"}, {"channel", 2}});
}

Json traffic_of(const FittedParts& parts) {
  Json traffic = Json::array();
  FileNamer namer;
  for (const auto& [file, capture] : parts.captures) {
    const std::string prefix = parts.captures.size() > 1 ? namer.name_for(file) + "-" : "";
    for (Json flow : flows_of(capture)) {
      flow["name"] = prefix + flow["name"].get<std::string>();
      send_state_unreliably(flow);
      traffic.push_back(std::move(flow));
    }
  }
  return traffic;
}

std::string whole_minutes(double seconds) {
  return fmt::format("{}min", std::ceil(std::min(seconds, 12 * 3600.0) / 60));
}

/// A run should outlast an outage and the recovery from it.
void outlast_outages(const FittedParts& parts, Json& scenario) {
  double longest = 0;
  for (const auto& [file, fit] : parts.logs) {
    for (const OutageClass& outage : fit.model.outages)
      longest = std::max(longest, outage.length_ms / 1000);
  }
  if (longest <= 15) return;
  scenario["duration"] = whole_minutes(4 * longest);
  scenario["drain"] = whole_minutes(2 * longest);
}

}  // namespace

FittedScenario write_fitted_scenario(const FittedParts& parts, const Json& starter) {
  Json scenario{{"name", title_of(parts)},
                {"duration", "1min"},
                {"drain", "30s"},
                {"transports", starter.at("transports")}};
  write_links(parts, scenario);
  scenario["traffic"] = parts.captures.empty() ? starter.at("traffic") : traffic_of(parts);
  outlast_outages(parts, scenario);

  FittedScenario fitted{reports::pretty(scenario), {}};
  read_study_text(fitted.text);
  if (parts.logs.empty()) {
    fitted.remarks.emplace_back(
        "With no log, the link is the profile \"wifi\", which is illustrative. Add a ping log.");
  }
  if (parts.captures.empty()) {
    fitted.remarks.emplace_back(
        "With no capture, the traffic is a made-up game's. Edit it, or add a capture of yours.");
  }
  return fitted;
}

}  // namespace squall::sim
