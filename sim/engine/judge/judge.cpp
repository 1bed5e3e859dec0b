#include "squall/sim/engine/judge/judge.hpp"

#include <fmt/format.h>

#include "squall/sim/base/stratified.hpp"

namespace squall::sim {

void Judge::noticed(std::uint32_t client, Direction sends, const Notice& notice,
                    Duration lateness) {
  using Change = SessionState::Change;
  constexpr std::array<std::string_view, 5> names{"opened", "rejected", "closed", "timed_out",
                                                  "criticals_arrived"};
  record_.tell(Happening::Kind::notice, client, sends,
               names.at(static_cast<std::size_t>(notice.kind)));
  if (notice.kind == Notice::Kind::criticals_arrived)
    messages_.criticals_arrived(client, sends, notice.channel);

  Standing& standing = record_.standings[client];
  const bool was_over = standing.session.is_over();
  const Change change = standing.session.take(sends, notice);
  if (change == Change::ended) end_session(client, sends, notice.kind, lateness);
  if (change == Change::end_gone) messages_.excuse(client, sends);
  if (change != Change::reopened) return;
  if (!was_over && record_.spec.protocol.foreign)
    record_.violate(
        "liveness", client,
        fmt::format("client {} opened session {}, but had not notified that its last one closed",
                    client, notice.session));
  standing.asked_to_end = false;
  standing.liveness.reconnected(record_.now());
  record_.meter.session_opened(client);
}

void Judge::end_session(std::uint32_t client, Direction sends, Notice::Kind ending,
                        Duration lateness) {
  Standing& standing = record_.standings[client];
  if (ending == Notice::Kind::rejected &&
      is_in_share(client, record_.spec.protocol.rejected_share, record_.spec.seed))
    standing.asked_to_end = true;
  // A timeout cannot be judged without seeing the link, and a very late host may miss any.
  const bool is_beyond_judging =
      standing.damaged || (ending == Notice::Kind::timed_out &&
                           (!record_.link_is_seen || lateness >= record_.telling_delay));
  if (!standing.asked_to_end && !is_beyond_judging) {
    const std::string deed = record_.liveness_after_stalls(client).why_not(
        ending, record_.now(), record_.promises[sends], messages_.oldest_owed(client));
    if (!deed.empty())
      record_.violate(
          "liveness", client,
          fmt::format("{}client {} {}", sends == up ? "" : "the server of ", client, deed));
  }
  // With no keepalive, a connection cannot outlast the silence of a long drain, nor need it.
  const bool has_served = ending == Notice::Kind::timed_out && !record_.promises[sends].keepalive &&
                          record_.now() > record_.spec.scenario.duration &&
                          messages_.oldest_owed(client) == never;
  const bool is_stranded = ending == Notice::Kind::timed_out && standing.liveness.is_stranded();
  if (is_stranded) record_.meter.add_to_counter("lost_to_new_address");
  if (!has_served || is_stranded)
    record_.meter.session_ended(client, ending, standing.asked_to_end);
  for (const Direction direction : {up, down}) messages_.excuse(client, direction);
  messages_.refuse_waiting(client);
  if (record_.settling) record_.settling->progress(record_.now());
}

void Judge::commanded(const Event& event, const Command& command) {
  const std::uint32_t client = command.peer;
  if (record_.is_watched()) {
    record_.tell(
        Happening::Kind::command, client, up,
        event.name + (command.channel > 0 ? fmt::format(" channel {}", command.channel) : ""));
  }
  Standing& standing = record_.standings[client];
  if (event.effects.moves_client)
    standing.liveness.client_moved(record_.now(), record_.spec.protocol.supports(command.kind));
  if (event.effects.ends_session) standing.asked_to_end = true;
  if (event.effects.resets_channel) {
    messages_.reset(client, command.channel);
    wire_.renumber(client, command.channel);
    standing.liveness.start_afresh();
  }
  wire_.widen_window(client, event.effects.window);
}

std::optional<Notice> Judge::ending_if_stranded(std::uint32_t client) {
  const Standing& standing = record_.standings[client];
  if (standing.session.is_over() || !standing.liveness.is_stranded()) return std::nullopt;
  return Notice{.kind = Notice::Kind::timed_out, .session = standing.session.id()};
}

void Judge::stop_measuring(Time last_landing, std::size_t in_flight) {
  const RunSpec& spec = record_.spec;
  record_.meter.stop();
  record_.settling
      .emplace(spec.drain_ends(), last_landing, record_.promises, spec.longest_tick(),
               spec.clients.end - spec.clients.begin)
      .expect(messages_.outstanding_bytes());
  record_.settling->expect_answers_to(in_flight);
  wire_.mark();
  record_.tell(Happening::Kind::settling, 0, up, "");
}

bool Judge::awaits(Time due) const {
  return record_.settling && !record_.settling->is_over_before(due, record_.meter.backlog() > 0);
}

reports::Tally Judge::conclude() {
  assert(!is_measuring());
  for (std::uint32_t client = record_.spec.clients.begin; client < record_.spec.clients.end;
       ++client) {
    for (const Direction direction : {up, down}) {
      messages_.close(client, direction);
      wire_.check_recoveries(client, direction);
      if (record_.link_is_seen) check_progress(client, direction);
    }
  }
  check_quiescence();
  return record_.meter.collect();
}

void Judge::check_progress(std::uint32_t client, Direction direction) {
  const Standing& standing = record_.standings[client];
  const std::uint64_t count = standing.liveness.stalled(direction);
  if (count == 0 || standing.session.is_over() || standing.damaged) return;
  record_.violate(
      "liveness", client,
      fmt::format(
          "none of the last {} unpromised messages {} arrived, though the link withheld nothing",
          count, name_way(client, direction)));
}

void Judge::check_quiescence() {
  const auto noise =
      record_.settling && record_.meter.backlog() == 0 ? record_.settling->unrest() : std::nullopt;
  if (!noise) return;
  record_.violate(
      "quiescence", noise->last_client,
      fmt::format(
          "nothing is left to deliver, but {} datagrams followed on a perfect link, the last {}",
          noise->datagrams, name_way(noise->last_client, noise->last_direction)));
}

}  // namespace squall::sim
