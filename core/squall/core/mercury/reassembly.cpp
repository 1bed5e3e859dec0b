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

bool hand_up(Bytes bundle, std::span<const Reassembly::RequestChain> chains, const Recipient& to) {
  RequestCursor requests(chains);
  ByteReader reader(bundle);
  while (!reader.rest().empty()) {
    const bool is_request = requests.is_at(bundle.size() - reader.rest().size());
    const auto id = reader.first<MessageId>();
    const auto& form = to.table[id];
    if (!form) return false;
    std::size_t size = read_length(reader, *form);
    auto kind = Received::Kind::message;
    RequestId request = 0;
    if (is_request) {
      kind = Received::Kind::request;
      request = reader.first<RequestId>();
      requests.follow(reader.first<std::uint16_t>());
    }

    Bytes moved;  // The first bytes of a body whose length was escaped, found at its end.
    Bytes rest;
    if (id == reply_message) {
      if (is_request || size < sizeof(RequestId)) return false;
      kind = Received::Kind::reply;
      request = reader.first<RequestId>();
      size -= sizeof(RequestId);
      rest = reader.first_bytes(size);
    } else if (form->width > 0 && size == form->escape()) {
      size = reader.first<std::uint32_t>();
      if (size < form->escape()) return false;
      rest = reader.first_bytes(size - 4);
      moved = reader.first_bytes(4);
    } else {
      rest = reader.first_bytes(size);
    }
    if (!reader.ok()) return false;

    // Field by field: copying an item that was only just written stalls the processor.
    Received& item = to.inbox.items.emplace_back();
    item.kind = kind;
    item.id = id;
    item.from = to.from;
    item.channel = to.channel;
    item.request = request;
    item.offset = to.inbox.bodies.size();
    item.size = size;
    to.inbox.bodies.append(moved);
    to.inbox.bodies.append(rest);
  }
  return true;
}

}  // namespace

bool Reassembly::add(const Packet& packet, const Recipient& recipient) {
  if (!packet.has(flag::fragment)) {
    const RequestChain chain{0, packet.first_request};
    return hand_up(packet.body, {&chain, packet.has(flag::requests) ? 1U : 0U}, recipient);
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

  const bool well_formed = hand_up(bytes_, chains_, recipient);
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
