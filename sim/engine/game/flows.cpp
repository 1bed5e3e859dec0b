#include "squall/sim/engine/game/flows.hpp"

#include "squall/sim/scenario/round.hpp"

namespace squall::sim {
namespace {

/// Whether messages go the other way often enough, all the while, to carry a flow's ACKs.
bool has_traffic_back(const Scenario& scenario, const Flow& flow, std::uint32_t client) {
  constexpr double often = 10;
  return std::ranges::any_of(scenario.flows, [&](const Flow& other) {
    return other.direction != flow.direction &&
           other.rate / other.burst >= std::min(flow.rate, often) &&
           other.arrival != Flow::Arrival::after_reply && other.at == 0ns &&
           other.length == never && !other.stagger && scenario.clients_with(other).has(client);
  });
}

}  // namespace

Flows::Flows(const GameParts& parts, Pacer& pacer)
    : parts_(parts), scenario_(parts.spec.scenario), pacer_(pacer) {
  const Clients round = round_of(parts.spec);
  for (const Flow& flow : scenario_.flows) {
    if (flow.is_games) continue;
    Clients own = round;
    std::erase_if(own, [range = scenario_.clients_with(flow)](std::uint32_t client) {
      return !range.has(client);
    });
    add_feeds(flow, own);
  }
}

void Flows::add_feeds(const Flow& flow, const Clients& round) {
  if (!flow.broadcast || flow.pace > 0 || flow.repeats_until_acked()) {
    for (const std::uint32_t client : round) add_feed(flow, client, nullptr);
    return;
  }
  // Each instance of the server has ticks of its own.
  std::vector<Clients> by_instance(
      is_made_on_ticks(flow, scenario_.server.computer) ? scenario_.server.instances : 1);
  for (const std::uint32_t client : round)
    by_instance[client % by_instance.size()].push_back(client);
  for (const Clients& audience : by_instance) {
    if (!audience.empty()) add_feed(flow, audience.front(), &audiences_.emplace_back(audience));
  }
}

void Flows::add_feed(const Flow& flow, std::uint32_t client, const Clients* audience) {
  const Computer& sender = parts_.machines.of(client, flow.direction).computer();
  const Frames frames = is_made_on_ticks(flow, sender)
                            ? Frames{parts_.spec.start_of_end(client, flow.direction), sender.tick}
                            : Frames();
  const auto number = static_cast<std::uint32_t>(feeds_.size());
  feeds_.push_back({Source(flow, parts_.spec.seed, flow.broadcast ? 0 : client, frames,
                           scenario_.lag_of(flow, client)),
                    audience, client, static_cast<std::uint8_t>(&flow - scenario_.flows.data()),
                    flow.direction, scenario_.end_of(flow, client), packing_for(flow, client)});
  if (flow.repeats_until_acked() || flow.arrival == Flow::Arrival::after_reply)
    listeners_.emplace(client, number);
  schedule(number);
}

std::unique_ptr<Flows::Packing> Flows::packing_for(const Flow& flow, std::uint32_t client) {
  constexpr std::uint32_t largest_carrier = 1U << 16U;
  if (flow.repeats_until_acked())
    return std::make_unique<Packing>(
        Repeater(std::min(parts_.spec.largest_message_of(flow), largest_carrier),
                 !has_traffic_back(scenario_, flow, client)));
  if (flow.pace > 0) return std::make_unique<Packing>(PacedQueue{pacer_.add_queue(flow, client)});
  return flow.is_packed() ? std::make_unique<Packing>(Packer(flow)) : nullptr;
}

void Flows::schedule(std::uint32_t feed) {
  const auto& [source, audience, client, flow, direction, ends, packing] = feeds_[feed];
  const Time at = source.next().at;
  if (at >= ends) return;
  if (!source.is_on_ticks()) {
    parts_.events.schedule(parts_.machines.when_running(client, direction, at), feed);
    return;
  }
  const Time made =
      std::min(parts_.machines.of(client, direction).when_fired(at), scenario_.drain_ends());
  parts_.events.schedule(std::max(made, parts_.now()), feed);
}

void Flows::create(std::uint32_t event) {
  const Feed& feed = feeds_[event];
  if (feed.packing) {
    offer_packed(feed);
    return;
  }
  for (const std::uint32_t client : feed.clients()) {
    Offer& offer = parts_.offers.add();
    offer.entry.created = feed.source.next().at;
    offer.entry.size = feed.source.next().size;
    offer.entry.flow = feed.flow;
    offer.client = client;
    offer.direction = feed.direction;
    offer.is_on_tick = feed.source.is_on_ticks();
  }
}

[[gnu::noinline]] void Flows::offer_packed(const Feed& feed) {
  const Creation& next = feed.source.next();
  const Entry message{.created = next.at, .size = next.size, .flow = feed.flow};
  const auto offer = [&](const Entry& entry) {
    for (const std::uint32_t client : feed.clients())
      parts_.offers.add() = {entry, client, feed.direction, false, feed.source.is_on_ticks()};
  };
  if (auto* const packer = std::get_if<Packer>(feed.packing.get())) packer->pack(message, offer);
  if (auto* const repeater = std::get_if<Repeater>(feed.packing.get()))
    offer(repeater->carrier_for(message));
  if (const auto* queue = std::get_if<PacedQueue>(feed.packing.get()))
    pacer_.take(queue->number, message);
}

void Flows::schedule_next(std::uint32_t event) {
  feeds_[event].source.advance();
  schedule(event);
}

void Flows::receive(std::uint32_t client, const Entry& entry) {
  if (!listeners_.empty() && !parts_.is_over()) {
    for (auto [each, end] = listeners_.equal_range(client); each != end; ++each)
      react(each->second, entry);
  }
  const Flow& flow = scenario_.flows[entry.flow];
  if (flow.reply == 0 || entry.is_reply) return;
  const Entry reply{.created = entry.created,
                    .size = flow.reply,
                    .flow = entry.flow,
                    .is_reply = true,
                    .answers_late = parts_.now() >= scenario_.drain_ends()};
  parts_.offers.add() = {reply, client, opposite(flow.direction)};
}

[[gnu::noinline]] void Flows::react(std::uint32_t feed, const Entry& entry) {
  constexpr std::uint32_t ack_size = 4;
  Feed& own = feeds_[feed];
  auto* const repeater = std::get_if<Repeater>(own.packing.get());
  const bool came_back = (scenario_.flows[entry.flow].direction == own.direction) == entry.is_reply;
  if (repeater == nullptr) {
    if (entry.flow != own.flow || !came_back) return;
    own.source.resume(parts_.now());
    schedule(feed);
  } else if (came_back) {
    repeater->hear_back(entry.created);
  } else if (entry.flow == own.flow && repeater->note_arrival(parts_.now(), entry)) {
    parts_.offers.add() = {{.created = parts_.now(),
                            .size = ack_size,
                            .flow = own.flow,
                            .is_reply = true,
                            .is_ack = true},
                           own.client,
                           opposite(own.direction)};
  }
}

}  // namespace squall::sim
