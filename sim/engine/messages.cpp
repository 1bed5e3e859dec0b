#include <fmt/format.h>

#include "squall/sim/engine/simulation.hpp"
#include "squall/sim/keys/units.hpp"

namespace squall::sim {

void Simulation::schedule_creation(std::uint32_t feed) {
  const Time at = feeds_[feed].source.next().at;
  if (at >= scenario_.duration) return;
  const bool may_wait = has_stalls_ && scenario_.flows[feeds_[feed].flow].direction == down;
  schedule(may_wait ? after_stalls(at) : at, Due::creation, feed);
}

void Simulation::create(std::uint32_t index) {
  Feed& feed = feeds_[index];
  const Entry entry{
      .created = feed.source.next().at, .size = feed.source.next().size, .flow = feed.flow};
  const bool to_all = feed.client == Endpoint::many;
  const std::uint32_t end = to_all ? clients_.end : feed.client + 1;
  for (std::uint32_t client = to_all ? clients_.begin : feed.client; client < end; ++client) {
    reports::Player& player = connection_of(client).player;
    ++player.sent;
    ++meter_.messages(player, entry.flow).sent;
    offer(client, entry);
  }
  feed.source.advance();
  schedule_creation(index);
}

Direction Simulation::direction_of(const Entry& entry) const {
  const Direction of_flow = scenario_.flows[entry.flow].direction;
  return entry.is_reply ? opposite(of_flow) : of_flow;
}

void Simulation::offer(std::uint32_t client, const Entry& entry) {
  Connection& connection = connection_of(client);
  Ring<Entry>& held = connection.sides[direction_of(entry)].held;
  if (backlog_bytes_ > max_held_bytes) {
    refuse(client, entry);
  } else if (!held.empty() || !hand_over(client, entry)) {
    if (connection.over) {
      refuse(client, entry);
      return;
    }
    held.push_back(entry);
    change_backlog(connection, entry, 1);
  }
}

/// False if the transport is not ready for it.
bool Simulation::hand_over(std::uint32_t client, const Entry& entry) {
  Connection& connection = connection_of(client);
  const Direction direction = direction_of(entry);
  Connection::Side& side = connection.sides[direction];
  Endpoint& endpoint = endpoints_[side.endpoint];
  const Reliability reliability = scenario_.flows[entry.flow].reliability;
  const std::uint32_t channel = channel_of(entry);
  Ledger& ledger = side.ledger(channel);

  const Message message{ledger.compose(reliability, entry, scratch_), reliability, channel, client};
  const SendResult result = endpoint.transport->send(now_ - endpoint.start, message, outbox_);
  if (result == SendResult::accepted) {
    const Entry& recorded = ledger.record(reliability, entry);
    if (hooks_.observer) tell_of_message(Happening::Kind::created, client, recorded, true);
    if (recorded.awaited) {
      change_backlog(connection, recorded, 1);
    } else {
      connection.liveness.accepted_unpromised(direction, now_);
    }
    if (settling_) settling_->expect(entry.size);
    if (connection.over) excuse(client, direction);
  } else if (result == SendResult::refused) {
    refuse(client, entry);
  }
  follow_up(side.endpoint);
  return result != SendResult::not_ready;
}

void Simulation::refuse(std::uint32_t client, const Entry& entry) {
  if (hooks_.observer) tell_of_message(Happening::Kind::refused, client, entry, false);
  const Connection& connection = connection_of(client);
  if (measuring_) {
    meter_.refused(entry, connection.player, !connection.over);
  } else {
    write_off(connection, entry);
  }
}

void Simulation::write_off(const Connection& connection, const Entry& entry) {
  meter_.lost(entry, connection.player, connection.asked_to_end);
}

void Simulation::write_off_given_up(const Connection& connection, Ledger& ledger) {
  for (const Entry& entry : ledger.given_up()) write_off(connection, entry);
  ledger.given_up().clear();
}

void Simulation::change_backlog(Connection& connection, const Entry& entry, int by) {
  constexpr std::uint64_t bookkeeping = 64;
  const auto change = static_cast<std::uint64_t>(by);
  backlog_ += change;
  backlog_bytes_ += change * (entry.size + bookkeeping);
  peak_held_bytes_ = std::max(peak_held_bytes_, backlog_bytes_);
  connection.backlog += change;
  connection.player.peak_backlog = std::max(connection.player.peak_backlog, connection.backlog);
}

void Simulation::take_delivery(const Endpoint& endpoint, const Outbox::Delivery& delivery) {
  const std::uint32_t client = endpoint.client == Endpoint::many ? delivery.peer : endpoint.client;
  const Direction direction = opposite(endpoint.sends);
  Bytes bytes = outbox_.bytes(delivery);
  if (!clients_.has(client) || delivery.channel > std::max(protocol_.channels, 1U)) {
    violate("integrity", clients_.begin,
            fmt::format("{} bytes were delivered for client {} on channel {}, which does not exist",
                        bytes.size(), client, delivery.channel));
    return;
  }
  hash(connection_of(client), 2U | direction, bytes);
  Ledger& ledger = connection_of(client).sides[direction].ledger(delivery.channel);
  do {
    const Verdict verdict = ledger.judge(bytes, arriving_sent_);
    if (verdict.kind != Verdict::Kind::nothing_yet) take_verdict(client, direction, verdict);
  } while (!bytes.empty());
  write_off_given_up(connection_of(client), ledger);
}

void Simulation::take_verdict(std::uint32_t client, Direction direction, const Verdict& verdict) {
  Connection& connection = connection_of(client);
  const Entry& entry = verdict.entry;
  if (entry.awaited) change_backlog(connection, entry, -1);
  if (verdict.kind != Verdict::Kind::delivered) {
    report_fault(client, direction, verdict);
    if (verdict.kind == Verdict::Kind::damaged && !verdict.was_excused)
      write_off(connection, entry);
    if (verdict.kind != Verdict::Kind::out_of_order) return;
  }
  if (hooks_.observer) tell_of_message(Happening::Kind::delivered, client, entry, true);
  connection.liveness.delivered(direction, entry.awaited);
  if (!settling_) {
    meter_.delivered(now_, entry, connection.player);
    if (verdict.was_excused && !entry.is_reply)
      --meter_.messages(connection.player, entry.flow).abandoned;
  } else {
    settling_->progress(now_);
    if (!verdict.was_excused) meter_.late(entry, connection.player);
  }
  if (const std::uint32_t size = scenario_.flows[entry.flow].reply; size > 0 && !entry.is_reply) {
    replies_.push_back({client,
                        {.created = entry.created,
                         .size = size,
                         .flow = entry.flow,
                         .is_reply = true,
                         .answers_late = !measuring_}});
  }
}

void Simulation::report_fault(std::uint32_t client, Direction direction, const Verdict& verdict) {
  const Fault& fault = fault_of(verdict.kind);
  Entry entry = verdict.entry;
  if (entry.flow >= scenario_.flows.size()) entry.flow = 0;
  if (measuring_) ++(meter_.messages(connection_of(client).player, entry.flow).*fault.count);
  if (!verdict.breaks_promise || is_known_to_break(fault.property)) return;
  const bool is_known = verdict.kind != Verdict::Kind::invented;
  const std::string subject = is_known
                                  ? name_message(client, direction, entry)
                                  : fmt::format("a message of {} bytes {} client {}", entry.size,
                                                direction == up ? "from" : "to", client);
  violate(fault.property, client, subject + " " + fault.deed);
}

std::string Simulation::name_message(std::uint32_t client, Direction direction,
                                     const Entry& entry) const {
  return fmt::format("{} {} of {} ({} bytes, {} client {})", entry.is_reply ? "reply" : "message",
                     entry.number, scenario_.flows[entry.flow].name, entry.size,
                     direction == up ? "from" : "to", client);
}

void Simulation::tell_of_message(Happening::Kind kind, std::uint32_t client, const Entry& entry,
                                 bool numbered) {
  tell({.kind = kind,
        .client = client,
        .direction = direction_of(entry),
        .flow = entry.flow,
        .size = entry.size,
        .number = numbered ? std::optional(entry.number) : std::nullopt,
        .created = entry.created,
        .is_reply = entry.is_reply});
}

}  // namespace squall::sim
