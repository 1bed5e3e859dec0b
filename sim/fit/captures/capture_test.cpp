#include "squall/sim/fit/captures/capture.hpp"

#include <gmock/gmock.h>
#include <unistd.h>

#include "squall/core/endian.hpp"

namespace squall::sim::capture_test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

struct End {
  Buffer host;
  unsigned port;
};
const End player{{192, 168, 1, 5}, 50000};
const End game{{203, 0, 113, 9}, 7777};
const End player6{{0xFD, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 5}, 50000};
const End game6{{0x20, 1, 0xD, 0xB8, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 9}, 7777};

Buffer join(std::initializer_list<Buffer> parts) {
  Buffer all;
  for (const Buffer& part : parts) append(all, part);
  return all;
}
Buffer big16(std::size_t value) {
  return {static_cast<std::uint8_t>(value >> 8U), static_cast<std::uint8_t>(value)};
}
Buffer words(std::initializer_list<std::uint64_t> values) {
  Buffer all;
  for (const std::uint64_t value : values) append_le(all, static_cast<std::uint32_t>(value));
  return all;
}
Buffer cut_to(Buffer bytes, std::size_t size) {
  bytes.resize(size);
  return bytes;
}

Buffer udp(const End& from, const End& to, std::size_t size) {
  return join({big16(from.port), big16(to.port), big16(8 + size), Buffer(2 + size)});
}
struct Ip {
  std::uint8_t protocol = 17;
  std::size_t id = 0;
  std::size_t fragment = 0;
  std::size_t options = 0;
};
Buffer ipv4(const End& from, const End& to, const Buffer& body, Ip ip = {}) {
  return join({{static_cast<std::uint8_t>(0x45 + ip.options / 4), 0},
               big16(20 + ip.options + body.size()),
               big16(ip.id),
               big16(ip.fragment),
               {64, ip.protocol, 0, 0},
               from.host,
               to.host,
               Buffer(ip.options, 1),
               body});
}
Buffer ipv6(std::uint8_t next, const Buffer& body) {
  return join({{0x60, 0, 0, 0}, big16(body.size()), {next, 64}, player6.host, game6.host, body});
}
Buffer packet(const End& from, const End& to, std::size_t size = 10, Ip ip = {}) {
  return ipv4(from, to, udp(from, to, size), ip);
}

/// A pcap file with times in nanoseconds.
struct Pcap {
  explicit Pcap(unsigned link_type = 101)
      : bytes(words({0xA1B23C4D, 0x40002, 0, 0, 65535, link_type})) {}
  Pcap& add(const Buffer& frame, Time time = 0s) {
    append(bytes, words({static_cast<std::uint64_t>(time / 1s),
                         static_cast<std::uint64_t>((time % 1s).count()), frame.size(), 65535}));
    append(bytes, frame);
    return *this;
  }
  Buffer bytes;
};

Capture read(const Buffer& bytes, std::optional<std::uint16_t> port = {}) {
  struct Scratch {
    ~Scratch() { std::remove(path.c_str()); }
    std::string path = testing::TempDir() + "squall-capture-" + std::to_string(getpid());
  } const file;
  write_file(file.path, std::string(bytes.begin(), bytes.end()));
  return read_capture(file.path, port);
}
Capture read(const Pcap& pcap, std::optional<std::uint16_t> port = {}) {
  return read(pcap.bytes, port);
}
std::string refusal(const Buffer& bytes, std::optional<std::uint16_t> port = {}) {
  try {
    read(bytes, port);
  } catch (const BadInput& error) {
    return error.what();
  }
  return "accepted";
}
/// Datagrams and bytes up, then down.
std::vector<std::uint64_t> totals(const Capture& capture) {
  const auto& [ups, downs] = capture.ways;
  return {ups.datagrams, ups.bytes, downs.datagrams, downs.bytes};
}

TEST(CaptureReading, EveryLinkTypeGivesTheSameDatagram) {
  const Buffer v4 = packet(player, game, 33);
  const Buffer v6 = ipv6(17, udp(player6, game6, 33));
  const std::vector<std::pair<unsigned, Buffer>> frames{
      {1, join({Buffer(12), big16(0x800), v4, Buffer(9)})},
      {1, join({Buffer(12), big16(0x88A8), big16(5), big16(0x8100), big16(6), big16(0x86DD), v6})},
      {113, join({Buffer(14), big16(0x800), v4})},
      {276, join({big16(0x86DD), Buffer(18), v6})},
      {0, join({{2, 0, 0, 0}, v4})},
      {0, join({{0, 0, 0, 30}, v6})},
      {0, join({{24, 0, 0, 0}, v6})},
      {108, join({{0, 0, 0, 2}, v4})},
      {101, v4},
      {101, v6},
      {228, v4},
      {229, v6}};
  for (const auto& [link_type, frame] : frames) {
    Pcap pcap(link_type);
    // However short the snap length, a packet is either counted whole or skipped.
    for (std::size_t size = 0; size <= frame.size(); ++size)
      pcap.add(cut_to(frame, size), size * 1s);
    const std::uint64_t whole = frame.size() % 2 == 0 && link_type == 1 ? 43 : 34;
    EXPECT_THAT(totals(read(pcap)), ElementsAre(whole, 33 * whole, 0, 0)) << link_type;
  }
}

TEST(CaptureReading, PcapngKeepsItsNanoseconds) {
  Buffer file = words({0x0A0D0D0A, 28, 0x1A2B3C4D, 1, UINT32_MAX, UINT32_MAX, 28});
  append(file, words({1, 32, 101, 65535, 0x10009, 9, 0, 32}));
  for (const std::uint64_t ns : {5U, 1'000'000'012U})
    append(file, join({words({6, 72, 0, 0, ns, 40, 40}), packet(player, game, 12), words({72})}));
  EXPECT_EQ(read(file).length, 1s + 7ns);
  EXPECT_THAT(read(cut_to(file, file.size() - 9)).remarks, Contains(HasSubstr("in the middle")));
}

TEST(CaptureReading, AFragmentedDatagramCountsOnceAtItsWholeSize) {
  const Buffer head = cut_to(udp(player, game, 3000), 1000);
  const Capture v4 = read(Pcap()
                              .add(ipv4(player, game, head, {.fragment = 0x2000, .options = 8}))
                              .add(ipv4(player, game, udp(player, game, 9), {.fragment = 125})));
  EXPECT_THAT(totals(v4), ElementsAre(1, 3000, 0, 0));
  EXPECT_THAT(v4.remarks, Not(Contains(HasSubstr("offload"))));
  EXPECT_THAT(read(Pcap().add(packet(player, game, 3000))).remarks, Contains(HasSubstr("offload")));

  const Buffer hop_by_hop = join({{44, 1}, Buffer(14)});
  const Capture v6 =
      read(Pcap()
               .add(ipv6(0, join({hop_by_hop, {17, 0, 0, 1, 0, 0, 0, 7}, head})))
               .add(ipv6(44, join({{17, 0, 3, 0xE8, 0, 0, 0, 7}, udp(player, game, 9)}))));
  EXPECT_THAT(totals(v6), ElementsAre(1, 3000, 0, 0));
  EXPECT_EQ(v6.server, "[2001:db8::9]:7777");
}

TEST(CaptureReading, QuotedAndDamagedDatagramsAreSkipped) {
  const Buffer sent = packet(player, game);
  const Capture capture =
      read(Pcap()
               .add(sent)
               .add(ipv4(game, player, join({Buffer(8), sent}), {.protocol = 1}))
               .add(ipv4(player, game, cut_to(udp(player, game, 99), 20))));
  EXPECT_THAT(totals(capture), ElementsAre(1, 10, 0, 0));
  EXPECT_THAT(capture.remarks, Contains(HasSubstr("1 ICMP packet, 1 packet with headers damaged")));
}

TEST(CaptureReading, ACutFileGivesWhatItHasInOrderOfTime) {
  Pcap pcap;
  for (const Time time : {3s, 1s, 2s, 9s}) pcap.add(packet(player, game), time);
  EXPECT_THAT(read(pcap).remarks, Not(Contains(HasSubstr("in the middle"))));
  for (const std::size_t missing : {1U, 45U}) {
    const Capture capture = read(cut_to(pcap.bytes, pcap.bytes.size() - missing));
    EXPECT_EQ(capture.length, 2s);
    EXPECT_EQ(capture.ways[up].flows.at(0).rate, 1);
    EXPECT_THAT(capture.remarks, Contains(HasSubstr("in the middle")));
  }
}

TEST(CaptureReading, ACopyCountsOnceButARepeatCountsAgain) {
  Pcap two_interfaces(276);
  Pcap mirrored;
  Pcap repeated;
  for (std::size_t i = 0; i < 6; ++i) {
    const Buffer header = join({big16(0x800), Buffer(4), big16(i % 2), Buffer(12)});
    two_interfaces.add(join({header, packet(player, game)}), i * 10us);
    mirrored.add(packet(player, game, 10, {.id = i / 2}), i * 10us);
    repeated.add(packet(player, game, 10, {.id = 1}), i * 10us);
  }
  EXPECT_EQ(read(two_interfaces).ways[up].datagrams, 3);
  EXPECT_EQ(read(mirrored).ways[up].datagrams, 3);
  EXPECT_EQ(read(repeated).ways[up].datagrams, 6);
  EXPECT_THAT(read(repeated).remarks, Contains(HasSubstr("5 datagrams with the same bytes")));
}

TEST(CaptureReading, ARefusalSaysWhatIsThere) {
  EXPECT_THAT(refusal(Pcap().bytes), HasSubstr("no packets"));
  EXPECT_THAT(refusal(Pcap(127).bytes), HasSubstr("802.11"));
  EXPECT_THAT(refusal(Buffer(99, 'x')), HasSubstr("pcap or pcapng"));
  EXPECT_THAT(refusal(Pcap().add(packet(player, game, 9, {.protocol = 6})).bytes),
              HasSubstr("no UDP, only 1 TCP packet"));
  EXPECT_THAT(refusal(Pcap().add(packet(player, game)).bytes, 80),
              AllOf(HasSubstr("port 80"), HasSubstr("203.0.113.9:7777")));
  EXPECT_THAT(refusal(join({Pcap().bytes, Buffer(99, 0x7F)})),
              HasSubstr("packet 1 cannot be read"));
}

TEST(CaptureReading, TheBusiestIsChosenUnlessAPortIsGiven) {
  const End voice{game.host, 9000};
  Pcap pcap;
  pcap.add(packet(voice, player, 900)).add(packet(game, player, 5)).add(packet(player, game, 7));
  EXPECT_THAT(totals(read(pcap)), ElementsAre(1, 7, 1, 5));
  EXPECT_THAT(read(pcap).remarks, Contains(HasSubstr(":9000 (1 packet)")));
  EXPECT_THAT(totals(read(pcap, 9000)), ElementsAre(0, 0, 1, 900));
  EXPECT_THAT(totals(read(pcap, 50000)), ElementsAre(1, 5, 1, 7));
}

TEST(CaptureReading, AFloodOfConversationsDoesNotHideTheGame) {
  Pcap pcap;
  for (unsigned i = 0; i < 110'000; ++i) {
    const End asker{join({{10, 0}, big16(i / 1000)}), 1 + i % 1000};
    pcap.add(i % 1000 == 0 ? packet(player, game) : packet(asker, {game.host, 53}, 0), i * 1ms);
  }
  const Capture capture = read(pcap);
  EXPECT_THAT(totals(capture), ElementsAre(110, 1100, 0, 0));
  EXPECT_THAT(capture.remarks, Contains(HasSubstr("quietest")));
}

TEST(CaptureReading, TheServerIsKnownByItsSigns) {
  const auto server_of = [](const End& first, const End& second, Pcap pcap = Pcap()) {
    return read(pcap.add(packet(second, first), 2s).add(packet(first, second), 1s)).server;
  };
  EXPECT_EQ(server_of({game.host, 60000}, player), "203.0.113.9:60000");
  EXPECT_EQ(server_of({{127, 0, 0, 1}, 9000}, {{127, 0, 0, 1}, 40000}), "127.0.0.1:9000");
  EXPECT_EQ(server_of(player, {player.host, 40000}), "192.168.1.5:40000");
  EXPECT_EQ(server_of({player.host, 40000}, player), "192.168.1.5:50000");
  const End cloud{{10, 0, 0, 2}, 7777};
  EXPECT_EQ(server_of(cloud, {game.host, 50000}, Pcap().add(packet({game.host, 50001}, cloud))),
            "10.0.0.2:7777");
}

TEST(CaptureReading, RemarksSayWhatTheFlowsLeaveOut) {
  Pcap pcap;
  for (int i = 0; i < 200; ++i)
    pcap.add(packet(game, player, 0), i * 20ms + i / 20 * 200ms + i / 100 * 1min);
  EXPECT_THAT(read(pcap).remarks, AllOf(Contains(HasSubstr("idle for 60.2 s")),
                                        Contains(HasSubstr("server's datagrams have pauses")),
                                        Contains(HasSubstr("Nothing from the client")),
                                        Contains(HasSubstr("200 empty"))));
}

TEST(CaptureReading, TheTableSetsTheFlowsBesideTheCapture) {
  Pcap pcap;
  for (int i = 0; i < 100; ++i) pcap.add(packet(game, player, i % 4 == 0 ? 500 : 100), i * 20ms);
  const std::string figures = " +50.00 +80.00 +100 +500 +20.0 +20.0\n";
  EXPECT_THAT(compare_flows(read(pcap)),
              testing::ContainsRegex("down, capture" + figures + "down, fitted" + figures));
}

}  // namespace
}  // namespace squall::sim::capture_test
