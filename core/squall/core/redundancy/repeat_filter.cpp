#include "squall/core/redundancy/repeat_filter.hpp"

#include "squall/core/endian.hpp"
#include "squall/core/redundancy/fingerprint.hpp"

namespace squall::redundancy {

RepeatFilter::RepeatFilter(std::unique_ptr<Transport> inner, const RepeatOptions& options)
    : FilterLayer(std::move(inner)),
      options_(options),
      next_numbers_(options.memory),
      seen_(options.memory) {
  assert(options.copies >= 1 && options.copies <= max_copies);
}

std::optional<Bytes> RepeatFilter::original(Bytes datagram) {
  ByteReader reader(datagram);
  const auto header = reader.first<std::uint16_t>();
  return reader.ok() && header % max_copies == 0 ? std::optional(reader.rest()) : std::nullopt;
}

void RepeatFilter::on_outgoing(Time now, const Route& route, Bytes datagram, Resend resend,
                               Outbox& out) {
  const auto header = static_cast<std::uint16_t>(next_numbers_.use(route)++ * max_copies);
  store_le(out.extend(overhead), header);
  out.write(datagram);
  out.post(route, resend);
  plan_next_copy(now, route, header, datagram);
  if (options_.spacing == 0ns) on_timer(now, out);
}

void RepeatFilter::plan_next_copy(Time now, const Route& route, std::uint16_t header,
                                  Bytes datagram) {
  const std::size_t held = waiting_bytes_.size() + waiting_.size() * sizeof(Waiting);
  if (header % max_copies + 1 == options_.copies || held + datagram.size() > options_.memory)
    return;
  waiting_.push_back(
      {now + options_.spacing, route, static_cast<std::uint16_t>(header + 1), datagram.size()});
  waiting_bytes_.append(datagram);
}

void RepeatFilter::on_timer(Time now, Outbox& out) {
  while (next_timer() <= now) {
    const Waiting copy = waiting_.front();
    waiting_.pop_front();
    store_le(out.extend(overhead), copy.header);
    out.write(waiting_bytes_.view(0, copy.size));
    waiting_bytes_.drop_front(copy.size);
    plan_next_copy(now, copy.route, copy.header, out.unposted().subspan(overhead));
    out.post(copy.route);
    ++copies_;
  }
}

void RepeatFilter::on_incoming(Time now, const Route& route, Bytes datagram, Outbox& /*out*/) {
  ByteReader reader(datagram);
  const auto header = reader.first<std::uint16_t>();
  if (!reader.ok()) return;
  const auto number = static_cast<std::uint16_t>(header / max_copies);
  std::vector<std::uint32_t>& seen = seen_.use(route);
  if (seen.size() <= number % remembered) {
    seen.resize(std::bit_ceil(number % remembered + 1));
    seen_.charge(seen.capacity() * sizeof(std::uint32_t));
  }
  // Going by the bytes, a damaged or forged datagram cannot stand in the way of the true one.
  const std::uint32_t fingerprint = fingerprint_of(reader.rest(), number);
  if (std::exchange(seen[number % remembered], fingerprint) == fingerprint) return;
  if (header % max_copies != 0) ++recovered_;
  pass_in(now, route, reader.rest());
}

Promises RepeatFilter::promises() const {
  Promises promises = FilterLayer::promises();
  promises.mtu += overhead;
  return promises;
}

Counters RepeatFilter::counters() const {
  Counters counters = FilterLayer::counters();
  counters.insert(counters.end(), {{"repeat_copies", copies_}, {"repeat_recovered", recovered_}});
  return counters;
}

}  // namespace squall::redundancy
