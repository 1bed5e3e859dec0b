#include "squall/core/mercury/bundle.hpp"

namespace squall::mercury {
namespace {

constexpr std::size_t request_header_size = 6;

bool is_reply(const OutMessage& message) { return message.id == reply_message; }
bool is_request(const OutMessage& message) { return message.request && !is_reply(message); }
bool drives(Reliability reliability) {
  return reliability == Reliability::reliable || reliability == Reliability::critical;
}
std::size_t length_of(const OutMessage& message) {
  return message.body.size() + (is_reply(message) ? sizeof(RequestId) : 0);
}
bool is_escaped(LengthForm form, std::size_t length) {
  return form.width > 0 && length >= form.escape();
}
std::size_t header_size(const OutMessage& message, LengthForm form) {
  return 1U + form.width + (is_request(message) ? request_header_size : 0);
}

}  // namespace

Packet Cargo::packet(Seq number, std::uint16_t more_flags) const {
  Packet view{.flags = static_cast<std::uint16_t>(flags | more_flags),
              .first_request = first_request,
              .number = number,
              .fragment = fragment,
              .body = body,
              .piggybacks = piggybacks};
  if (first_request != 0) view.flags |= flag::requests;
  if (!piggybacks.empty()) view.flags |= flag::piggybacks;
  return view;
}

void Cargo::copy_reliable(Buffer& messages) const {
  messages.clear();
  std::size_t from = 0;
  for (const Extent& stripped : strippable) {
    append(messages, Bytes(body).subspan(from, stripped.begin - from));
    from = stripped.end;
  }
  append(messages, Bytes(body).subspan(from));
}

void Cargo::clear() {
  body.clear();
  piggybacks.clear();
  strippable.clear();
  flags = first_request = 0;
  has_reliable_request = false;
}

std::optional<std::size_t> Bundle::packets_with(const OutMessage& message, LengthForm form) const {
  const std::size_t length = length_of(message);
  if (form.width == 0 && length != form.fixed_size) return std::nullopt;
  const std::size_t header = header_size(message, form);
  const std::size_t total = header + length + (is_escaped(form, length) ? 4 : 0);
  const std::size_t usable = header <= room() ? room() : 0;
  if (total <= usable) return size();
  const std::size_t rest = total - usable;
  const std::size_t count = size() + (rest <= capacity_ ? 1 : (rest + capacity_ - 1) / capacity_);
  return count <= max_bundle_packets ? std::optional(count) : std::nullopt;
}

void Bundle::add(const OutMessage& message, LengthForm form) {
  if (header_size(message, form) > room()) start_packet();
  const auto begin = static_cast<std::uint16_t>(packets_.back().body.size());
  const std::size_t length = length_of(message);
  write_header(message, form, length);

  std::array<std::uint8_t, 4> word{};
  if (is_escaped(form, length)) {
    store_le(word.data(), static_cast<std::uint32_t>(length));
    write_body(word);
    write_body(message.body.subspan(4));
    if (room() < 4) start_packet();
    write_body(message.body.first(4));
  } else {
    store_le(word.data(), message.request.value_or(0));
    if (is_reply(message)) write_body(word);
    write_body(message.body);
  }

  // Only a bundle of one packet can be piggybacked.
  if (size() == 1 && !drives(message.reliability)) {
    packets_.back().strippable.push_back({begin,
                                          static_cast<std::uint16_t>(packets_.back().body.size()),
                                          message.reliability == Reliability::passenger});
  }
  reliable_ = reliable_ || message.reliability != Reliability::unreliable;
  driven_ = driven_ || drives(message.reliability);
  ends_critical_ = message.reliability == Reliability::critical;
  critical_ = critical_ || ends_critical_;
  has_reliable_message_ = has_reliable_message_ || message.reliability != Reliability::unreliable;
}

void Bundle::write_header(const OutMessage& message, LengthForm form, std::size_t length) {
  Cargo& packet = packets_.back();
  const auto offset = static_cast<std::uint16_t>(flags_size + packet.body.size());
  packet.body.push_back(message.id);
  const std::size_t stated = is_escaped(form, length) ? form.escape() : length;
  for (unsigned i = 0; i < form.width; ++i)
    packet.body.push_back(static_cast<std::uint8_t>(stated >> (8 * i)));
  if (!is_request(message)) return;

  if (packet.first_request == 0) {
    packet.first_request = offset;
  } else {
    store_le(&packet.body[request_link_], offset);
  }
  append_le(packet.body, message.request.value_or(0));
  request_link_ = packet.body.size();
  append_le<std::uint16_t>(packet.body, 0);
  if (message.reliability != Reliability::unreliable) packet.has_reliable_request = true;
}

void Bundle::write_body(Bytes bytes) {
  while (!bytes.empty()) {
    if (room() == 0) start_packet();
    const std::size_t count = std::min(room(), bytes.size());
    append(packets_.back().body, bytes.first(count));
    bytes = bytes.subspan(count);
  }
}

bool Bundle::add_piggyback(Seq number, Bytes messages, Bytes nested) {
  if (piggyback_overhead + messages.size() + nested.size() > (empty() ? capacity_ : room()))
    return false;
  force_reliable();
  mercury::add_piggyback(packets_.back().piggybacks, number, messages, nested);
  return true;
}

void Bundle::force_reliable() {
  if (empty()) start_packet();
  reliable_ = true;
}

void Bundle::seal(Seq first) {
  for (std::size_t i = 0; i < size(); ++i) {
    Cargo& packet = packets_[i];
    packet.flags = reliable_ ? flag::number | flag::reliable : flag::number;
    if (size() > 1) packet.flags |= flag::fragment;
    packet.fragment = {first, first + (size() - 1)};
    if (driven_)
      std::erase_if(packet.strippable, [](const auto& message) { return message.passenger; });
  }
}

void Bundle::clear() {
  packets_.clear();
  reliable_ = has_reliable_message_ = driven_ = critical_ = ends_critical_ = false;
}

void Bundle::start_packet() { packets_.extend().clear(); }

}  // namespace squall::mercury
