#include "squall/sim/engine/judge/outcomes.hpp"

namespace squall::sim {

Outcomes::Outcomes(Record& record) : record_(record) {
  const std::vector<Flow>& flows = record.spec.scenario.flows;
  if (std::ranges::none_of(flows, &Flow::is_packed)) return;
  for (std::uint32_t client = record.spec.clients.begin; client < record.spec.clients.end;
       ++client) {
    for (const Flow& flow : flows) parcels_.emplace_back(flow);
  }
}

void Outcomes::ended(std::uint32_t client, const Entry& entry, Ending ending) {
  entry.is_packed ? unpack(client, entry, ending) : count(client, entry, ending);
}

[[gnu::noinline]] void Outcomes::unpack(std::uint32_t client, const Entry& entry, Ending ending) {
  parcels(client, entry.flow).settle(entry, ending, counter(client));
}

void Outcomes::delivered_after_all(std::uint32_t client, const Entry& entry) {
  if (entry.is_packed) return;
  if (!record_.settling) record_.meter.delivered(record_.now(), client, entry, true);
  arrived_.push_back(entry);
}

void Outcomes::close(std::uint32_t client, Direction direction) {
  const std::vector<Flow>& flows = record_.spec.scenario.flows;
  for (std::size_t flow = 0; flow < flows.size(); ++flow) {
    if (flows[flow].is_packed() && flows[flow].direction == direction)
      parcels(client, flow).close(counter(client));
  }
  arrived_.clear();
}

Parcels::Tell Outcomes::counter(std::uint32_t client) {
  return [this, client](const Entry& message, Ending ending) { count(client, message, ending); };
}

void Outcomes::count(std::uint32_t client, const Entry& message, Ending ending) {
  Meter& meter = record_.meter;
  switch (ending) {
    case Ending::delivered:
      meter.delivered(record_.now(), client, message, false);
      arrived_.push_back(message);
      break;
    case Ending::late:
      meter.late(client, message);
      arrived_.push_back(message);
      break;
    case Ending::abandoned:
      meter.abandoned(client, message);
      break;
    case Ending::lost_on_request:
    case Ending::lost:
      meter.lost(client, message, ending == Ending::lost_on_request);
      break;
    case Ending::refused:
    case Ending::turned_away:
      meter.refused(client, message, ending == Ending::turned_away);
      break;
  }
}

}  // namespace squall::sim
