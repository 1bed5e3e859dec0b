#pragma once

#include <gmock/gmock.h>

#include "squall/core/mercury/interface.hpp"

// The words in which Mercury's tests are told. Nothing crosses between two ends unless a test hands
// it over, so a packet that is not handed over is lost.
namespace squall::mercury::story {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

inline constexpr MessageId text_message = 2;
inline constexpr MessageId fixed_message = 9;

inline Bytes bytes_of(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

/// Ids 1 to 4 have length fields of that width.
inline std::shared_ptr<const InterfaceTable> story_table() {
  auto table = std::make_shared<InterfaceTable>();
  for (std::uint8_t width = 1; width <= 4; ++width) table->add(width, LengthForm::variable(width));
  table->add(fixed_message, LengthForm::fixed(3));
  return table;
}

struct Datagram {
  [[nodiscard]] Packet packet() const {
    return decode(bytes, Checksum::optional).value_or(Packet());
  }
  [[nodiscard]] std::uint32_t number() const { return packet().number.value(); }
  [[nodiscard]] std::vector<std::uint32_t> single_acks() const {
    std::vector<std::uint32_t> acks(packet().ack_count());
    for (std::size_t i = 0; i < acks.size(); ++i) acks[i] = packet().ack(i).value();
    return acks;
  }
  /// The numbers of the embedded packets, outermost first.
  [[nodiscard]] std::vector<std::uint32_t> piggybacks() const {
    std::vector<Packet> embedded;
    unpack_piggybacks(packet(), embedded);
    std::vector<std::uint32_t> numbers(embedded.size());
    std::ranges::transform(embedded, numbers.begin(),
                           [](const Packet& each) { return each.number.value(); });
    return numbers;
  }

  Route route;
  Buffer bytes;
  Resend resend = Resend::no;
};
using Datagrams = std::vector<Datagram>;

class End {
 public:
  End(const Time& clock, std::uint32_t host, const ChannelOptions& own_options,
      std::unique_ptr<Filter> filter = nullptr)
      : options(own_options),
        interface({host, 1}, story_table(), own_options, std::move(filter)),
        now_(clock) {}

  void open_to(const End& peer, std::uint32_t index = 0) {
    key = interface.open(now_, peer.interface.address(), index, options);
  }
  /// Puts a message in the bundle.
  bool say(std::string_view text, Reliability reliability = Reliability::reliable,
           MessageId id = text_message) {
    return interface.send(now_, key, {id, bytes_of(text), reliability}, out);
  }
  Datagrams flush_all() {
    interface.flush(now_, key, out);
    return output();
  }
  Datagram flush() {
    Datagrams sent = flush_all();
    EXPECT_THAT(sent, SizeIs(1));
    return sent.empty() ? Datagram() : sent[0];
  }
  /// Sends a message in a packet of its own.
  Datagram send(std::string_view text, Reliability reliability = Reliability::reliable) {
    EXPECT_TRUE(say(text, reliability));
    return flush();
  }
  Datagrams tick() {
    interface.tick(now_, out);
    return output();
  }
  void take(const Datagram& datagram) {
    interface.receive(now_, datagram.route.from, datagram.bytes, out);
  }
  void take(const Datagrams& datagrams) {
    for (const Datagram& datagram : datagrams) take(datagram);
  }
  /// What has been sent since the last look.
  Datagrams output() {
    Datagrams sent;
    for (const auto& each : out.datagrams())
      sent.push_back({each.route, {out.bytes(each).begin(), out.bytes(each).end()}, each.resend});
    out.clear();
    return sent;
  }
  /// The bodies of all that has ever been handed up.
  std::vector<std::string> heard() {
    std::vector<std::string> texts;
    for (const Received& item : interface.inbox().items) {
      const Bytes body = interface.inbox().body(item);
      if (item.kind <= Received::Kind::reply) texts.emplace_back(body.begin(), body.end());
    }
    return texts;
  }
  [[nodiscard]] std::ptrdiff_t told(Received::Kind kind) {
    return std::ranges::count(interface.inbox().items, kind, &Received::kind);
  }
  [[nodiscard]] std::uint64_t count(Outcome outcome) const {
    return interface.statistics()[outcome];
  }
  [[nodiscard]] const Channel& channel() const { return *interface.find(key); }

  ChannelOptions options;
  Interface interface;
  ChannelKey key;
  Outbox out;

 private:
  const Time& now_;
};

/// A client and a server, with a channel between them.
struct Pair {
  explicit Pair(const ChannelOptions& options = ChannelOptions::external(), std::uint32_t index = 0)
      : Pair(options, options, index) {}
  Pair(const ChannelOptions& of_client, const ChannelOptions& of_server, std::uint32_t index = 0)
      : client(now, 1, of_client), server(now, 2, of_server) {
    client.open_to(server, index);
    server.open_to(client, index);
  }
  /// The server gets the packet, and its ACK gets back.
  void deliver_and_ack(const Datagram& datagram) {
    server.take(datagram);
    client.take(server.flush());
  }

  Time now{};
  End client;
  End server;
};

inline ChannelOptions with(ChannelOptions options,
                           const std::function<void(ChannelOptions&)>& change) {
  change(options);
  return options;
}

/// The same datagram with its fields changed, and a checksum to match.
inline Datagram forged(const Datagram& original, const std::function<void(Packet&)>& change) {
  Packet packet = original.packet();
  change(packet);
  Outbox out;
  encode(packet, out);
  return {original.route, {out.unposted().begin(), out.unposted().end()}};
}

}  // namespace squall::mercury::story
