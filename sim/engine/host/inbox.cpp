#include "squall/sim/engine/host/inbox.hpp"

#include <algorithm>

namespace squall::sim {

std::optional<Time> Inbox::admit(Time now, std::size_t bytes) {
  for (; !waiting_.empty() && waiting_.front().read <= now; waiting_.pop_front())
    waiting_bytes_ -= waiting_.front().bytes;
  const Time read = next_turn(now);
  if (read > now && waiting_bytes_ + bytes > machine_.computer().socket_buffer) return std::nullopt;
  read_in_turn_ = read == last_turn_ ? read_in_turn_ + 1 : 1;
  last_turn_ = read;
  waiting_.push_back({read, bytes});
  waiting_bytes_ += bytes;
  return read;
}

Time Inbox::next_turn(Time now) {
  if (last_turn_ < now || !is_read_on_ticks()) return next_look(now);
  if (read_in_turn_ < machine_.computer().reads || last_turn_ >= machine_.sound_from())
    return last_turn_;
  const Time slot = round_up(last_turn_ + 1ns - start_, machine_.computer().tick);
  return std::min(machine_.when_fired(start_ + slot), machine_.sound_from());
}

/// Once the run is only being decided, nothing is kept waiting.
Time Inbox::next_look(Time now) {
  now = std::max(now, start_);
  if (!is_read_on_ticks() || now >= machine_.sound_from()) return machine_.when_running(now);
  const Duration tick = machine_.computer().tick;
  const Time due = start_ + round_up(now - start_, tick);
  // The tick before may be so late that it has yet to come.
  const Time overdue = due > start_ ? machine_.when_fired(due - tick) : Time::min();
  return std::min(overdue >= now ? overdue : machine_.when_fired(due), machine_.sound_from());
}

}  // namespace squall::sim
