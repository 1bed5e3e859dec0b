#include "squall/core/session/client.hpp"

namespace squall::session {

SendResult Client::send(Time now, const Message& message, Outbox& out) {
  if (!session_) return SendResult::not_ready;
  const bool accepted = session_->send(context(now, out), message, scratch_);
  return accepted ? SendResult::accepted : SendResult::refused;
}

void Client::receive(Time now, const Route& route, Bytes datagram, Outbox& out) {
  const auto take = [&](std::uint32_t conv, const auto& content) {
    if (session_ && conv == session_->conv() && session_->state() != Session::State::over) {
      session_->input(context(now, out), route.from, content);
    } else {
      ++statistics_.late_frames;
    }
  };
  if (const auto bare = options_.bare_unreliable ? BareFrame::read(datagram) : std::nullopt) {
    take(bare->conv, *bare);
    return;
  }
  statistics_.bad_frames +=
      for_each_frame(datagram, take, [&](const PathFrame& frame) { take(frame.conv, frame); });
}

void Client::tick(Time now, Outbox& out) {
  if (!session_) connect(now, out);
  if (session_) session_->tick(context(now, out));
}

void Client::command(Time now, const Command& command, Outbox& out) {
  if (!session_) return;
  if (command.kind == Command::Kind::retune) session_->retune(now, command.retuning);
  if (command.kind == Command::Kind::disconnect || command.kind == Command::Kind::reconnect) {
    session_->close(context(now, out));
  }
  if (command.kind == Command::Kind::reconnect) connect(now, out);
}

void Client::connect(Time now, Outbox& out) {
  const std::uint32_t attempt = attempts_++;
  session_.emplace(options_.kcp.conv + attempt * conv_step, placement_.route, options_,
                   placement_.tick, now);
  session_->greet(context(now, out), {placement_.peer, attempt});
}

void Client::prefetch_state(Peer /*peer*/) const {
  prefetch_object(session_);
  // The rest of the options, and the counters that change often.
  prefetch_bytes(&options_.heartbeat, 2 * cache_line - 16);
}

void Client::prefetch_buffers(Peer /*peer*/, Call call) const {
  if (session_) session_->kcp().prefetch_buffers(call);
}

Counters Client::counters() const {
  Statistics shown = statistics_;
  // Wake-ups compare the service's schedulers, so the clients' stay out of the sum.
  shown.wakeups = 0;
  return shown.counters();
}

}  // namespace squall::session
