#include "squall/sim/engine/game/application.hpp"

#include "squall/sim/scenario/round.hpp"

namespace squall::sim {

Application::Application(const RunSpec& spec, Scheduler::Port creations, Machines& machines)
    : scenario_(spec.scenario),
      creations_(creations),
      machines_(machines),
      round_(round_of(spec)),
      round_by_instance_(scenario_.server.instances),
      clients_(spec.clients) {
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

void Application::add_feed(const RunSpec& spec, const Flow& flow, std::uint32_t client,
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

void Application::schedule(std::uint32_t feed) {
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

void Application::create(std::uint32_t event) {
  const Feed& feed = feeds_[event];
  if (feed.packer) {
    offer_packed(feed);
    return;
  }
  for (const std::uint32_t client : feed.clients()) {
    // Field by field: copying an offer that was only just written stalls the processor.
    Offer& offer = fresh_.extend() = {};
    offer.entry.created = feed.source.next().at;
    offer.entry.size = feed.source.next().size;
    offer.entry.flow = feed.flow;
    offer.client = client;
    offer.direction = feed.direction;
    offer.is_on_tick = feed.source.is_on_ticks();
  }
}

void Application::offer_packed(const Feed& feed) {
  const Creation& next = feed.source.next();
  feed.packer->pack(
      {.created = next.at, .size = next.size, .flow = feed.flow}, [&](const Entry& entry) {
        for (const std::uint32_t client : feed.clients())
          fresh_.push_back({entry, client, feed.direction, false, feed.source.is_on_ticks()});
      });
}

void Application::schedule_next(std::uint32_t event) {
  feeds_[event].source.advance();
  schedule(event);
}

void Application::receive(std::uint32_t client, const Entry& entry) {
  const Flow& flow = scenario_.flows[entry.flow];
  if (flow.reply == 0 || entry.is_reply) return;
  const Entry reply{.created = entry.created,
                    .size = flow.reply,
                    .flow = entry.flow,
                    .is_reply = true,
                    .answers_late = creations_.now() >= scenario_.drain_ends()};
  fresh_.push_back({reply, client, opposite(flow.direction)});
}

void Application::heed(std::uint32_t client, Direction sends, const Notice& notice) {
  using Change = SessionState::Change;
  const Change change = clients_[client].session.take(sends, notice);
  if (change == Change::ended) std::ranges::for_each(clients_[client].waiting, &Ring<Entry>::clear);
  // A transport that says it is ready each time that it is not would keep this going for ever.
  if ((change == Change::ready || change == Change::reopened) && !was_just_put_off_)
    ready_.push_back({client, sends});
}

const Offer* Application::next_offer() {
  was_just_put_off_ = false;
  for (; !ready_.empty(); ready_.pop_front()) {
    const auto [client, sends] = ready_.front();
    if (const Ring<Entry>& waiting = clients_[client].waiting[sends]; !waiting.empty())
      return &(offered_again_ = {waiting.front(), client, sends, true});
  }
  if (fresh_.empty()) return nullptr;
  const Offer* const offer = &fresh_.front();
  fresh_.pop_front();
  return offer;
}

SendResult Application::answer(const Offer& offer, SendResult result) {
  Client& client = clients_[offer.client];
  Ring<Entry>& waiting = client.waiting[offer.direction];
  if (result != SendResult::not_ready) {
    if (offer.has_waited) waiting.pop_front();
  } else if (offer.has_waited) {
    assert(!client.session.is_over());
    ready_.pop_front();
    was_just_put_off_ = true;
  } else if (client.session.is_over()) {
    return SendResult::refused;
  } else {
    waiting.push_back(offer.entry);
  }
  return result;
}

}  // namespace squall::sim
