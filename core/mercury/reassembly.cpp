#include "squall/core/mercury/reassembly.hpp"

namespace squall::mercury {
namespace {

/// Follows the chain of request offsets through each packet of a bundle.
class RequestCursor {
 public:
  explicit RequestCursor(std::span<const Reassembly::RequestChain> chains) : chains_(chains) {
    if (!chains_.empty()) offset_ = chains_.front().first_request;
  }
  [[nodiscard]] bool is_at(std::size_t position) const {
    return !chains_.empty() && position + flags_size == chains_.front().base + std::size_t{offset_};
  }
  void follow(std::uint16_t next_in_packet) {
    offset_ = next_in_packet;
    if (offset_ == 0) *this = RequestCursor(chains_.subspan(1));
  }

 private:
  std::span<const Reassembly::RequestChain> chains_;
  std::uint16_t offset_ = 0;
};

std::uint32_t read_length(ByteReader& reader, LengthForm form) {
  std::uint32_t length = form.fixed_size;
  for (unsigned i = 0; i < form.width; ++i)
    length |= std::uint32_t{reader.first<std::uint8_t>()} << (8 * i);
  return length;
}

bool hand_up(Bytes bundle, RequestCursor requests, const Recipient& to) {
  ByteReader reader(bundle);
  while (!reader.rest().empty()) {
    const bool is_request = requests.is_at(bundle.size() - reader.rest().size());
    Received item{.id = reader.first<MessageId>(), .from = to.from, .channel = to.channel};
    const auto& form = to.table[item.id];
    if (!form) return false;
    item.size = read_length(reader, *form);
    if (is_request) {
      item.kind = Received::Kind::request;
      item.request = reader.first<RequestId>();
      requests.follow(reader.first<std::uint16_t>());
    }

    Bytes moved;  // The first bytes of a body whose length was escaped, found at its end.
    Bytes rest;
    if (item.id == reply_message) {
      if (is_request || item.size < sizeof(RequestId)) return false;
      item.kind = Received::Kind::reply;
      item.request = reader.first<RequestId>();
      item.size -= sizeof(RequestId);
      rest = reader.first_bytes(item.size);
    } else if (form->width > 0 && item.size == form->escape()) {
      item.size = reader.first<std::uint32_t>();
      if (item.size < form->escape()) return false;
      rest = reader.first_bytes(item.size - 4);
      moved = reader.first_bytes(4);
    } else {
      rest = reader.first_bytes(item.size);
    }
    if (!reader.ok()) return false;

    item.offset = to.inbox.bodies.size();
    to.inbox.bodies.append(moved);
    to.inbox.bodies.append(rest);
    to.inbox.items.push_back(item);
  }
  return true;
}

}  // namespace

bool Reassembly::add(const Packet& packet, const Recipient& recipient) {
  if (!packet.has(flag::fragment)) {
    const RequestChain chain{0, packet.first_request};
    return hand_up(packet.body, RequestCursor({&chain, packet.has(flag::requests) ? 1U : 0U}),
                   recipient);
  }
  if (packet.number == packet.fragment.first) {
    bytes_.clear();
    chains_.clear();
    range_ = packet.fragment;
    open_ = true;
  } else if (!is_next_fragment(packet)) {
    open_ = false;
    return true;
  }
  if (packet.has(flag::requests)) {
    chains_.push_back({static_cast<std::uint32_t>(bytes_.size()), packet.first_request});
  }
  append(bytes_, packet.body);
  next_ = packet.number + 1;
  if (packet.number != range_.last) return true;

  const bool well_formed = hand_up(bytes_, RequestCursor(chains_), recipient);
  open_ = false;
  bytes_.clear();
  return well_formed;
}

void Reassembly::transfer(StateCodec& codec) {
  codec.fields(open_, range_.first, range_.last, next_, bytes_);
  chains_.resize(codec.count(chains_.size(), max_bundle_packets));
  for (RequestChain& chain : chains_) codec.fields(chain.base, chain.first_request);
}

}  // namespace squall::mercury
