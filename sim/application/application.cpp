#include "squall/sim/application/application.hpp"

namespace squall::sim {

Application::Application(const Cast& cast, Scheduler::Port creations, Machines& machines)
    : scenario_(cast.scenario), creations_(creations), machines_(machines), clients_(cast.clients) {
  for (std::size_t index = 0; index < scenario_.flows.size(); ++index) {
    const Flow& flow = scenario_.flows[index];
    const auto [begin, end] = flow.broadcast ? ClientRange{0, 1} : cast.clients;
    for (std::uint32_t client = begin; client < end; ++client) {
      feeds_.push_back({Source(flow, cast.seed, client),
                        flow.broadcast ? cast.clients : ClientRange{client, client + 1},
                        static_cast<std::uint8_t>(index), flow.direction,
                        flow.is_packed() ? std::make_unique<Packer>(flow) : nullptr});
      schedule(static_cast<std::uint32_t>(feeds_.size() - 1));
    }
  }
}

void Application::schedule(std::uint32_t feed) {
  const auto& [source, clients, flow, direction, packer] = feeds_[feed];
  const Time at = source.next().at;
  if (at < scenario_.duration)
    creations_.schedule(machines_.when_running(clients.begin, direction, at), feed);
}

void Application::create(std::uint32_t event) {
  const auto& [source, clients, flow, direction, packer] = feeds_[event];
  if (packer) {
    offer_packed(feeds_[event]);
    return;
  }
  for (std::uint32_t client = clients.begin; client < clients.end; ++client) {
    // Field by field: copying an offer that was only just written stalls the processor.
    Offer& offer = fresh_.extend() = {};
    offer.entry.created = source.next().at;
    offer.entry.size = source.next().size;
    offer.entry.flow = flow;
    offer.client = client;
    offer.direction = direction;
  }
}

void Application::offer_packed(const Feed& feed) {
  const Creation& next = feed.source.next();
  feed.packer->pack(
      {.created = next.at, .size = next.size, .flow = feed.flow}, [&](const Entry& entry) {
        for (std::uint32_t client = feed.clients.begin; client < feed.clients.end; ++client)
          fresh_.push_back({entry, client, feed.direction});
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
