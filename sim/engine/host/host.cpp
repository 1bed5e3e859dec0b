#include "squall/sim/engine/host/host.hpp"

#include <algorithm>
#include <utility>

#include "squall/sim/engine/host/absent_end.hpp"

namespace squall::sim {

Host::Host(std::unique_ptr<Transport> transport, Scheduler& scheduler, const Setup& setup)
    : transport_(std::move(transport)), scheduler_(&scheduler), setup_(setup) {
  const bool stalls = setup.machine != nullptr && !setup.machine->computer().stalls.empty();
  if (setup.in_kernel && (stalls || (setup.inbox != nullptr && setup.inbox->is_read_on_ticks())))
    unread_ = std::make_unique<Unread>();
  scheduler.set_alarm(setup.alarm, never);
  set_alarm();
}

SendResult Host::send(const Message& message, Outbox& out) {
  const SendResult result = transport_->send(clock(), message, out);
  set_alarm();
  return result;
}

void Host::receive(const Route& route, Bytes datagram, Outbox& out) {
  assert(clock() >= 0ns);
  transport_->receive(clock(), route, datagram, out);
  set_alarm();
}

void Host::tick(Outbox& out, Duration pause) {
  if (scheduler_->now() < tick_due_) {
    transport_->on_alarm(clock(), out);
  } else {
    assert(slot_ <= clock());
    last_slot_ = std::exchange(slot_, never);
    tick_due_ = never;
    transport_->tick(clock(), out);
  }
  plan_tick(pause);
  scheduler_->set_alarm(setup_.alarm, earliest_due());
}

void Host::command(const Command& command, Outbox& out) {
  transport_->command(clock(), command, out);
  set_alarm();
}

void Host::shut_down() {
  transport_ = std::make_unique<AbsentEnd>();
  slot_ = tick_due_ = never;
  scheduler_->set_alarm(setup_.alarm, never);
}

std::optional<Time> Host::admit(std::size_t bytes) {
  if (setup_.in_kernel) return std::max(scheduler_->now(), setup_.start);
  return setup_.inbox == nullptr ? next_look() : setup_.inbox->admit(scheduler_->now(), bytes);
}

Time Host::next_look() const {
  return setup_.inbox == nullptr ? when_running(std::max(scheduler_->now(), setup_.start))
                                 : setup_.inbox->next_look(scheduler_->now());
}

/// A game reads its socket and then services its transport, however late the tick is.
void Host::finish_reading() {
  if (setup_.inbox != nullptr && setup_.inbox->is_read_on_ticks()) finish_frame();
}

void Host::finish_frame() {
  if (setup_.in_kernel || setup_.machine == nullptr || last_slot_ >= clock() ||
      next_wake() > clock())
    return;
  slot_ = clock();
  tick_due_ = scheduler_->now();
  scheduler_->set_alarm(setup_.alarm, tick_due_);
}

void Host::set_alarm() {
  if (plan_tick() || setup_.has_alarms) scheduler_->set_alarm(setup_.alarm, earliest_due());
}

/// False if the next tick stays where it was.
bool Host::plan_tick(Duration pause) {
  const Time wake = next_wake();
  const Time earliest = std::max({wake, clock() + pause, last_slot_ + 1ns});
  // A late host still owes the tick that it is late for.
  if (wake <= slot_ && earliest > slot_ - setup_.tick && (slot_ != never || wake == never))
    return false;
  slot_ = wake == never ? never : round_up(earliest, setup_.tick);
  tick_due_ = wake == never ? never : setup_.start + slot_;
  if (tick_due_ != never && setup_.machine != nullptr && !setup_.in_kernel)
    tick_due_ = setup_.machine->when_fired(tick_due_);
  return true;
}

/// A transport's alarm waits out a stall, but is not late as the game's ticks are.
Time Host::earliest_due() const {
  const Time alarm = setup_.has_alarms ? transport_->next_alarm() : never;
  if (alarm == never) return tick_due_;
  const Time due = std::max(setup_.start + alarm, scheduler_->now());
  return std::min(tick_due_, setup_.in_kernel ? due : when_running(due));
}

}  // namespace squall::sim
