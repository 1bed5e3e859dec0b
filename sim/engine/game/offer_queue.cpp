#include "squall/sim/engine/game/offer_queue.hpp"

namespace squall::sim {

void OfferQueue::heed(std::uint32_t client, Direction sends, const Notice& notice) {
  using Change = SessionState::Change;
  const Change change = clients_[client].session.take(sends, notice);
  if (change == Change::ended) std::ranges::for_each(clients_[client].waiting, &Ring<Entry>::clear);
  // A transport that says it is ready each time that it is not would keep this going for ever.
  if ((change == Change::ready || change == Change::reopened) && !was_just_put_off_)
    ready_.push_back({client, sends});
}

const Offer* OfferQueue::next_offer() {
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

SendResult OfferQueue::answer(const Offer& offer, SendResult result) {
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
