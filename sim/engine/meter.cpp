#include "squall/sim/engine/meter.hpp"

namespace squall::sim {

const Fault& fault_of(Verdict::Kind kind) {
  static constexpr std::array<Fault, 5> faults{
      {{"order", "was delivered out of order", &reports::Messages::out_of_order},
       {"once", "was delivered again", &reports::Messages::duplicated},
       {"integrity", "was delivered with wrong bytes", &reports::Messages::corrupted},
       {"integrity", "was delivered, but is like nothing that was sent",
        &reports::Messages::corrupted},
       {"integrity", "is from before a reset, but was delivered after it",
        &reports::Messages::corrupted}}};
  return faults.at(static_cast<std::size_t>(kind) - 1);
}

Meter::Meter(const Scenario& scenario, std::uint64_t seed)
    : seed_(seed),
      scenario_(scenario),
      flow_count_(scenario.flows.size()),
      slice_length_((scenario.duration - 1ns) / std::int64_t{reports::Slice::count} + 1ns),
      slice_end_(slice_length_),
      tally_(
          reports::Tally::sized(scenario.deadlines.size(), flow_count_, scenario.groups.size())) {
  for (const reports::Deadline& deadline : scenario.deadlines)
    deadlines_.push_back(static_cast<std::uint64_t>(deadline.ns));
  traffic_.assign(scenario.groups.size() * flow_count_, tally_.all);
  remainders_.resize(traffic_.size());
}

bool Meter::had_to_arrive(const Entry& entry) const {
  const Reliability reliability = scenario_.flows[entry.flow].reliability;
  return !entry.answers_late &&
         (reliability == Reliability::reliable || reliability == Reliability::critical);
}

void Meter::refused(const Entry& entry, const reports::Player& player, bool is_open) {
  if (!entry.is_reply) ++messages(player, entry.flow).refused;
  if (!is_open) return;
  ++remainder(player, entry.flow).turned_away;
  ++tally_.counters["refused_while_open"];
}

void Meter::late(const Entry& entry, const reports::Player& player) {
  // A short drain cuts off the last messages of any transport, which is no fault of theirs.
  const Time end = scenario_.duration + scenario_.drain;
  const bool is_overdue = end - entry.created >= std::min<Duration>(5s, end / 2);
  reports::Remainder& counted = remainder(player, entry.flow);
  counted.late += entry.is_reply ? 0 : 1;
  counted.missed += is_overdue && had_to_arrive(entry) ? 1 : 0;
}

void Meter::lost(const Entry& entry, const reports::Player& player, bool was_asked_for) {
  reports::Remainder& counted = remainder(player, entry.flow);
  counted.lost += entry.is_reply ? 0 : 1;
  counted.missed += !was_asked_for && had_to_arrive(entry) ? 1 : 0;
}

void Meter::advance(Time now, std::uint64_t backlog) {
  while (slice_end_ != never && slice_end_ <= now) {
    tally_.slices[slice_].backlog = backlog;
    if (slice_ + 1 == reports::Slice::count) {
      slice_end_ = never;
    } else {
      ++slice_;
      slice_begin_ = slice_end_;
      slice_end_ += slice_length_;
    }
  }
}

reports::Tally Meter::collect() {
  for (std::size_t i = 0; i < traffic_.size(); ++i) {
    traffic_[i].remainder = remainders_[i];
    assert(traffic_[i].balances());
    reports::merge(tally_.all, traffic_[i]);
    reports::merge(tally_.flows[i % flow_count_], traffic_[i]);
    reports::merge(tally_.groups[i / flow_count_].traffic, traffic_[i]);
  }
  for (reports::Violation& violation : tally_.violations) violation.seed = seed_;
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
