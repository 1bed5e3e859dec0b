#include "squall/sim/engine/judge/meter.hpp"

#include <xxhash.h>

namespace squall::sim {

Meter::Meter(const RunSpec& spec)
    : scenario_(spec.scenario),
      seed_(spec.seed),
      headers_(spec.protocol.envelope.headers),
      flow_count_(scenario_.flows.size()),
      first_client_(spec.clients.begin),
      accounts_(spec.clients,
                [&](std::uint32_t client) {
                  return Account{client, static_cast<std::uint32_t>(group_of(scenario_, client))};
                }),
      feel_(scenario_.groups.size() * flow_count_),
      group_slices_(scenario_.groups.size() * reports::Slice::count),
      links_(scenario_.groups.size(), {{.ip_bytes = 0}, {.ip_bytes = 0}}),
      slice_length_((scenario_.duration - 1ns) / std::int64_t{reports::Slice::count} + 1ns),
      slice_end_(slice_length_),
      tally_(scenario_.blank_tally()) {
  for (const reports::Deadline& deadline : scenario_.deadlines)
    deadlines_.push_back(static_cast<std::uint64_t>(deadline.ns));
  for (const Flow& flow : scenario_.flows) {
    flow_deadlines_.push_back(flow.deadline ? static_cast<std::uint64_t>(flow.deadline->ns)
                                            : deadlines_.back());
  }
  traffic_.assign(scenario_.groups.size() * flow_count_, tally_.all);
  remainders_.resize(traffic_.size());
  for (std::uint32_t client = spec.clients.begin; client < spec.clients.end; ++client) {
    session_opened(client);
    for (const Flow& flow : scenario_.flows)
      freeze_meters_.emplace_back(flow, scenario_.end_of(flow, client));
  }
}

reports::Player Meter::Account::player(std::uint64_t seed) const {
  return {.seed = seed,
          .client = client,
          .group = group,
          .sent = sent,
          .delivered = delivered,
          .in_time = in_time,
          .latency_us = latency_us,
          .max_latency_us = max_latency_us,
          .retransmits = retransmits,
          .peak_backlog = peak_backlog,
          .timeouts = timeouts,
          .rejected = rejected ? std::optional(true) : std::nullopt};
}

void Meter::advance(Time now) {
  while (slice_end_ != never && slice_end_ <= now) {
    tally_.slices[slice_].backlog = backlog_;
    if (slice_ + 1 == reports::Slice::count) {
      slice_end_ = never;
    } else {
      ++slice_;
      slice_begin_ = slice_end_;
      slice_end_ += slice_length_;
    }
  }
}

void Meter::stop() {
  is_running_ = false;
  for (const Account& account : accounts_) {
    tally_.digest += scramble(account.digest + account.client);
    tally_.worst.push_back(account.player(seed_));
    const std::uint32_t client = account.client;
    if (account.rejected && account.delivered == 0) continue;
    for (std::size_t flow = 0; flow < flow_count_; ++flow)
      viewer(client, flow).stop(feel_[place(client, flow)]);
  }
  reports::keep_worst(tally_.worst);
}

void Meter::created(std::uint32_t client, const Entry& entry) {
  if (entry.is_reply) return;
  Account& account = accounts_[client];
  reports::Traffic& counted = traffic_[place(client, entry.flow)];
  viewer(client, entry.flow).created(entry.created);
  ++group_slice(account.group, slice_of(entry.created)).sent;
  ++account.sent;
  ++counted.messages.sent;
}

void Meter::count_fault(std::uint32_t client, std::size_t flow,
                        std::uint64_t reports::Messages::* fault) {
  if (is_running_) ++(traffic_[place(client, flow)].messages.*fault);
}

void Meter::change_backlog(std::uint32_t client, int by) {
  Account& account = accounts_[client];
  assert(by > 0 || account.backlog > 0);
  backlog_ += static_cast<std::uint64_t>(by);
  account.backlog += static_cast<std::uint64_t>(by);
  account.peak_backlog = std::max(account.peak_backlog, account.backlog);
}

void Meter::delivered(Time now, std::uint32_t client, const Entry& entry, bool was_abandoned) {
  assert(is_running_ && now >= entry.created);
  Account& account = accounts_[client];
  const std::size_t stream = place(client, entry.flow);
  reports::Traffic& counted = traffic_[stream];
  const auto latency = static_cast<std::uint64_t>((now - entry.created).count());
  if (entry.is_reply) {
    if (!entry.is_ack) counted.round_trip.record(latency);
    return;
  }
  ++counted.messages.delivered;
  if (was_abandoned) --counted.messages.abandoned;
  counted.latency.record(latency);
  auto within = counted.within.begin();
  for (const std::uint64_t deadline : deadlines_) within++->count += latency <= deadline ? 1 : 0;
  const std::uint64_t in_time = latency <= flow_deadlines_[entry.flow] ? 1 : 0;
  if (counted.on_time) counted.on_time->count += in_time;
  viewer(client, entry.flow).delivered(now, entry.created, feel_[stream]);

  const std::uint64_t microseconds = latency / 1000;
  const std::size_t when = slice_of(entry.created);
  group_slice(account.group, when).in_time += in_time;
  reports::Slice& slice = tally_.slices[when];
  ++slice.delivered;
  slice.latency_us += microseconds;
  ++account.delivered;
  account.in_time += in_time;
  account.latency_us += microseconds;
  account.max_latency_us = std::max(account.max_latency_us, microseconds);
}

void Meter::refused(std::uint32_t client, const Entry& entry, bool is_open) {
  if (!entry.is_reply) ++traffic_[place(client, entry.flow)].messages.refused;
  if (!is_open) {
    viewer(client, entry.flow).session_is_over();
    return;
  }
  ++remainders_[place(client, entry.flow)].turned_away;
  add_to_counter("refused_while_open");
}

void Meter::abandoned(std::uint32_t client, const Entry& entry) {
  if (!entry.is_reply) ++traffic_[place(client, entry.flow)].messages.abandoned;
}

bool Meter::had_to_arrive(const Entry& entry) const {
  const Reliability reliability = scenario_.flows[entry.flow].reliability;
  return !entry.answers_late && !entry.is_ack &&
         (reliability == Reliability::reliable || reliability == Reliability::critical);
}

void Meter::late(std::uint32_t client, const Entry& entry) {
  // A short drain cuts off the last messages of any transport, which is no fault of theirs.
  const Time end = scenario_.drain_ends();
  const bool is_overdue = end - entry.created >= std::min<Duration>(5s, end / 2);
  reports::Remainder& counted = remainders_[place(client, entry.flow)];
  counted.late += entry.is_reply ? 0 : 1;
  counted.missed += is_overdue && had_to_arrive(entry) ? 1 : 0;
}

void Meter::lost(std::uint32_t client, const Entry& entry, bool was_asked_for) {
  reports::Remainder& counted = remainders_[place(client, entry.flow)];
  counted.lost += entry.is_reply ? 0 : 1;
  counted.missed += !was_asked_for && had_to_arrive(entry) ? 1 : 0;
}

void Meter::carried(const Datagram& datagram, const Sighting& sighting) {
  if (!counts(datagram.sent)) return;
  const Fate& fate = datagram.fate;
  reports::Wire& wire = tally_.wire;
  const std::size_t packet =
      datagram.bytes.size() + headers_ + fate.more_fragments * ip_header_size;
  ++wire.datagrams;
  wire.bytes += datagram.bytes.size();
  wire.ip_bytes += packet;
  wire.first_transmissions += sighting.first_transmissions;
  if (datagram.label.direction == down)
    tally_.slices[slice_of(datagram.sent)].server_bytes += packet;
  if (sighting.retransmits > 0) {
    wire.retransmits += sighting.retransmits;
    wire.spurious_retransmits += sighting.spurious;
    accounts_[datagram.label.client].retransmits += sighting.retransmits;
  }
  if (fate.drop != Drop::no) {
    ++wire.dropped;
    wire.dropped_oversize += fate.drop == Drop::oversize ? 1 : 0;
    wire.dropped_queue += fate.drop == Drop::queue ? 1 : 0;
    wire.dropped_egress += fate.drop == Drop::egress ? 1 : 0;
    if (fate.drop == Drop::policer) ++tally_.counters["policed"];
  }
  wire.duplicated += fate.copy_count > 1 ? 1 : 0;
  for (const Copy& copy : fate.copies) wire.corrupted += copy.flipped_bit != Copy::intact ? 1 : 0;
  count_crossing(datagram, packet);
}

void Meter::count_crossing(const Datagram& datagram, std::size_t packet) {
  const Fate& fate = datagram.fate;
  Account& account = accounts_[datagram.label.client];
  reports::Link& link = links_[account.group];
  reports::Crossings& met = datagram.label.direction == up ? link.up : link.down;
  *met.ip_bytes += packet;  // NOLINT(bugprone-unchecked-optional-access): the constructor sets it.
  Time& losing_since = account.losing_since[datagram.label.direction];
  if (fate.drop == Drop::no) {
    const Time arrives = fate.copies[0].arrives;
    Time& last_arrival = account.last_arrival[datagram.label.direction];
    met.overtaking += arrives < last_arrival ? 1 : 0;
    last_arrival = std::max(last_arrival, arrives);
    met.delay.record(static_cast<std::uint64_t>((arrives - datagram.sent).count()));
    met.kept_in_order_us += static_cast<std::uint64_t>(fate.kept_in_order / 1us);
    losing_since = never;
    return;
  }
  ++met.dropped;
  met.overflowed += fate.drop == Drop::queue ? 1 : 0;
  if (fate.drop != Drop::loss && fate.drop != Drop::outage) return;
  losing_since = std::min(losing_since, datagram.sent);
  met.peak_loss_us =
      std::max(met.peak_loss_us, static_cast<std::uint64_t>((datagram.sent - losing_since) / 1us));
}

void Meter::dropped_on_landing(Time sent, Drop why) {
  if (!counts(sent)) return;
  ++tally_.wire.dropped;
  if (why == Drop::socket) ++tally_.counters["socket_overflows"];
}

void Meter::hash(Time now, std::uint32_t client, Direction direction, bool is_delivery,
                 Bytes bytes) {
  // Unseeded, the bytes' hash need not wait for the event before.
  const std::uint64_t event = XXH3_64bits(bytes.data(), bytes.size()) +
                              4 * static_cast<std::uint64_t>(now.count()) + (is_delivery ? 2 : 0) +
                              direction;
  std::uint64_t& digest = accounts_[client].digest;
  digest = scramble(digest + event);
}

void Meter::session_opened(std::uint32_t client) {
  if (!is_running_) return;
  ++sessions(client).opened;
  ++sessions(client).survived;
}

void Meter::session_ended(std::uint32_t client, Notice::Kind ending, bool was_asked_for) {
  if (!is_running_ || (ending == Notice::Kind::closed && was_asked_for)) return;
  --sessions(client).survived;
  if (ending == Notice::Kind::timed_out) ++accounts_[client].timeouts;
  if (ending != Notice::Kind::rejected) return;
  --sessions(client).opened;
  ++sessions(client).rejected;
  accounts_[client].rejected = true;
  if (!was_asked_for) add_to_counter("rejected_unasked");
}

void Meter::add_to_counter(const char* name) {
  if (is_running_) ++tally_.counters[name];
}

reports::Tally Meter::collect() {
  for (std::size_t i = 0; i < traffic_.size(); ++i) {
    traffic_[i].remainder = remainders_[i];
    assert(traffic_[i].balances());
    reports::merge(tally_.all, traffic_[i]);
    reports::merge(tally_.flows[i % flow_count_], traffic_[i]);
    reports::Group& group = tally_.groups[i / flow_count_];
    reports::merge(group.traffic, traffic_[i]);
    if (group.flows) (*group.flows)[i % flow_count_] = std::move(traffic_[i]);
  }
  for (const Account& account : accounts_) ++links_[account.group].clients;
  for (std::size_t i = 0; i < links_.size(); ++i) {
    const auto own = [&]<class Item>(std::vector<Item>& items, std::size_t each) {
      const std::span<Item> part = std::span(items).subspan(i * each, each);
      return std::vector(std::move_iterator(part.begin()), std::move_iterator(part.end()));
    };
    if (auto& game = tally_.groups[i].game)
      game->client_us = links_[i].clients * static_cast<std::uint64_t>(scenario_.duration / 1us);
    tally_.groups[i].link = std::move(links_[i]);
    tally_.groups[i].feel = own(feel_, flow_count_);
    tally_.groups[i].slices = own(group_slices_, reports::Slice::count);
  }
  return std::move(tally_);
}

reports::Tally Meter::conclude(reports::Tally counts, const Scenario& scenario,
                               std::uint64_t seed) {
  const reports::Wide bits = reports::Wide{counts.wire.ip_bytes} * 8'000'000'000U /
                             static_cast<std::uint64_t>(scenario.duration.count());
  counts.close_run(seed, static_cast<std::uint64_t>(bits / scenario.clients()));
  return counts;
}

}  // namespace squall::sim
