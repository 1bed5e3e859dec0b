#include "squall/sim/engine/meter.hpp"

namespace squall::sim {
namespace {

void note_shares(reports::Traffic& traffic) {
  if (traffic.messages.sent == 0) return;
  for (reports::Within& within : traffic.within)
    within.millionths = reports::Spread::of(within.count * 1'000'000 / traffic.messages.sent);
}

}  // namespace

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
    reports::merge(tally_.all, traffic_[i]);
    reports::merge(tally_.flows[i % flow_count_], traffic_[i]);
    reports::merge(tally_.groups[i / flow_count_].traffic, traffic_[i]);
  }
  for (reports::Violation& violation : tally_.violations) violation.seed = seed_;
  return std::move(tally_);
}

reports::Tally Meter::conclude(reports::Tally counts, const Scenario& scenario) {
  note_shares(counts.all);
  std::ranges::for_each(counts.flows, note_shares);
  std::ranges::for_each(counts.groups, note_shares, &reports::Group::traffic);
  const reports::Wide bits = reports::Wide{counts.wire.ip_bytes} * 8'000'000'000U /
                             static_cast<std::uint64_t>(scenario.duration.count());
  counts.bits_per_second =
      reports::Spread::of(static_cast<std::uint64_t>(bits / scenario.clients()));
  counts.runs = 1;
  return counts;
}

}  // namespace squall::sim
