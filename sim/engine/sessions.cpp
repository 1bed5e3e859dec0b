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
    if (std::exchange(connection.session, notice.session) != 0 && measuring_) {
      reports::Sessions& sessions = meter_.tally().groups[connection.player.group].sessions;
      ++sessions.opened;
      ++sessions.survived;
    }
    connection.over = false;
  }
}

void Simulation::end_session(std::uint32_t client, Direction direction, const Notice& notice) {
  Connection& connection = connection_of(client);
  excuse(client, direction);
  if (notice.session != connection.session || std::exchange(connection.over, true)) return;
  excuse(client, opposite(direction));
  for (Connection::Side& side : connection.sides) {
    for (; !side.held.empty(); side.held.pop_front()) {
      change_backlog(connection, side.held.front(), -1);
      refuse(client, side.held.front());
    }
  }
  if (!measuring_ || notice.kind == Notice::Kind::closed) return;
  reports::Sessions& sessions = meter_.tally().groups[connection.player.group].sessions;
  --sessions.survived;
  if (notice.kind == Notice::Kind::timed_out) {
    ++connection.player.timeouts;
  } else {
    --sessions.opened;
    ++sessions.rejected;
    connection.rejected = true;
  }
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
  if (reset_channel) side.ledger(*reset_channel).reset(excused);
  for (std::uint32_t channel = 1; !reset_channel && channel <= std::max(protocol_.channels, 1U);
       ++channel)
    side.ledger(channel).excuse(excused);
  for (const Entry& entry : excused) {
    change_backlog(connection, entry, -1);
    if (measuring_ && !entry.is_reply) ++meter_.messages(connection.player, entry.flow).abandoned;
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
  if (command.kind == Command::Kind::switch_address) ++connection.moves;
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
