#include "squall/core/kcp/segment.hpp"
#include "squall/core/mercury/bundle.hpp"
#include "squall/core/mercury/reassembly.hpp"
#include "squall/core/session/frame.hpp"
#include "squall/core/tcp/segment.hpp"
#include "squall/properties/check_test.hpp"

namespace squall::properties {
namespace {

using mercury::Seq;
namespace flag = mercury::flag;

Buffer copy_of(Bytes bytes) { return {bytes.begin(), bytes.end()}; }
std::uint32_t any_word() {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint32_t>());
}
Seq any_seq() { return *between(0, 1) == 0 ? Seq(any_word()) : Seq(Seq::mask - *between(0U, 3U)); }

TEST(Codecs, AMercuryPacketRoundTripsAndAnyFlippedBitIsCaught) {
  check_property(1000, 100, [] {
    const Buffer body = *some_bytes(40);
    const Buffer inner = *some_bytes(10);
    Buffer acks;
    for (int count = *between(1, 5); count > 0; --count) append_le(acks, any_seq().value());
    Buffer nested;
    Buffer piggybacks;
    mercury::add_piggyback(nested, Seq(1), inner, {});
    mercury::add_piggyback(piggybacks, Seq(2), {}, nested);
    mercury::add_piggyback(piggybacks, Seq(3), inner, {});
    const Seq first = any_seq();
    const auto flags = static_cast<std::uint16_t>(
        (*between<std::uint16_t>(0, flag::all) & ~flag::requests) | flag::number | flag::checksum);
    const mercury::Packet packet{flags,
                                 0,
                                 first + *between(0U, 4U),
                                 any_seq(),
                                 {first, first + 4},
                                 any_word() | 1U,
                                 any_word(),
                                 body,
                                 acks,
                                 piggybacks};
    Outbox out;
    encode(packet, out);
    Buffer bytes = copy_of(out.unposted());

    const auto decoded = mercury::decode(bytes, mercury::Checksum::required);
    RC_ASSERT(decoded.has_value());
    const mercury::Packet got = decoded.value_or(mercury::Packet());
    RC_ASSERT(got.flags == flags && got.number == packet.number && copy_of(got.body) == body);
    RC_ASSERT(!got.has(flag::acks) || copy_of(got.acks) == acks);
    RC_ASSERT(!got.has(flag::cumulative_ack) || got.cumulative_ack == packet.cumulative_ack);
    RC_ASSERT(!got.has(flag::fragment) || got.fragment == packet.fragment);
    RC_ASSERT(!got.has(flag::indexed) ||
              (got.channel == packet.channel && got.version == packet.version));
    std::vector<mercury::Packet> embedded;
    RC_ASSERT(unpack_piggybacks(got, embedded));
    RC_ASSERT(!got.has(flag::piggybacks) || (embedded.size() == 3 && embedded[2].number == Seq(1) &&
                                             copy_of(embedded[2].body) == inner));

    const std::size_t bit =
        *between<std::size_t>(0, *between(0, 1) == 0 ? 15 : 8 * bytes.size() - 1);
    bytes[bit / 8] ^= static_cast<std::uint8_t>(1U << (bit % 8));
    RC_ASSERT(!mercury::decode(bytes, mercury::Checksum::required));
  });
}

TEST(Codecs, ABundleOfAnyMessagesRoundTrips) {
  check_property(300, 100, [] {
    mercury::InterfaceTable table;
    for (std::uint8_t width = 1; width <= 4; ++width)
      table.add(width, mercury::LengthForm::variable(width));
    mercury::Bundle bundle(*between<std::size_t>(19, 300));
    std::vector<std::pair<Buffer, mercury::RequestId>> sent;
    for (int count = *between(1, 6); count > 0; --count) {
      const auto id = *between<std::uint8_t>(1, 4);
      const auto& [body, request] = sent.emplace_back(
          *between(0, 3) == 0 ? Buffer(*between<std::size_t>(253, 257), id) : *some_bytes(30),
          *between(0U, 2U));
      const mercury::OutMessage message{id, body, Reliability::reliable,
                                        request == 0 ? std::nullopt : std::optional(request)};
      const auto foreseen = bundle.packets_with(message, mercury::LengthForm::variable(id));
      bundle.add(message, mercury::LengthForm::variable(id));
      RC_ASSERT(foreseen == bundle.size());
    }
    const Seq first = any_seq();
    bundle.seal(first);
    mercury::Inbox inbox;
    mercury::Reassembly reassembly;
    for (std::size_t i = 0; i < bundle.size(); ++i)
      RC_ASSERT(reassembly.add(bundle[i].packet(first + i, 0), {table, inbox}));
    std::vector<std::pair<Buffer, mercury::RequestId>> got(inbox.items.size());
    std::ranges::transform(inbox.items, got.begin(), [&](const auto& item) {
      return std::pair(copy_of(inbox.body(item)), item.request);
    });
    RC_ASSERT(got == sent);
  });
}

TEST(Codecs, KcpSegmentsRoundTripInAFrame) {
  check_property(300, 100, [] {
    const std::uint32_t conv = any_word();
    Buffer frame(session::frame_header_size);
    std::vector<std::pair<std::uint32_t, Buffer>> sent;
    for (int count = *between(1, 4); count > 0; --count) {
      const auto& [number, body] = sent.emplace_back(any_word(), *some_bytes(100));
      frame.resize(frame.size() + kcp::header_size);
      kcp::Header{.conv = conv, .number = number, .length = static_cast<std::uint32_t>(body.size())}
          .write(&frame[frame.size() - kcp::header_size]);
      append(frame, body);
    }
    session::write_frame_header(frame, conv);
    std::vector<std::pair<std::uint32_t, Buffer>> got;
    const std::size_t dropped =
        session::for_each_frame(frame, [&](std::uint32_t framed, Bytes inner) {
          kcp::for_each_segment(inner, framed, [&](const kcp::Header& header, Bytes body) {
            got.emplace_back(header.number, copy_of(body));
          });
        });
    RC_ASSERT(dropped == 0U && got == sent);
  });
}

TEST(Codecs, ATcpSegmentRoundTrips) {
  check_property(300, 100, [] {
    const Buffer data = *some_bytes(50);
    tcp::Segment segment{any_word(), any_word(), 1234,
                         any_word(), any_word(), *between<std::uint8_t>(0, 3),
                         {},         data};
    for (std::size_t i = 0; i < segment.sack_count; ++i)
      segment.sacks.at(i) = {any_word(), any_word()};
    const Route route{{any_word(), 1}, {any_word(), 2}};
    Outbox out;
    encode(segment, route, out);
    const tcp::Segment got = tcp::decode(out.unposted()).value_or(tcp::Segment());
    RC_ASSERT(tcp::has_valid_checksum(out.unposted(), route));
    RC_ASSERT(got.sequence == segment.sequence && got.ack == segment.ack &&
              got.timestamp == segment.timestamp && got.echo == segment.echo);
    RC_ASSERT(got.sacks == segment.sacks && copy_of(got.data) == data);
  });
}

}  // namespace
}  // namespace squall::properties
