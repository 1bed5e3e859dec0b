#include "squall/core/filter.hpp"

#include "squall/core/crc32c.hpp"
#include "squall/core/endian.hpp"

namespace squall {

void Filter::forward(Outbox& plain, Outbox& out) {
  for (const auto& datagram : plain.datagrams()) {
    wrap(plain.bytes(datagram), out);
    out.post(datagram.route, datagram.resend);
  }
  for (const auto& delivery : plain.deliveries()) {
    out.deliver(plain.bytes(delivery), delivery.peer, delivery.channel);
  }
  for (const Notice& notice : plain.notices()) out.notify(notice);
  plain.clear();
}

void Crc32cFilter::wrap(Bytes datagram, Outbox& out) {
  out.write(datagram);
  store_le(out.extend(size), crc32c(datagram));
}

std::optional<Bytes> Crc32cFilter::unwrap(Bytes datagram) {
  ByteReader reader(datagram);
  const auto stated = reader.last<std::uint32_t>();
  if (!reader.ok() || stated != crc32c(reader.rest())) return std::nullopt;
  return reader.rest();
}

void FilteredTransport::on_outgoing(Time /*now*/, const Route& route, Bytes datagram, Resend resend,
                                    Outbox& out) {
  filter_->wrap(datagram, out);
  out.post(route, resend);
}

void FilteredTransport::on_incoming(Time now, const Route& route, Bytes datagram, Outbox& /*out*/) {
  if (const auto original = filter_->unwrap(datagram)) {
    pass_in(now, route, *original);
  } else {
    ++discarded_;
  }
}

Promises FilteredTransport::promises() const {
  Promises promises = FilterLayer::promises();
  promises.mtu += filter_->overhead();
  promises.detects_damage = promises.detects_damage || filter_->detects_damage();
  return promises;
}

Counters FilteredTransport::counters() const {
  Counters counters = FilterLayer::counters();
  counters.push_back({"filter_discards", discarded_});
  return counters;
}

}  // namespace squall
