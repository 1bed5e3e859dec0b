#include "squall/sim/engine/judge/record.hpp"

#include <fmt/format.h>

namespace squall::sim {

Record::Record(const RunSpec& of, const Scheduler& clock, Observer observer, bool sees_the_link)
    : spec(of),
      promises(of.protocol.promises()),
      link_is_seen(sees_the_link),
      meter(of),
      standings(of.clients),
      clock_(clock),
      observer_(std::move(observer)) {
  for (Standing& standing : standings) standing.liveness.begin(of.scenario.earliest_start());
}

void Record::tell(Happening::Kind kind, std::uint32_t client, Direction direction,
                  std::string_view text) const {
  if (is_watched())
    tell({.kind = kind,
          .time = now(),
          .client = client,
          .direction = direction,
          .bytes = bytes_of(text)});
}

void Record::violate(const char* property, std::uint32_t client, const std::string& detail) {
  if (is_broken(property)) return;
  const char* hint = standings[client].damaged
                         ? R"(; a damaged datagram went unnoticed, so turn on "checksum": "crc32c")"
                         : "";
  meter.tally().add({property, spec.seed, now().count(), detail + hint});
  tell(Happening::Kind::violation, client, up, property + (": " + detail));
}

std::uint32_t Record::first_damaged() const {
  for (std::uint32_t client = spec.clients.begin; client < spec.clients.end; ++client)
    if (standings[client].damaged) return client;
  return spec.clients.begin;
}

std::string name_way(std::uint32_t client, Direction direction) {
  return fmt::format("{} client {}", direction == up ? "from" : "to", client);
}

}  // namespace squall::sim
