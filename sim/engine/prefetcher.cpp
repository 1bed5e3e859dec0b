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

void Prefetcher::before_event() {
  const auto& [scheduler, hosts, network, lines, offers, game, judge] = parts_;
  if (const auto later = scheduler.event_ahead(prefetch_lead + 4)) {
    if (later->owner == owners_.creation) game.prefetch(later->number);
    if (owners_.lands(*later)) prefetch_object(network.about_to_land(later->number));
  }
  const auto event = scheduler.event_ahead(prefetch_lead);
  if (event && event->owner == owners_.creation) {
    if (const auto end = game.sender_of(event->number)) expect(end->client, end->sends, Call::send);
  } else if (event && owners_.lands(*event)) {
    const Datagram& datagram = network.about_to_land(event->number);
    prefetch_bytes(datagram.bytes.data(),
                   std::clamp<std::size_t>(datagram.bytes.size(), 1, 4 * cache_line));
    const Direction way = datagram.label.direction;
    expect(datagram.label.client, opposite(way),
           datagram.bytes.size() < least_size_[way] ? Call::receive_short : Call::receive);
  }
}

void Prefetcher::before_alarm(std::span<const std::uint32_t> ringing, std::size_t turn) {
  if (turn + prefetch_lead < ringing.size()) {
    expect_alarm(ringing[turn + prefetch_lead]);
    return;
  }
  if (parts_.scheduler.now() >= next_search_) find_alarms();
  for (int taken = 0; taken < 2 && !alarms_.empty(); ++taken) {
    expect_alarm(alarms_.back());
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

void Prefetcher::expect_alarm(std::uint32_t alarm) {
  const auto [client, sends] = parts_.hosts.end_with_alarm(alarm);
  if (client != Host::many) expect(client, sends, Call::tick);
}

void Prefetcher::before_offer() {
  if (const Offer* offer = parts_.offers.ahead(prefetch_lead))
    expect(offer->client, offer->direction, Call::send);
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

void Prefetcher::expect(std::uint32_t client, Direction sends, Call call) {
  const Host& host = parts_.hosts.of(client, sends);
  prefetch_object(host);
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
  follow({&host, client, sends, call});
}

/// Takes each of the earlier visits one step deeper.
void Prefetcher::follow(const Visit& visit) {
  const auto earlier = [&](std::size_t steps) -> const Visit& {
    return visits_[(visit_count_ - steps) % visits_.size()];
  };
  if (visit_count_ >= visits_.size()) {
    __builtin_prefetch(&earlier(2).host->transport());
    earlier(4).host->transport().prefetch_state(earlier(4).client);
    const auto& [host, client, sends, call] = earlier(7);
    host->transport().prefetch_buffers(client, call);
    if (call == Call::send) parts_.judge.messages().prefetch_entry(client, sends, true);
    if (call == Call::receive)
      parts_.judge.messages().prefetch_entry(client, opposite(sends), false);
  }
  visits_[visit_count_++ % visits_.size()] = visit;
}

}  // namespace squall::sim
