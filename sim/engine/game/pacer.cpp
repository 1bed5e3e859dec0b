#include "squall/sim/engine/game/pacer.hpp"

namespace squall::sim {

std::uint32_t Pacer::add_queue(const Flow& flow, std::uint32_t client) {
  queues_.push_back({&flow, client});
  return static_cast<std::uint32_t>(queues_.size() - 1);
}

void Pacer::take(std::uint32_t queue, Entry message) {
  Queue& own = queues_[queue];
  message.is_packed = true;
  message.serial = own.next_serial++;
  own.messages.push_back(message);
  if (own.messages.size() == 1) schedule(queue);
}

void Pacer::schedule(std::uint32_t queue) {
  const Queue& own = queues_[queue];
  const Time due = parts_.machines.when_running(own.client, own.flow->direction,
                                                std::max(own.free_from, parts_.now()));
  if (due < parts_.spec.drain_ends()) parts_.events.schedule(due, queue);
}

void Pacer::hand_over(std::uint32_t queue) {
  Queue& own = queues_[queue];
  if (own.messages.empty()) return;
  Entry piece = own.messages.front();
  piece.size = std::min(piece.size, own.flow->split);
  piece.more_follows = (own.messages.front().size -= piece.size) > 0;
  parts_.offers.add() = {piece, own.client, own.flow->direction};
  own.free_from = parts_.now() + own.flow->time_to_pace(piece.size);
  if (!piece.more_follows) own.messages.pop_front();
  if (!own.messages.empty()) schedule(queue);
}

void Pacer::give_up(const std::function<void(std::uint32_t, const Entry&)>& visit) {
  for (Queue& queue : queues_) {
    for (; !queue.messages.empty(); queue.messages.pop_front())
      visit(queue.client, queue.messages.front());
  }
}

}  // namespace squall::sim
