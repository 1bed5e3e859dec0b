#include "squall/sim/engine/simulation.hpp"

#include "squall/sim/system/interrupt.hpp"
#include "squall/sim/system/isolation.hpp"

namespace squall::sim {

Simulation::Simulation(const Scenario& scenario, const Protocol& protocol, std::uint64_t seed,
                       Hooks hooks, std::optional<ClientRange> only)
    : scenario_(scenario),
      clients_(only.value_or(ClientRange{0, scenario.clients()})),
      protocol_(protocol),
      hooks_(std::move(hooks)),
      seed_(seed),
      random_(seed),
      tick_(protocol.own_tick.value_or(scenario.tick)),
      promises_(protocol.promises()),
      meter_(scenario, seed),
      measure_end_(scenario.duration + scenario.drain),
      has_stalls_(!scenario.server.stalls.empty()) {
  if (scenario.server.egress) egress_.emplace(*scenario.server.egress, scenario.duration);
  for (std::uint32_t instance = 0; protocol.shared_server && instance < scenario.server.instances;
       ++instance)
    add_endpoint(down, instance, true);
  connections_.reserve(clients_.end - clients_.begin);
  for (std::size_t group = 0; group < scenario.groups.size(); ++group) {
    const auto [begin, end] = scenario.clients_of(group);
    for (std::uint32_t client = std::max(begin, clients_.begin);
         client < std::min(end, clients_.end); ++client)
      add_client(client, group);
  }
  for (std::size_t i = 0; i < scenario.events.size(); ++i) {
    const Event& event = scenario.events[i];
    next_command_.push_back(event.at);
    if (protocol.supports(event.command.kind) && event.at < measure_end_)
      schedule(event.at, Due::command, i);
  }
  add_feeds();
}

void Simulation::add_client(std::uint32_t client, std::size_t group) {
  const auto side = [&](Direction direction) {
    const auto ledger = [&](std::uint64_t channel) {
      return Ledger(scramble(channel << 32U | client << 1U | direction), promises_[direction]);
    };
    const bool is_shared = direction == down && protocol_.shared_server;
    Connection::Side made{
        is_shared ? client % scenario_.server.instances : add_endpoint(direction, client, false),
        promises_[direction].window, ledger(1),
        Link(scenario_.groups[group].link[direction], seed_, client, direction)};
    for (std::uint32_t channel = 2; channel <= protocol_.channels; ++channel)
      made.more_ledgers.push_back(ledger(channel));
    return made;
  };
  connections_.push_back({.player = {.seed = seed_, .client = client, .group = group},
                          .monitor = WireMonitor(protocol_.wire),
                          .sides = {side(up), side(down)}});
  reports::Sessions& sessions = meter_.tally().groups[group].sessions;
  ++sessions.opened;
  ++sessions.survived;
}

std::uint32_t Simulation::add_endpoint(Direction sends, std::uint32_t client, bool shared) {
  const std::uint32_t instance = client % scenario_.server.instances;
  Random host = sends == up ? random_.named("client").numbered(client)
                            : random_.named("server").numbered(instance);
  const Duration head_start =
      scenario_.head_start[sends].value_or(Duration(host.between(1, Duration(1s).count())));
  const Route route{client_address(client, 0), server_address(instance, protocol_.port)};
  const Placement placement{sends == up ? Role::client : Role::server,
                            sends == up ? route : route.reversed(), client, tick_};
  endpoints_.push_back({.transport = protocol_.make(placement),
                        .start = -head_start,
                        .client = shared ? Endpoint::many : client,
                        .sends = sends});
  const auto index = static_cast<std::uint32_t>(endpoints_.size() - 1);
  set_timer(index);
  return index;
}

void Simulation::add_feeds() {
  for (std::size_t index = 0; index < scenario_.flows.size(); ++index) {
    const Flow& flow = scenario_.flows[index];
    const auto [begin, end] = flow.broadcast ? ClientRange{0, 1} : clients_;
    for (std::uint32_t client = begin; client < end; ++client) {
      feeds_.push_back({Source(flow, seed_, client), flow.broadcast ? Endpoint::many : client,
                        static_cast<std::uint8_t>(index)});
      schedule_creation(static_cast<std::uint32_t>(feeds_.size() - 1));
    }
  }
}

void Simulation::run_to_end() {
  const std::uint32_t steps_between_looks = protocol_.foreign ? 1 : 4096;
  for (bool running = true; running;) {
    if (interrupted()) throw Interrupted();
    if (protocol_.foreign) give_sign_of_life(next_time().count());
    for (std::uint32_t steps = 0; running && steps < steps_between_looks; ++steps)
      running = step(next_time());
    if (running && hooks_.progress)
      hooks_.progress(
          std::clamp(std::chrono::duration<double>(now_) / scenario_.duration, 0.0, 1.0));
  }
}

bool Simulation::step(Time now) {
  const Time event = events_.earliest();
  const Time timer = timers_.earliest();
  if (std::min(event, timer) >= boundary_ && !cross_boundary(std::min(event, timer))) return false;
  now_ = now;
  // Ticks come last at an instant, so that skipping an idle one cannot reorder anything.
  if (event <= timer) {
    run_event();
  } else {
    run_ticks(timer);
  }
  return true;
}

void Simulation::run_event() {
  const std::uint32_t item = events_.pop();
  const auto what = static_cast<Due>(item & 3U);
  if (what == Due::creation) {
    create(item >> 2U);
  } else if (what == Due::command) {
    run_command(item >> 2U);
  } else {
    land(item >> 2U, what == Due::thawed);
  }
}

void Simulation::run_ticks(Time due) {
  timers_.collect_due(due, due_);
  for (const std::uint32_t index : due_) {
    Endpoint& endpoint = endpoints_[index];
    endpoint.last_slot = std::exchange(endpoint.slot, never);
    endpoint.transport->tick(now_ - endpoint.start, outbox_);
    follow_up(index);
    if (endpoint.slot == never) timers_.set(index, never);
  }
}

/// Follows every call to a transport. What its output leads the application to send comes last,
/// once the outbox is free again.
void Simulation::follow_up(std::uint32_t endpoint) {
  if (!outbox_.empty()) take_output(endpoints_[endpoint]);
  set_timer(endpoint);
  if (replies_.empty() && newly_open_.empty()) return;
  auto replies = std::exchange(replies_, {});
  for (const auto& [client, direction] : std::exchange(newly_open_, {}))
    release_held(client, direction);
  for (const Reply& reply : replies) offer(reply.client, reply.entry);
  replies.clear();
  replies_ = std::move(replies);
}

void Simulation::take_output(Endpoint& endpoint) {
  for (const Outbox::Datagram& datagram : outbox_.datagrams()) transmit(endpoint, datagram);
  for (const Outbox::Delivery& delivery : outbox_.deliveries()) take_delivery(endpoint, delivery);
  for (const Notice& notice : outbox_.notices()) take_notice(endpoint, notice);
  outbox_.clear();
}

void Simulation::set_timer(std::uint32_t index) {
  Endpoint& endpoint = endpoints_[index];
  const Time wake = hooks_.every_tick && measuring_ ? 0ns : endpoint.transport->next_wake();
  const Time earliest = std::max({wake, now_ - endpoint.start, endpoint.last_slot + 1ns});
  // A late host still owes the tick that it is late for.
  if (wake <= endpoint.slot && earliest > endpoint.slot - tick_ &&
      (endpoint.slot != never || wake == never))
    return;
  endpoint.slot = wake == never ? never : round_up(earliest, tick_);
  if (wake == never) {
    timers_.set(index, never);
    return;
  }
  Time due = endpoint.start + endpoint.slot;
  if (endpoint.sends == down && !protocol_.own_tick) {
    if (const auto& lateness = scenario_.server.lateness) {
      Random random = random_.named("lateness").numbered(static_cast<std::uint64_t>(due.count()));
      const Duration late = lateness->draw(random);
      longest_lateness_ = std::max(longest_lateness_, late);
      due += late;
    }
    due = when_running(endpoint, due);
  }
  timers_.set(index, due);
}

Time Simulation::after_stalls(Time time) {
  if (time >= last_stall_.first && time <= last_stall_.second) return last_stall_.second;
  const Time asked = time;
  for (bool stalled = true; stalled && time < measure_end_;) {
    stalled = false;
    for (const Period& stall : scenario_.server.stalls) {
      const auto [holds, changes] = stall.state_at(time);
      if (holds && time < measure_end_) time = std::min(changes, measure_end_);
      stalled = stalled || holds;
    }
  }
  if (time > asked) last_stall_ = {asked, time};
  return time;
}

void Simulation::violate(const char* property, std::uint32_t client, const std::string& detail) {
  if (is_known_to_break(property)) return;
  const bool blames_damage = connection_of(client).damaged;
  const std::string hint =
      blames_damage ? R"(; a damaged datagram went unnoticed, so turn on "checksum": "crc32c")"
                    : "";
  meter_.tally().add({.property = property, .time_ns = now_.count(), .detail = detail + hint});
  if (hooks_.observer)
    tell({.kind = Happening::Kind::violation,
          .client = client,
          .bytes = bytes_of(property + (": " + detail))});
}

void Simulation::tell(Happening happening) const {
  happening.time = now_;
  hooks_.observer(happening);
}

}  // namespace squall::sim
