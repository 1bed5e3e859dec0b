#include "squall/sim/experiments/scene/incident_causes.hpp"

#include <fmt/format.h>

#include "squall/sim/base/units.hpp"
#include "squall/sim/scenario/per_client.hpp"

namespace squall::sim {
namespace {

const char* how_it_was_lost(Drop drop) {
  switch (drop) {
    case Drop::oversize:
      return ", as too large for the path";
    case Drop::queue:
      return ", in a full queue";
    case Drop::egress:
      return ", at the server's full uplink";
    case Drop::address:
      return ", to an address that had changed";
    case Drop::outage:
      return ", in an outage";
    case Drop::socket:
      return ", in a full socket";
    case Drop::policer:
      return ", to a limit on the rate";
    default:
      return "";
  }
}

}  // namespace

IncidentCauses::IncidentCauses(const Scenario& scenario, std::uint32_t client, Direction direction)
    : scenario_(scenario),
      client_(client),
      direction_(direction),
      waits_for_all_(scenario.game && std::holds_alternative<LockstepRules>(scenario.game->kind)) {}

void IncidentCauses::observe(const Happening& happening) {
  if (happening.kind != Happening::Kind::sent && happening.kind != Happening::Kind::turned_away)
    return;
  const auto arrivals = happening.fate.arrivals();
  const Trip trip{arrivals.empty() ? never : arrivals[0].arrives, happening.fate.drop,
                  happening.client, happening.direction};
  if (trip.client == client_ || brings_news(trip)) trips_.emplace(happening.time, trip);
}

bool IncidentCauses::brings_news(const Trip& trip) const {
  return waits_for_all_ || (trip.client == client_ && trip.direction == direction_);
}

std::string IncidentCauses::way_of(const Trip& trip) const {
  const char* const way = trip.direction == up ? "from" : "to";
  if (trip.client == client_) return fmt::format("{} this player", way);
  if (scenario_.groups.size() == 1) return fmt::format("{} another player", way);
  return fmt::format("{} a player of {}", way, group_with(scenario_, trip.client).name);
}

std::string IncidentCauses::tell(const Incident& incident) const {
  std::vector<const Trip*> lost;
  std::pair<Duration, const Trip*> slowest{};
  std::uint64_t lost_back = 0;
  std::uint64_t came_meanwhile = 0;
  for (auto at = trips_.lower_bound(incident.since); at != trips_.end() && at->first < incident.to;
       ++at) {
    const auto& [sent, trip] = *at;
    if (!brings_news(trip)) {
      lost_back += trip.drop == Drop::no ? 0 : 1;
    } else if (trip.drop != Drop::no) {
      lost.push_back(&trip);
    } else if (trip.arrives != never) {
      const Duration least =
          group_with(scenario_, trip.client).link[trip.direction].usual.delay.min;
      if (trip.arrives - sent - least > slowest.first)
        slowest = {trip.arrives - sent - least, &trip};
      came_meanwhile += trip.arrives > incident.from && trip.arrives < incident.to ? 1 : 0;
    }
  }
  std::string text;
  if (!lost.empty()) {
    const bool is_one_way = std::ranges::all_of(
        lost, [&](const Trip* each) { return way_of(*each) == way_of(*lost[0]); });
    text = fmt::format("{}{} {} lost{}.", count_of(lost.size(), "packet"),
                       is_one_way ? " " + way_of(*lost[0]) : "", lost.size() == 1 ? "was" : "were",
                       how_it_was_lost(lost[0]->drop));
    if (!is_one_way) text += " The first was " + way_of(*lost[0]) + ".";
    if (incident.kind == Incident::Kind::freeze && incident.count > 1 && came_meanwhile > 0)
      text += fmt::format(
          " Later ones arrived, but waited for the resend, and then {} updates came at once.",
          incident.count);
  }
  const Duration noticeable = std::max((incident.to - incident.from) / 3, Duration(15ms));
  if (slowest.first >= noticeable)
    text += fmt::format(" The network held a packet {} up by {} ms.", way_of(*slowest.second),
                        slowest.first / 1ms);
  if (!text.empty()) return std::string(trimmed(text));
  return fmt::format(
      "Nothing on its way was lost or much delayed{}. The wait was in the transport, or on a "
      "computer.",
      lost_back == 0 ? ""
                     : fmt::format(", though the way back lost {}", count_of(lost_back, "packet")));
}

}  // namespace squall::sim
