#include "squall/core/kcp/driver.hpp"

namespace squall::kcp {

Promises promises_of(const Options& options) {
  return {.mtu = static_cast<std::size_t>(options.mtu),
          .window = static_cast<std::uint32_t>(options.send_window),
          .byte_stream = options.stream};
}

Driver::Driver(const Options& options, Duration tick)
    : tick_(tick),
      clock_start_(options.clock_start),
      stream_(options.stream),
      flush_on_send_(options.flush_on_send),
      flush_on_input_(options.flush_on_input),
      kcp_(options.conv, options.version, options.first_sequence) {
  retune(0ns, {options.nodelay, options.send_window, options.receive_window});
  kcp_.set_mtu(options.mtu);
  kcp_.set_stream(options.stream);
  kcp_.set_fast_limit(options.fast_limit);
  kcp_.set_dead_link(options.dead_link);
  if (options.min_rto) kcp_.set_min_rto(static_cast<std::uint32_t>(*options.min_rto / 1ms));
}

bool Driver::send(Time now, Bytes message, const Output& output) {
  if (stream_ && message.size() > max_fragments * kcp_.mss()) return false;
  skip_idle_ticks(now);
  const bool accepted = kcp_.send(message);
  if (flush_on_send_) kcp_.flush(output);
  reschedule();
  return accepted;
}

InputResult Driver::input(Time now, Bytes datagram) {
  skip_idle_ticks(now);
  return kcp_.input(datagram);
}

void Driver::finish_input(const Output& output) {
  if (flush_on_input_) kcp_.flush(output);
  reschedule();
}

void Driver::tick(Time now, const Output& output) {
  skip_idle_ticks(now);
  kcp_.update(advance_clock(now), output);
  next_tick_ = now == next_tick_ ? now + tick_ : round_up(now + 1ns, tick_);
  reschedule();
}

void Driver::flush(Time now, const Output& output) {
  tick(now, output);
  kcp_.flush(output);
  reschedule();
}

void Driver::retune(Time now, const Retuning& retuning) {
  skip_idle_ticks(now);
  const auto [nodelay, interval, resend, no_congestion_control] = retuning.nodelay;
  kcp_.set_nodelay(nodelay, interval, resend, no_congestion_control);
  kcp_.set_windows(retuning.send_window, retuning.receive_window);
  reschedule();
}

Time Driver::unacknowledged_since() const {
  const auto age = kcp_.unacknowledged_for();
  return age ? clock_ - Milliseconds(*age) : never;
}

void Driver::skip_idle_ticks(Time now) {
  // A tick at or after the wake-up has work to do. If the host is late with it, so is the clock.
  const Time limit = std::min(now, wake_);
  if (limit <= next_tick_) return;
  next_tick_ = round_up(limit, tick_);
  kcp_.skip_to(advance_clock(next_tick_ - tick_));
}

void Driver::reschedule() {
  const auto idle = kcp_.idle_for();
  wake_ = idle == Kcp::for_good ? never : clock_ + Milliseconds(idle);
}

std::uint32_t Driver::advance_clock(Time now) {
  clock_ = std::chrono::duration_cast<Milliseconds>(now);
  return static_cast<std::uint32_t>(clock_.count()) + clock_start_;
}

}  // namespace squall::kcp
