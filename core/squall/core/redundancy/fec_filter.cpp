#include "squall/core/redundancy/fec_filter.hpp"

namespace squall::redundancy {
namespace {

void post_frame(const FecFrame& frame, const Route& route, Resend resend, Outbox& out) {
  frame.write_header(out.extend(frame.header_size()));
  out.write(frame.body);
  out.post(route, resend);
}

}  // namespace

FecFilter::FecFilter(std::unique_ptr<Transport> inner, const FecOptions& options)
    : FilterLayer(std::move(inner)),
      wait_(options.wait),
      code_(options.data, options.parity),
      groups_(options.memory),
      receiver_(code_, options.memory) {
  assert(options.data <= max_shards && options.parity <= max_shards);
}

std::optional<Bytes> FecFilter::original(Bytes datagram) {
  const auto frame = FecFrame::read(datagram);
  return frame && !frame->is_parity ? std::optional(frame->body) : std::nullopt;
}

void FecFilter::on_outgoing(Time now, const Route& route, Bytes datagram, Resend resend,
                            Outbox& out) {
  OpenGroup& group = groups_.use(route);
  if (group.data_sent == 0) {
    group.parity.resize(code_.parity());
    group.closes = now + wait_;
    closings_.push_back({group.closes, route});
  }
  post_frame({.group = group.number, .index = group.data_sent, .body = datagram}, route, resend,
             out);
  write_shard(datagram, fingerprint_of(datagram, group.number), shard_);
  code_.add(group.data_sent++, shard_, group.parity);
  groups_.charge(code_.parity() * (sizeof(Buffer) + group.parity[0].capacity()));
  if (group.data_sent == code_.data()) close(group, route, out);
  close_overdue(now, out);
}

void FecFilter::on_timer(Time now, Outbox& out) { close_overdue(now + 1ns, out); }

void FecFilter::close_overdue(Time before, Outbox& out) {
  for (; !closings_.empty(); closings_.pop_front()) {
    const auto& [due, route] = closings_.front();
    OpenGroup* const group = groups_.find(route);
    if (group == nullptr || group->closes != due) continue;
    if (due >= before) return;
    close(*group, route, out);
    ++short_groups_;
  }
}

void FecFilter::close(OpenGroup& group, const Route& route, Outbox& out) {
  for (std::size_t row = 0; row < code_.parity(); ++row) {
    post_frame({group.number, true, row, group.data_sent, group.parity[row]}, route, Resend::no,
               out);
    group.parity[row].clear();
  }
  ++groups_closed_;
  ++group.number;
  group.data_sent = 0;
  group.closes = never;
}

void FecFilter::on_incoming(Time now, const Route& route, Bytes datagram, Outbox& /*out*/) {
  const auto frame = FecFrame::read(datagram);
  if (!frame) return;
  for (const Bytes found : receiver_.take(route, *frame)) pass_in(now, route, found);
}

Promises FecFilter::promises() const {
  Promises promises = FilterLayer::promises();
  promises.mtu += overhead;
  return promises;
}

Counters FecFilter::counters() const {
  Counters counters = FilterLayer::counters();
  counters.insert(counters.end(), {{"fec_groups", groups_closed_},
                                   {"fec_parity", groups_closed_ * code_.parity()},
                                   {"fec_short_groups", short_groups_},
                                   {"fec_recovered", receiver_.recovered()}});
  if (receiver_.false_rebuilds() > 0)
    counters.push_back({"fec_false_rebuilds", receiver_.false_rebuilds()});
  return counters;
}

}  // namespace squall::redundancy
