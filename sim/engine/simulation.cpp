#include "squall/sim/engine/simulation.hpp"

#include "squall/sim/base/interrupt.hpp"

namespace squall::sim {

Simulation::Simulation(const RunSpec& spec, Hooks hooks)
    : spec_(spec),
      hooks_(std::move(hooks)),
      hosts_(spec, scheduler_, hooks_.every_tick),
      network_(landings_, events_for<&Simulation::wake_stage>(),
               {spec.seed, spec.protocol.envelope.headers, max_held_bytes,
                spec.scenario.server.egress, spec.scenario.duration, hooks_.gate}),
      lines_(spec.clients,
             [&](std::uint32_t client) {
               return network_.connect(group_with(spec.scenario, client).link, client);
             }),
      competition_(network_, events_for<&Simulation::wake_competitor>(), spec.seed,
                   spec.scenario.duration),
      commands_(spec, events_for<&Simulation::give_commands>()),
      offers_(spec.clients),
      pacer_({spec_, events_for<&Simulation::pace>(), hosts_.machines(), offers_}),
      flows_({spec_, creations_, hosts_.machines(), offers_}, pacer_),
      game_(make_game({spec_, events_for<&Simulation::play>(), hosts_.machines(), offers_,
                       hooks_.on_view ? &hooks_.on_view : nullptr})),
      judge_(spec, scheduler_, hooks_.observer, !hooks_.server_echoes) {
  for (std::uint32_t client = spec.clients.begin; client < spec.clients.end; ++client)
    competition_.join(group_with(spec.scenario, client).link, *lines_[client], client);
  constexpr std::uint32_t most_in_the_cache = 1000;
  const bool is_too_many = spec.clients.end - spec.clients.begin > most_in_the_cache;
  if (!is_too_many && hooks_.gate == nullptr) return;
  (is_too_many ? prefetcher_ : stride_prefetcher_) = std::make_unique<Prefetcher>(
      Prefetcher::Parts{scheduler_, hosts_, network_, lines_, offers_, flows_, judge_},
      Prefetcher::Owners{creations_.owner(), landings_.owner(), thawed_landings_.owner()},
      spec.scenario.flows);
}

namespace {

/// Foreign code may take long over one step, and may not survive it.
void stay_in_touch(const Isolator& isolator, Time due) {
  if (interrupted()) throw Interrupted();
  if (due != never) isolator.give_sign_of_life(due.count());
}

}  // namespace

void Simulation::run_to_end() {
  constexpr std::uint32_t steps_between_looks = 4096;
  const Isolator* const isolator = spec_.protocol.foreign.isolator;
  for (bool running = true; running;) {
    if (interrupted()) throw Interrupted();
    for (std::uint32_t steps = 0; running && steps < steps_between_looks; ++steps) {
      const Time due = next_time();
      if (isolator != nullptr) stay_in_touch(*isolator, due);
      running = step(due, due);
    }
    if (running && hooks_.progress)
      hooks_.progress(std::clamp(
          std::chrono::duration<double>(scheduler_.now()) / spec_.scenario.duration, 0.0, 1.0));
  }
}

std::uint64_t Simulation::run_stride(Time begin, Time end) {
  assert(end <= spec_.drain_ends());
  std::vector<EgressGate::Waiting>& waiting = hooks_.gate->waiting;
  if (waiting.empty() && next_time() >= end) return 0;
  if (stride_prefetcher_) stride_prefetcher_->before_stride(end, waiting);
  scheduler_.advance(begin);
  for (auto& [packet, client, leaves] : waiting) {
    packet.at = leaves.value_or(packet.at);
    leaves ? network_.pass(packet) : network_.drop(packet, Drop::egress);
    report_fates();
  }
  waiting.clear();
  std::uint64_t steps = 0;
  for (; next_time() < end; ++steps) step(next_time());
  return steps;
}

reports::Tally Simulation::collect() {
  if (judge_.is_measuring()) cross_boundary(never);
  if (hooks_.recovered) hooks_.recovered(judge_.recovery());
  reports::Tally tally = judge_.conclude();
  if (game_) game_->finish(tally);
  return tally;
}

bool Simulation::step(Time now) { return step(next_time(), now); }

[[gnu::always_inline]] inline bool Simulation::step(Time due, Time now) {
  if (due >= boundary_) {
    if (!cross_boundary(due)) return false;
    // What was due may have been the alarm of a host that is now shut down.
    if (next_time() != due) return true;
  }
  scheduler_.advance(now);
  if (scheduler_.event_is_next()) {
    if (prefetcher_) prefetcher_->before_event();
    const Scheduler::Event event = scheduler_.take_event();
    handlers_[event.owner](*this, event.number);
  } else {
    ring_alarms();
  }
  return true;
}

[[gnu::always_inline]] inline void Simulation::ring_alarms() {
  const auto ringing = scheduler_.ringing_alarms();
  for (std::size_t turn = 0; turn < ringing.size(); ++turn) {
    if (prefetcher_) prefetcher_->before_alarm(ringing, turn);
    Host& host = hosts_.with_alarm(ringing[turn]);
    host.tick(outbox_, pause_);
    follow_up(host);
  }
}

/// False if the run is over before `due`.
[[gnu::noinline]] bool Simulation::cross_boundary(Time due) {
  if (judge_.is_measuring()) {
    judge_.meter().advance(due);
    boundary_ = std::min(judge_.meter().next_boundary(), spec_.drain_ends());
    if (due < spec_.drain_ends()) return true;
    stop_measuring();
  }
  // The built-in transports ask for no tick that they do not need.
  if (spec_.protocol.foreign && due != never) pause_ = judge_.doze(due);
  return judge_.awaits(due);
}

void Simulation::stop_measuring() {
  scheduler_.advance(std::max(scheduler_.now(), spec_.drain_ends()));
  hosts_.skip_idle_ticks();
  pacer_.give_up([&](std::uint32_t client, const Entry& rest) {
    judge_.messages().left_unsent(client, rest);
  });
  network_.turn_perfect();
  competition_.stop(
      [&](std::uint32_t client, std::uint64_t bytes) { judge_.meter().competed(client, bytes); });
  reports::Tally& tally = judge_.meter().tally();
  tally.counters.merge(hosts_.counters());
  if (has_anyone_moved_) drop_stranded_clients();
  if (Egress* egress = network_.egress()) count_egress(*egress, tally);
  judge_.stop_measuring(network_.last_landing(), network_.in_flight());
}

/// A transport with no timeout would never say that it has lost them, nor stop resending.
void Simulation::drop_stranded_clients() {
  for (std::uint32_t client = spec_.clients.begin; client < spec_.clients.end; ++client) {
    const auto ending = judge_.ending_if_stranded(client);
    if (!ending) continue;
    announce(client, up, *ending);
    for (const Direction sends : {up, down}) {
      if (Host& host = hosts_.of(client, sends); host.client(Host::many) == client)
        host.shut_down();
    }
  }
}

void Simulation::create(std::uint32_t event) {
  flows_.create(event);
  make_offers();
  flows_.schedule_next(event);
}

void Simulation::pace(std::uint32_t event) {
  pacer_.hand_over(event);
  make_offers();
}

void Simulation::play(std::uint32_t event) {
  game_->create(event);
  make_offers();
  game_->schedule_next(event);
}

void Simulation::wake_stage(std::uint32_t event) {
  network_.wake(event);
  report_fates();
}

void Simulation::wake_competitor(std::uint32_t event) {
  competition_.wake(event);
  report_fates();
}

void Simulation::land_first(std::uint32_t event) {
  if (network_.about_to_land(event).competitor == 0) {
    land(event, false);
    return;
  }
  competition_.land(event);
  report_fates();
}

void Simulation::land_thawed(std::uint32_t event) { land(event, true); }

[[gnu::always_inline]] inline void Simulation::land(std::uint32_t event, bool is_thawed) {
  const Datagram& datagram = network_.about_to_land(event);
  const Label& label = datagram.label;
  Host& host = hosts_.of(label.client, opposite(label.direction));
  if (!is_thawed && !host.is_listening()) {
    keep_waiting(host, event);
    return;
  }
  const Arrival arrival = network_.land(event);
  if (has_anyone_moved_ && !finds_its_connection(label)) {
    judge_.wire().turned_away(arrival, Drop::address);
  } else if (!hooks_.carrier || !hooks_.carrier(arrival)) {
    receive(arrival);
    if (is_thawed) host.finish_reading();
  }
}

bool Simulation::finds_its_connection(const Label& label) {
  if (label.direction == down) return (*lines_[label.client])[down].leads_to(label.route.to);
  return !spec_.protocol.knows_client_by_address ||
         label.route.from == client_address(label.client, 0);
}

void Simulation::keep_waiting(Host& host, std::uint32_t event) {
  const Datagram& datagram = network_.about_to_land(event);
  const auto read = host.admit(datagram.bytes.size());
  if (!read) {
    judge_.wire().turned_away(network_.land(event), Drop::socket);
    return;
  }
  judge_.wire().held_up(datagram.label.client, *read);
  thawed_landings_.schedule(*read, event);
}

void Simulation::arrive(Time now, const Arrival& arrival) {
  scheduler_.advance(std::max(now, scheduler_.now()));
  receive(arrival);
}

void Simulation::inject(Time now, const Label& label, Bytes bytes) {
  scheduler_.advance(std::max(now, scheduler_.now()));
  transmit(label, bytes);
}

void Simulation::receive(const Arrival& arrival) {
  judge_.wire().arrived(arrival);
  arrival_sent_ = arrival.sent;
  Host& host = hosts_.of(arrival.label.client, opposite(arrival.label.direction));
  host.receive(arrival.label.route, arrival.bytes, outbox_);
  follow_up(host);
}

void Simulation::read_from_kernel(std::uint32_t alarm) {
  Host& host = hosts_.with_alarm(alarm);
  const auto& [channel, sent, bytes] = host.unread()->take();
  hand_up(host.client(Host::many), host.sends(), channel, bytes, sent);
  if (offers_.may_have_offers()) make_offers();
}

void Simulation::hand_up(std::uint32_t client, Direction sends, std::uint32_t channel, Bytes bytes,
                         Time sent) {
  const Direction came = hooks_.server_echoes ? sends : opposite(sends);
  for (const Entry& entry : judge_.messages().delivered(client, came, channel, bytes, sent)) {
    flows_.receive(client, entry);
    if (game_ && spec_.scenario.flows[entry.flow].is_games) {
      game_->receive(client, entry);
    } else if (hooks_.on_view && !entry.is_reply) {
      hooks_.on_view({client, entry.flow, scheduler_.now(), entry.created, entry.created});
    }
  }
}

[[gnu::noinline]] void Simulation::give_commands(std::uint32_t event) {
  const Event& planned = spec_.scenario.events[event];
  for (const Command& command : commands_.commands_for(event)) {
    judge_.commanded(planned, command);
    if (planned.effects.moves_client) {
      lines_[command.peer]->move();
      has_anyone_moved_ = true;
    }
    if (!spec_.protocol.supports(command.kind)) continue;
    for (const Direction sends : {up, down}) {
      Host& host = hosts_.of(command.peer, sends);
      host.command(command, outbox_);
      follow_up(host);
    }
  }
  commands_.schedule_next(event);
}

void Simulation::follow_up(Host& host) {
  if (outbox_.empty()) return;
  take_output(host);
  if (offers_.may_have_offers()) make_offers();
}

void Simulation::make_offers() {
  while (const Offer* offer = offers_.next_offer()) {
    if (prefetcher_) prefetcher_->before_offer();
    Host& host = hosts_.of(offer->client, offer->direction);
    SendResult result = SendResult::not_ready;
    if (!offer->has_waited && judge_.messages().owed_bytes() > most_owed_bytes_) {
      if (most_owed_bytes_ < max_held_bytes) throw Overloaded{scheduler_.now()};
      result = SendResult::refused;
    } else if (!offers_.is_behind_others(*offer)) {
      result = host.send(judge_.messages().compose(*offer), outbox_);
      if (offer->is_on_tick) host.finish_frame();
    }
    judge_.messages().offered(*offer, offers_.answer(*offer, result));
    if (!outbox_.empty()) take_output(host);
  }
}

/// What the output leads the game to send is only queued.
void Simulation::take_output(Host& host) {
  const Direction sends = host.sends();
  const auto datagrams = serves_in_round_ && host.client(Host::many) == Host::many
                             ? in_round_order(outbox_.datagrams())
                             : outbox_.datagrams();
  for (std::size_t turn = 0; turn < datagrams.size(); ++turn) {
    if (prefetcher_) prefetcher_->before_datagram(host, datagrams, turn);
    const Outbox::Datagram& datagram = datagrams[turn];
    const std::uint32_t client = host.client(client_at(datagram.route.to));
    const Address from = sends == up ? address_of(client) : datagram.route.from;
    transmit({client, sends, datagram.resend, {from, datagram.route.to}}, outbox_.bytes(datagram));
  }
  for (const Outbox::Delivery& delivery : outbox_.deliveries()) {
    const Bytes bytes = outbox_.bytes(delivery);
    if (Unread* const unread = host.unread()) {
      readings_.schedule(unread->keep(host.next_look(), delivery.channel, arrival_sent_, bytes),
                         host.alarm());
    } else {
      hand_up(host.client(delivery.peer), sends, delivery.channel, bytes, arrival_sent_);
    }
  }
  for (const Notice& notice : outbox_.notices()) {
    const std::uint32_t client = host.client(notice.peer);
    if (spec_.clients.has(client)) announce(client, sends, notice);
  }
  outbox_.clear();
}

void Simulation::announce(std::uint32_t client, Direction sends, const Notice& notice) {
  judge_.noticed(client, sends, notice, hosts_.machines().longest_lateness(client));
  offers_.heed(client, sends, notice);
}

/// A server of many goes by their numbers, or by who connected first. Both follow the groups here,
/// as they would not among real players.
std::span<const Outbox::Datagram> Simulation::in_round_order(
    std::span<const Outbox::Datagram> datagrams) {
  if (datagrams.size() < 2) return datagrams;
  in_round_order_.assign(datagrams.begin(), datagrams.end());
  std::ranges::sort(in_round_order_, {}, [&](const Outbox::Datagram& datagram) {
    return std::tuple(hosts_.place_of(client_at(datagram.route.to)), datagram.offset,
                      datagram.size);
  });
  return in_round_order_;
}

Address Simulation::address_of(std::uint32_t client) const {
  return has_anyone_moved_ ? lines_[client]->address() : client_address(client, 0);
}

void Simulation::transmit(const Label& label, Bytes bytes) {
  judge_.wire().sent(label, bytes);
  network_.send(*lines_[label.client], label, bytes);
  report_fates();
}

[[gnu::flatten]] void Simulation::report_fates() {
  network_.take_settled([&](const Datagram& datagram) {
    const std::size_t resent = judge_.wire().settled(datagram);
    if (resent > 0 && datagram.label.direction == down) network_.note_resent(resent);
  });
}

void count_egress(Egress& egress, reports::Tally& tally) {
  tally.egress.busy_millionths =
      reports::Spread::of(static_cast<std::uint64_t>(egress.finish() * 1e6));
  tally.egress.storm_seconds = egress.storm_seconds();
}

}  // namespace squall::sim
