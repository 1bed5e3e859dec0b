#include "squall/sim/transports/quic/receiver.hpp"

#include "squall/sim/transports/quic/options.hpp"
#include "squall/sim/transports/quic/packet.hpp"

namespace squall::sim::quic {

bool Receiver::take_stream(std::size_t stream, Bytes bytes, Outbox& out) {
  if (stream == 0) return true;
  if (stream > partial_.size()) return false;
  ByteQueue& partial = partial_[stream - 1];
  partial.append(bytes);
  while (partial.size() > 0) {
    ByteReader reader(partial.view(0, partial.size()));
    const std::uint64_t size = read_varint(reader);
    const Bytes message = reader.first_bytes(size);
    if (!reader.ok()) return size <= largest_message;
    out.deliver(message, 0, std::min(static_cast<std::uint32_t>(stream), channels_));
    partial.drop_front(partial.size() - reader.rest().size());
  }
  return true;
}

bool Receiver::take_datagram(Bytes bytes, Outbox& out) const {
  ByteReader reader(bytes);
  const std::uint64_t channel = channels_ > 1 ? read_varint(reader) : channels_;
  if (!reader.ok() || channel > channels_) return false;
  out.deliver(reader.rest(), 0, static_cast<std::uint32_t>(channel));
  return true;
}

}  // namespace squall::sim::quic
