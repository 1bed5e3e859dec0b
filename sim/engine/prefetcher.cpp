#include "squall/sim/engine/prefetcher.hpp"

namespace squall::sim {
namespace {

/// How many calls before its own each is first visited.
constexpr std::size_t prefetch_lead = 8;

}  // namespace

Prefetcher::Prefetcher(const Parts& parts, const Owners& owners, std::span<const Flow> flows)
    : parts_(parts), owners_(owners) {
  BothWays<double> highest_rate{};
  for (std::size_t index = 0; index < flows.size(); ++index) {
    const Flow& flow = flows[index];
    const Direction way = flow.direction;
    least_size_[way] = std::min<std::size_t>(least_size_[way], flow.min_size);
    if (flow.reply > 0)
      least_size_[opposite(way)] = std::min<std::size_t>(least_size_[opposite(way)], flow.reply);
    if (flow.rate <= highest_rate[way]) continue;
    highest_rate[way] = flow.rate;
    busiest_flow_[way] = index;
  }
}

[[gnu::always_inline]] inline void Prefetcher::fetch_event(Scheduler::Event event) const {
  if (event.owner == owners_.creation) parts_.game.prefetch(event.number);
  if (owners_.lands(event)) prefetch_object(parts_.network.about_to_land(event.number));
}

/// After `fetch_event`. It also asks for a datagram's bytes.
std::optional<Prefetcher::Visit> Prefetcher::visit_for(Scheduler::Event event) const {
  if (event.owner == owners_.creation) {
    const auto end = parts_.game.sender_of(event.number);
    if (!end) return std::nullopt;
    return Visit{&parts_.hosts.of(end->client, end->sends), end->client, end->sends, Call::send};
  }
  if (!owners_.lands(event)) return std::nullopt;
  const Datagram& datagram = parts_.network.about_to_land(event.number);
  prefetch_bytes(datagram.bytes.data(),
                 std::clamp<std::size_t>(datagram.bytes.size(), 1, 4 * cache_line));
  const Direction way = datagram.label.direction;
  const std::uint32_t client = datagram.label.client;
  return Visit{&parts_.hosts.of(client, opposite(way)), client, opposite(way),
               datagram.bytes.size() < least_size_[way] ? Call::receive_short : Call::receive};
}

std::optional<Prefetcher::Visit> Prefetcher::visit_for_alarm(std::uint32_t alarm) const {
  const auto [client, sends] = parts_.hosts.end_with_alarm(alarm);
  if (client == Host::many) return std::nullopt;
  return Visit{&parts_.hosts.with_alarm(alarm), client, sends, Call::tick};
}

void Prefetcher::before_event() {
  if (const auto later = parts_.scheduler.event_ahead(prefetch_lead + 4)) fetch_event(*later);
  if (const auto event = parts_.scheduler.event_ahead(prefetch_lead)) {
    if (const auto visit = visit_for(*event)) expect(*visit);
  }
}

void Prefetcher::before_alarm(std::span<const std::uint32_t> ringing, std::size_t turn) {
  if (turn + prefetch_lead < ringing.size()) {
    if (const auto visit = visit_for_alarm(ringing[turn + prefetch_lead])) expect(*visit);
    return;
  }
  if (parts_.scheduler.now() >= next_search_) find_alarms();
  for (int taken = 0; taken < 2 && !alarms_.empty(); ++taken) {
    if (const auto visit = visit_for_alarm(alarms_.back())) expect(*visit);
    alarms_.pop_back();
  }
}

/// Alarms are kept in no order, so it takes a stretch of time that holds about a dozen.
void Prefetcher::find_alarms() {
  const TimerQueue& alarms = parts_.scheduler.alarms();
  const Time known = std::max(stretch_ends_, parts_.scheduler.now());
  stretch_ends_ = known + stretch_;
  alarms.collect_due(stretch_ends_, alarms_);
  std::erase_if(alarms_, [&](std::uint32_t alarm) { return alarms.due(alarm) <= known; });
  stretch_ =
      std::clamp<Duration>(alarms_.size() > 16 ? stretch_ * 7 / 8 : stretch_ * 9 / 8, 1us, 10ms);
  next_search_ = stretch_ends_ - stretch_;
}

void Prefetcher::before_offer() {
  if (const Offer* offer = parts_.offers.ahead(prefetch_lead))
    expect({&parts_.hosts.of(offer->client, offer->direction), offer->client, offer->direction,
            Call::send});
}

void Prefetcher::before_datagram(const Host& host, std::span<const Outbox::Datagram> datagrams,
                                 std::size_t turn) {
  if (turn + prefetch_lead >= datagrams.size()) return;
  parts_.network.prefetch_room(prefetch_lead);
  expect_sending(host.client(client_at(datagrams[turn + prefetch_lead].route.to)), host.sends());
}

[[gnu::always_inline]] inline void Prefetcher::expect_sending(std::uint32_t client,
                                                              Direction sends) {
  (*parts_.lines[client])[sends].prefetch();
  parts_.judge.wire().prefetch(client);
  parts_.judge.prefetch_standing(client);
}

[[gnu::always_inline]] inline void Prefetcher::fetch_end(const Visit& visit) {
  const auto& [host, client, sends, call] = visit;
  prefetch_object(*host);
  if (call == Call::tick) {
    expect_sending(client, sends);
  } else if (call == Call::send) {
    parts_.judge.prefetch_standing(client);
    parts_.judge.messages().prefetch(client, sends, busiest_flow_[sends]);
    parts_.offers.prefetch({client, sends});
  } else {
    parts_.judge.prefetch_standing(client);
    if (call == Call::receive)
      parts_.judge.messages().prefetch(client, opposite(sends), busiest_flow_[opposite(sends)]);
  }
}

[[gnu::always_inline]] inline void Prefetcher::fetch_buffers(const Visit& visit) {
  const auto& [host, client, sends, call] = visit;
  host->transport().prefetch_buffers(client, call);
  if (call == Call::send) parts_.judge.messages().prefetch_entry(client, sends, true);
  if (call == Call::receive) parts_.judge.messages().prefetch_entry(client, opposite(sends), false);
}

/// It also takes each of the earlier visits one step deeper.
void Prefetcher::expect(const Visit& visit) {
  const auto earlier = [&](std::size_t steps) -> const Visit& {
    return visits_[(visit_count_ - steps) % visits_.size()];
  };
  fetch_end(visit);
  if (visit_count_ >= visits_.size()) {
    __builtin_prefetch(&earlier(2).host->transport());
    earlier(4).host->transport().prefetch_state(earlier(4).client);
    fetch_buffers(earlier(7));
  }
  visits_[visit_count_++ % visits_.size()] = visit;
}

void Prefetcher::before_stride(Time end, std::span<const EgressGate::Waiting> waiting) {
  const Scheduler& scheduler = parts_.scheduler;
  for (const auto& each : waiting) prefetch_object(*each.packet.datagram);
  scheduler.visit_events_before(end, [&](Scheduler::Event event) { fetch_event(event); });
  scheduler.alarms().collect_due(end, alarms_);

  stride_.clear();
  const auto add = [&](const std::optional<Visit>& visit) {
    if (!visit) return;
    fetch_end(stride_.emplace_back(*visit));
    // Most calls lead to a datagram before the stride is over.
    if (visit->call != Call::tick) expect_sending(visit->client, visit->sends);
  };
  scheduler.visit_events_before(end, [&](Scheduler::Event event) { add(visit_for(event)); });
  for (const std::uint32_t alarm : alarms_) add(visit_for_alarm(alarm));
  for (const auto& [packet, client, leaves] : waiting) {
    const Buffer& bytes = packet.datagram->bytes;
    if (!bytes.empty()) prefetch_lines<3>(bytes.data());
    expect_sending(client, down);
  }

  for (const Visit& each : stride_) {
    __builtin_prefetch(&each.host->transport());
    (*parts_.lines[each.client])[each.sends].prefetch_chain();
  }
  for (const auto& each : waiting) (*parts_.lines[each.client])[down].prefetch_chain();
  for (const Visit& each : stride_) each.host->transport().prefetch_state(each.client);
  for (const Visit& each : stride_) fetch_buffers(each);
}

}  // namespace squall::sim
