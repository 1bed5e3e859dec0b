#include "squall/core/kcp/go/shard_writer.hpp"

namespace squall::kcp::go {

ShardWriter::ShardWriter(const Shards& shards, std::uint32_t first_number)
    : shards_(shards),
      wrap_(UINT32_MAX - UINT32_MAX % shards.total()),
      next_(std::min(first_number - first_number % shards.total(), wrap_ - shards.total())),
      code_(shards.data, shards.parity),
      parity_(shards.parity) {}

void ShardWriter::write(const Route& route, Bytes datagram, Resend resend, Outbox& out) {
  const std::uint32_t place = next_ % shards_.total();
  begin(Shard::Kind::data, out);
  store_le(out.extend(Shard::length_size),
           static_cast<std::uint16_t>(Shard::length_size + datagram.size()));
  out.write(datagram);
  code_.add(place, out.unposted().subspan(Shard::header_size), parity_);
  out.post(route, resend);
  if (place + 1 < shards_.data) return;

  for (Buffer& body : parity_) {
    begin(Shard::Kind::parity, out);
    out.write(body);
    out.post(route);
    body.clear();
  }
  parity_sent_ += shards_.parity;
}

void ShardWriter::begin(Shard::Kind kind, Outbox& out) {
  std::uint8_t* header = out.extend(Shard::header_size);
  store_le(header, next_);
  store_le(header + 4, static_cast<std::uint16_t>(kind));
  next_ = (next_ + 1) % wrap_;
}

}  // namespace squall::kcp::go
