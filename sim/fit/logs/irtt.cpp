#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "squall/sim/fit/logs/hosts.hpp"
#include "squall/sim/fit/logs/send_times.hpp"

namespace squall::sim {
namespace {

using IrttJson = nlohmann::json;

/// One-way delays carry the offset between two clocks. If that is small, neither is negative, and
/// the fastest each way are alike.
bool clocks_agree(const std::vector<std::pair<Duration, Duration>>& delays) {
  Duration up = 24h;
  Duration down = 24h;
  for (const auto& delay : delays) {
    up = std::min(up, delay.first);
    down = std::min(down, delay.second);
  }
  return up > 0s && down > 0s && up <= 3 * down && down <= 3 * up;
}

std::optional<Duration> nanoseconds_at(const IrttJson& object, Words path) {
  const IrttJson* value = &object;
  for (const std::string_view key : path) {
    if (!value->contains(key)) return std::nullopt;
    value = &(*value)[key];
  }
  if (!value->is_number_integer()) return std::nullopt;
  return std::clamp<Duration>(Duration(value->get<std::int64_t>()), -24h, 1'000'000h);
}

void add_round_trip(const IrttJson& trip, std::vector<Probe>& probes, OneWay& one_way) {
  const std::string lost = trip.contains("lost") ? trip["lost"].dump() : "";
  const auto round_trip = has_text(lost, "true") ? never : nanoseconds_at(trip, {"delay", "rtt"});
  if (!round_trip)
    throw BadInput(
        fmt::format("round_trips[{}]: is not lost, and has no delay.rtt", probes.size()));
  require_room_for(probes.size() + 1);
  auto sent = nanoseconds_at(trip, {"timestamps", "client", "send", "monotonic"});
  if (!sent) sent = nanoseconds_at(trip, {"timestamps", "client", "send", "wall"});
  probes.push_back({sent.value_or(unstamped),
                    round_trip == never ? never : std::clamp<Duration>(*round_trip, 0s, 24h)});
  if (has_text(lost, "true_up")) ++one_way.lost_up;
  if (has_text(lost, "true_down")) ++one_way.lost_down;
  const auto up = nanoseconds_at(trip, {"delay", "send"});
  const auto down = nanoseconds_at(trip, {"delay", "receive"});
  if (round_trip != never && up && down) one_way.delays.emplace_back(*up, *down);
}

ProbeLog read_irtt(std::string_view text, const LogOptions& options) {
  ProbeLog log{.format = "irtt", .runs = {{}}};
  OneWay one_way;
  IrttJson part;  // The key at the top that is being read.
  IrttJson kept;
  // Each round trip is dropped once it is read, so that the file is never in memory twice.
  const auto take = [&](int depth, IrttJson::parse_event_t event, IrttJson& value) {
    if (depth > 32) throw BadInput("is nested too deeply to be irtt's JSON");
    if (depth == 1 && event == IrttJson::parse_event_t::key) part = value;
    if (event != IrttJson::parse_event_t::object_end) return true;
    if (depth == 1 && (part == "config" || part == "stats")) kept.update(value);
    if (depth != 2 || part != "round_trips") return true;
    add_round_trip(value, log.runs[0], one_way);
    return false;
  };
  try {
    part = IrttJson::parse(text, take);
  } catch (const IrttJson::parse_error& error) {
    if (error.byte < text.size())
      throw BadInput(fmt::format("is irtt's JSON, but damaged at byte {}", error.byte));
    log.remarks.emplace_back("The file is cut short; its whole round trips are read.");
  } catch (const IrttJson::out_of_range&) {
    throw BadInput("is irtt's JSON, but has a number that is too large");
  }
  const auto count = [&](std::string_view key) {
    return static_cast<std::uint64_t>(
        std::max(nanoseconds_at(kept, {key}).value_or(0s), 0ns).count());
  };
  log.duplicates = count("duplicates");
  log.out_of_order = count("late_packets");
  const std::string address = kept["remote_address"].is_string() ? kept["remote_address"] : "";
  LogHosts hosts;
  if (!address.empty()) hosts.add({address, host_in(address).address});
  hosts.choose(options, log);

  if (std::ssize(one_way.delays) != std::ranges::count(log.runs[0], false, &Probe::is_lost))
    one_way.delays.clear();
  if (!clocks_agree(one_way.delays)) {
    one_way.delays.clear();
    log.remarks.emplace_back(
        "The two ends' clocks do not plainly agree, so the one-way delays are left out.");
  }
  if (one_way.lost_up + one_way.lost_down > 0 || !one_way.delays.empty())
    log.one_way = std::move(one_way);
  const auto interval = nanoseconds_at(kept, {"params", "interval"});
  settle_send_times(log, options, {interval > 0s ? interval : std::nullopt});
  return log;
}

bool is_irtt(std::string_view start) {
  const auto first = LogLines(start).next();
  if (!first || first->text[first->text.find_first_not_of(" \t")] != '{') return false;
  return (has_text(start, "\"round_trips\"") && has_text(start, "\"seqno\"")) ||
         (has_text(start, "\"irtt\"") && has_text(start, "\"json_format\""));
}

}  // namespace

const LogFormat irtt_format{"irtt's results", is_irtt, read_irtt};

}  // namespace squall::sim
