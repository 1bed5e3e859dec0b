#include <fmt/format.h>

#include "squall/sim/engine/simulation.hpp"

namespace squall::sim {

void Simulation::take_notice(const Endpoint& endpoint, const Notice& notice) {
  const std::uint32_t client = endpoint.client == Endpoint::many ? notice.peer : endpoint.client;
  if (!clients_.has(client)) return;
  Connection& connection = connection_of(client);
  const Direction direction = endpoint.sends;
  if (hooks_.observer) {
    constexpr std::array<std::string_view, 5> names{"opened", "rejected", "closed", "timed_out",
                                                    "criticals_arrived"};
    tell({.kind = Happening::Kind::notice,
          .client = client,
          .direction = direction,
          .bytes = bytes_of(names.at(static_cast<std::size_t>(notice.kind)))});
  }

  if (notice.kind == Notice::Kind::criticals_arrived) {
    const Entry* missing = connection.sides[direction].ledger(notice.channel).missing_critical();
    if (missing != nullptr)
      violate("delivery", client,
              "criticals are said to have arrived, but " +
                  name_message(client, direction, *missing) + " has not");
  } else if (notice.kind != Notice::Kind::opened) {
    end_session(client, direction, notice);
  } else {
    newly_open_.emplace_back(client, direction);
    if (direction == down || notice.session == connection.session) return;
    // The first session was counted with its client.
    const bool is_first = std::exchange(connection.session, notice.session) == 0;
    if (!is_first) connection.liveness.reconnected(now_);
    if (!is_first && measuring_) {
      reports::Sessions& sessions = meter_.tally().groups[connection.player.group].sessions;
      ++sessions.opened;
      ++sessions.survived;
    }
    connection.over = connection.asked_to_end = false;
  }
}

void Simulation::end_session(std::uint32_t client, Direction direction, const Notice& notice) {
  Connection& connection = connection_of(client);
  const bool ends = notice.session == connection.session && !connection.over;
  if (ends) {
    if (notice.kind == Notice::Kind::rejected && is_in_share(client, protocol_.rejected_share))
      connection.asked_to_end = true;
    if (!connection.asked_to_end) check_liveness(client, direction, notice.kind);
    if (measuring_) count_ending(connection, notice.kind);
    connection.over = true;
  }
  excuse(client, direction);
  if (!ends) return;
  excuse(client, opposite(direction));
  for (Connection::Side& side : connection.sides) {
    for (; !side.held.empty(); side.held.pop_front()) {
      change_backlog(connection, side.held.front(), -1);
      refuse(client, side.held.front());
    }
  }
  if (settling_) settling_->progress(now_);
}

void Simulation::check_liveness(std::uint32_t client, Direction direction, Notice::Kind ending) {
  Connection& connection = connection_of(client);
  // After unchecked damage an end may hear anything, and a very late host may miss any timeout.
  if (connection.damaged ||
      (ending == Notice::Kind::timed_out && longest_lateness_ >= telling_delay_))
    return;
  Time oldest_missing = never;
  for (Connection::Side& side : connection.sides) {
    if (!side.held.empty()) oldest_missing = std::min(oldest_missing, side.held.front().created);
    side.for_each_ledger([&](const Ledger& ledger) {
      ledger.for_each_outstanding([&](const Entry& entry) {
        if (entry.awaited) oldest_missing = std::min(oldest_missing, entry.created);
      });
    });
  }
  const std::string deed =
      connection.liveness.why_not(ending, now_, promises_[direction], oldest_missing);
  if (deed.empty()) return;
  violate("liveness", client,
          fmt::format("{}client {} {}", direction == up ? "" : "the server of ", client, deed));
}

void Simulation::count_ending(Connection& connection, Notice::Kind ending) {
  if (ending == Notice::Kind::closed && connection.asked_to_end) return;
  reports::Sessions& sessions = meter_.tally().groups[connection.player.group].sessions;
  --sessions.survived;
  if (ending == Notice::Kind::timed_out) ++connection.player.timeouts;
  if (ending != Notice::Kind::rejected) return;
  --sessions.opened;
  ++sessions.rejected;
  connection.rejected = true;
  if (!connection.asked_to_end) ++meter_.tally().counters["rejected_unasked"];
}

void Simulation::release_held(std::uint32_t client, Direction direction) {
  Connection& connection = connection_of(client);
  Ring<Entry> held = std::exchange(connection.sides[direction].held, {});
  for (; !held.empty(); held.pop_front()) {
    change_backlog(connection, held.front(), -1);
    offer(client, held.front());
  }
}

void Simulation::excuse(std::uint32_t client, Direction direction,
                        std::optional<std::uint32_t> reset_channel) {
  Connection& connection = connection_of(client);
  Connection::Side& side = connection.sides[direction];
  std::vector<Entry> excused;
  if (reset_channel) {
    side.ledger(*reset_channel).reset(excused);
    write_off_given_up(connection, side.ledger(*reset_channel));
    connection.liveness.start_afresh();
  } else {
    side.for_each_ledger([&](Ledger& ledger) { ledger.excuse(excused); });
  }
  for (const Entry& entry : excused) {
    change_backlog(connection, entry, -1);
    if (!measuring_) {
      write_off(connection, entry);
    } else if (!entry.is_reply) {
      ++meter_.messages(connection.player, entry.flow).abandoned;
    }
  }
}

void Simulation::run_command(std::uint32_t index) {
  const Event& event = scenario_.events[index];
  Command each = event.command;
  each.serial = ++commands_run_;
  const bool for_each_channel = each.channel == 0 || protocol_.channels == 0;
  const std::uint32_t first = for_each_channel ? std::min(protocol_.channels, 1U) : each.channel;
  const std::uint32_t last = for_each_channel ? protocol_.channels : each.channel;
  const ClientRange chosen =
      event.group ? scenario_.clients_of(*event.group) : ClientRange{0, scenario_.clients()};
  for (each.peer = clients_.begin; each.peer < clients_.end; ++each.peer) {
    if (!chosen.has(each.peer) || !is_in_share(each.peer - chosen.begin, event.share)) continue;
    for (each.channel = first; each.channel <= last; ++each.channel) command(each.peer, each);
  }
  if (event.every == never) return;
  next_command_[index] += event.every;
  if (next_command_[index] < scenario_.duration)
    schedule(next_command_[index], Due::command, index);
}

void Simulation::command(std::uint32_t client, Command command) {
  Connection& connection = connection_of(client);
  if (hooks_.observer) {
    const std::string text =
        name_of(command.kind) +
        (command.channel > 0 ? fmt::format(" channel {}", command.channel) : "");
    tell({.kind = Happening::Kind::command, .client = client, .bytes = bytes_of(text)});
  }
  if (command.kind == Command::Kind::switch_address) {
    ++connection.moves;
    connection.liveness.client_moved(now_);
  }
  if (command.kind == Command::Kind::disconnect || command.kind == Command::Kind::reconnect)
    connection.asked_to_end = true;
  if (command.kind == Command::Kind::reset) {
    for (const Direction direction : {up, down}) excuse(client, direction, command.channel);
    connection.monitor.reset(command.channel);
  }
  for (Connection::Side& side : connection.sides) {
    side.window = std::max(side.window,
                           static_cast<std::uint32_t>(std::max(command.retuning.send_window, 0)));
    const Endpoint& endpoint = endpoints_[side.endpoint];
    endpoint.transport->command(now_ - endpoint.start, command, outbox_);
    follow_up(side.endpoint);
  }
}

}  // namespace squall::sim
