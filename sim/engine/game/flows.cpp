#include "squall/sim/engine/game/flows.hpp"

#include "squall/sim/scenario/round.hpp"

namespace squall::sim {

Flows::Flows(const RunSpec& spec, Scheduler::Port creations, Machines& machines, OfferQueue& offers)
    : scenario_(spec.scenario),
      creations_(creations),
      machines_(machines),
      offers_(offers),
      round_(round_of(spec)),
      round_by_instance_(scenario_.server.instances) {
  for (const std::uint32_t client : round_)
    round_by_instance_[client % scenario_.server.instances].push_back(client);
  std::erase_if(round_by_instance_, [](const auto& round) { return round.empty(); });
  for (const Flow& flow : scenario_.flows) {
    if (!flow.broadcast) {
      for (const std::uint32_t client : round_) add_feed(spec, flow, client, nullptr);
    } else if (is_made_on_ticks(flow, scenario_.server.computer)) {
      for (const auto& round : round_by_instance_) add_feed(spec, flow, round.front(), &round);
    } else {
      add_feed(spec, flow, round_.front(), &round_);
    }
  }
}

void Flows::add_feed(const RunSpec& spec, const Flow& flow, std::uint32_t client,
                     const std::vector<std::uint32_t>* audience) {
  const Computer& sender = machines_.of(client, flow.direction).computer();
  const std::uint32_t program = flow.direction == up ? client : client % scenario_.server.instances;
  const Frames frames = is_made_on_ticks(flow, sender)
                            ? Frames{spec.start_of(flow.direction, program), sender.tick}
                            : Frames();
  feeds_.push_back({Source(flow, spec.seed, flow.broadcast ? 0 : client, frames), audience, client,
                    static_cast<std::uint8_t>(&flow - scenario_.flows.data()), flow.direction,
                    flow.is_packed() ? std::make_unique<Packer>(flow) : nullptr});
  schedule(static_cast<std::uint32_t>(feeds_.size() - 1));
}

void Flows::schedule(std::uint32_t feed) {
  const auto& [source, audience, client, flow, direction, packer] = feeds_[feed];
  const Time at = source.next().at;
  if (at >= scenario_.duration) return;
  if (!source.is_on_ticks()) {
    creations_.schedule(machines_.when_running(client, direction, at), feed);
    return;
  }
  const Time made =
      std::min(machines_.of(client, direction).when_fired(at), scenario_.drain_ends());
  creations_.schedule(std::max(made, creations_.now()), feed);
}

void Flows::create(std::uint32_t event) {
  const Feed& feed = feeds_[event];
  if (feed.packer) {
    offer_packed(feed);
    return;
  }
  for (const std::uint32_t client : feed.clients()) {
    Offer& offer = offers_.add();
    offer.entry.created = feed.source.next().at;
    offer.entry.size = feed.source.next().size;
    offer.entry.flow = feed.flow;
    offer.client = client;
    offer.direction = feed.direction;
    offer.is_on_tick = feed.source.is_on_ticks();
  }
}

void Flows::offer_packed(const Feed& feed) {
  const Creation& next = feed.source.next();
  feed.packer->pack(
      {.created = next.at, .size = next.size, .flow = feed.flow}, [&](const Entry& entry) {
        for (const std::uint32_t client : feed.clients())
          offers_.add() = {entry, client, feed.direction, false, feed.source.is_on_ticks()};
      });
}

void Flows::schedule_next(std::uint32_t event) {
  feeds_[event].source.advance();
  schedule(event);
}

void Flows::receive(std::uint32_t client, const Entry& entry) {
  const Flow& flow = scenario_.flows[entry.flow];
  if (flow.reply == 0 || entry.is_reply) return;
  const Entry reply{.created = entry.created,
                    .size = flow.reply,
                    .flow = entry.flow,
                    .is_reply = true,
                    .answers_late = creations_.now() >= scenario_.drain_ends()};
  offers_.add() = {reply, client, opposite(flow.direction)};
}

}  // namespace squall::sim
