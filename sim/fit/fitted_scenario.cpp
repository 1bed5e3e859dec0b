#include "squall/sim/fit/fitted_scenario.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "squall/sim/keys/units.hpp"
#include "squall/sim/study/study.hpp"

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
    names.push_back(std::filesystem::path(file).filename());
  for (const auto& [file, capture] : parts.captures)
    names.push_back(std::filesystem::path(file).filename());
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

Json traffic_of(const FittedParts& parts) {
  Json traffic = Json::array();
  FileNamer namer;
  for (const auto& [file, capture] : parts.captures) {
    const std::string prefix = parts.captures.size() > 1 ? namer.name_for(file) + "-" : "";
    for (Json flow : flows_of(capture)) {
      flow["name"] = prefix + flow["name"].get<std::string>();
      traffic.push_back(std::move(flow));
    }
  }
  return traffic;
}

/// What the runs must be long enough for, in seconds.
struct TimeScales {
  explicit TimeScales(const FittedParts& parts) {
    for (const auto& [file, fit] : parts.logs) {
      slowest_delay = std::max(slowest_delay, fit.model.varies_over_ms / 1000);
      for (const OutageClass& outage : fit.model.outages) {
        longest_outage = std::max(longest_outage, outage.length_ms / 1000);
        rarest_outage = std::max(rarest_outage, outage.period_ms / 1000);
      }
    }
  }

  double slowest_delay = 0;
  double longest_outage = 0;
  double rarest_outage = 0;
};

std::int64_t whole_minutes(double seconds) {
  return static_cast<std::int64_t>(std::ceil(std::min(seconds, 12 * 3600.0) / 60));
}

/// Long enough to meet each outage several times, if a few seconds of work allow that. Returns the
/// seconds of all runs together.
double plan_runs(const TimeScales& scales, Json& scenario) {
  constexpr double affordable_work = 4e6;
  constexpr double least_runs = 10;
  constexpr double most_runs = 50;
  const double work_of_a_minute = total_work(read_study_text(reports::pretty(scenario)).cells);
  const double affordable = 60 * affordable_work / work_of_a_minute;
  const double wanted = std::max(8 * scales.rarest_outage, 300 * scales.slowest_delay);
  const double total = std::min(wanted, affordable);
  // A run should outlast an outage and the recovery from it.
  const double one_run = std::max({60.0, std::min(total / least_runs, 600.0), total / most_runs,
                                   std::min(4 * scales.longest_outage, total / 3)});
  const std::int64_t minutes = whole_minutes(one_run);
  const double seconds = 60 * static_cast<double>(minutes);
  const double runs = std::max({total / seconds, std::min(affordable / seconds, least_runs), 3.0});
  scenario["duration"] = fmt::format("{}min", minutes);
  scenario["runs"] = std::llround(runs);
  if (scales.longest_outage > 15)
    scenario["drain"] = fmt::format("{}min", whole_minutes(2 * scales.longest_outage));
  return seconds * std::round(runs);
}

}  // namespace

FittedScenario write_fitted_scenario(const FittedParts& parts, const Json& starter) {
  Json scenario{{"name", title_of(parts)},
                {"duration", "1min"},
                {"drain", "30s"},
                {"runs", 1},
                {"transports", starter.at("transports")}};
  write_links(parts, scenario);
  scenario["traffic"] = parts.captures.empty() ? starter.at("traffic") : traffic_of(parts);
  const TimeScales scales(parts);
  const double seconds = plan_runs(scales, scenario);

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
  if (seconds < 2 * scales.rarest_outage) {
    fitted.remarks.push_back(
        fmt::format("The runs last {} in all, and the rarest outage comes about every {}. Raise "
                    "--runs to be sure of meeting it.",
                    spell_roughly(1000 * seconds), spell_roughly(1000 * scales.rarest_outage)));
  }
  return fitted;
}

}  // namespace squall::sim
