#include <fmt/format.h>

#include "squall/core/mercury/mercury_transport.hpp"
#include "squall/sim/keys/units.hpp"
#include "squall/sim/transports/protocol.hpp"
#include "squall/sim/transports/wire_formats.hpp"

namespace squall::sim {
namespace {

using mercury::ChannelOptions;

void declare_mercury_end(Keys& keys, ChannelOptions& options) {
  keys.usual("regular",
             "Sends its bundle every `send_interval`. An irregular end sends and acknowledges at "
             "once.")
      .flag(options.local_regular);
  keys.optional("send_interval", "By default the tick.")
      .duration(options.send_interval, 100us, 60s);
  keys.usual("min_resend_delay", "The least timeout before a resend or a tail probe.")
      .duration(options.min_resend_delay, 1ms, 60s);
  keys.usual("resend_check", "How often an irregular end looks for resends.")
      .duration(options.resend_check, 1ms, 60s);
  keys.usual("tail_probe",
             "Recovers the last packet before a silence, which the original never does.")
      .flag(options.tail_probe);
  keys.usual("piggyback", "Lets an external channel resend reliable messages inside a new packet.")
      .flag(options.piggyback);
  keys.optional("window", "In packets. By default 256 external, 4096 internal, 512 indexed.")
      .integer(options.window, 1, 65536);
  keys.optional(
          "max_overflow",
          "Packets kept beyond the window. By default 1024 external, 8192 internal, 4096 indexed.")
      .integer(options.max_overflow, 1, 1 << 20);
  keys.usual("push_acks", "A regular end sends early once it owes so many ACKs; 0 for never.")
      .integer(options.push_acks, 0, 65536);
  keys.usual("mtu", "The largest datagram, with any checksum.")
      .integer(options.mtu, mercury::min_packet_size + Crc32cFilter::size,
               mercury::max_packet_size);
}

/// Reads what both ends must agree on.
ChannelOptions declare_channels(Keys& keys, Protocol& protocol) {
  mercury::Policy policy = mercury::Policy::external;
  const Value preset = keys.usual(
      "preset",
      "`external` resends a lost packet's reliable messages; `internal` resends it whole.");
  preset.choice(policy, {"external", "internal"});
  preset.text(protocol.name);
  const Value channels =
      keys.optional("channels", "So many indexed channels, numbered from 1. They are internal.");
  channels.integer(protocol.channels, 1, 65536);
  channels.require(!preset || policy == mercury::Policy::internal,
                   R"(indexed channels are internal; set "preset" to "internal")");
  ChannelOptions options =
      policy == mercury::Policy::internal ? ChannelOptions::internal() : ChannelOptions::external();
  if (channels) options = ChannelOptions::indexed();

  enum class Checksum : std::uint8_t { words, none, crc32c };
  Checksum checksum = Checksum::words;
  keys.usual("checksum", "Mercury's own XOR of words, none, or a CRC-32C filter in its place.")
      .choice(checksum, {"xor", "none", "crc32c"});
  options.checksum = checksum == Checksum::words;
  protocol.wire = {read_mercury, describe_mercury,
                   checksum == Checksum::crc32c ? Crc32cFilter::size : 0, 28};
  protocol.port = checksum == Checksum::crc32c ? 20014 : 20013;
  keys.usual("first_sequence", "The first packet's number, to reach the wrap.")
      .integer(protocol.wire.first_number, 0, mercury::Seq::mask);
  options.first_sequence = mercury::Seq(protocol.wire.first_number);
  return options;
}

void declare_mercury(Keys& keys, Duration tick, Protocol& protocol) {
  ChannelOptions shared = declare_channels(keys, protocol);
  shared.send_interval = tick;
  auto ends = declare_ends(keys, shared, declare_mercury_end, "mercury_end");
  ends[0].remote_regular = ends[1].local_regular;
  ends[1].remote_regular = ends[0].local_regular;
  for (ChannelOptions& end : ends) {
    end.mtu -= protocol.wire.trailer;
    if (end.policy == mercury::Policy::external && end.piggyback)
      protocol.wire.read = read_piggybacking_mercury;
    if (end.local_regular && end.send_interval < tick && protocol.warnings.empty()) {
      protocol.warnings.push_back(
          {"interval-below-tick", fmt::format("send_interval is {}, but the host ticks only every "
                                              "{}. Shorten the tick, or set regular to false.",
                                              spell(end.send_interval), spell(tick))});
    }
  }
  protocol.make = [ends, channels = protocol.channels](const Placement& placement) {
    return std::make_unique<mercury::MercuryTransport>(end_at(ends, placement), channels,
                                                       placement);
  };
  protocol.commands = {Command::Kind::resend_criticals};
  if (protocol.channels > 0)
    protocol.commands.insert(protocol.commands.end(),
                             {Command::Kind::offload, Command::Kind::reset});

  Advice& advice = protocol.advice;
  advice.recovery_floor = std::max(ends[0].min_resend_delay, ends[1].min_resend_delay);
  if (advice.recovery_floor > 200ms) {
    advice.recovery = fmt::format(
        "A loss that no later reliable packet reveals waits for min_resend_delay, {}. Lower it, "
        "and resend_check on an irregular end.",
        spell(advice.recovery_floor));
  }
  advice.queue = "Raise window or send_interval, or send less.";
  advice.storm =
      "Mercury has no congestion control. Try a smaller window, the external policy or more "
      "egress.";
  advice.spurious =
      "Mercury takes any overtaken packet for lost. If the path does not reorder, raise "
      "min_resend_delay.";
}

}  // namespace

TransportType mercury_type() {
  return {
      "mercury",
      "Mercury, BigWorld's channels, bundles, ACKs and resends.",
      {{"external", "client to server: resends only a lost packet's reliable messages"},
       {"internal", "server to server: resends a lost packet whole"}},
      declare_mercury,
      R"({"window": [1, 2, 3, 4, 8, 16], "max_overflow": [1, 2, 4, 16], "server.window": [1, 2], "server.max_overflow": [1, 2],
              "mtu": [52, 64, 128, 576], "first_sequence": [268435455, 268435453, 268435440, 134217720],
              "client.regular": [false], "server.regular": [false], "push_acks": [1, 3], "channels": [1, 2],
              "min_resend_delay": ["20ms", "200ms"], "resend_check": ["10ms", "100ms"]})",
      R"({"regular": [true, false], "send_interval": ["10ms", "20ms", "50ms"], "piggyback": [true, false],
              "min_resend_delay": ["50ms", "200ms", "1s"], "resend_check": ["10ms", "100ms"], "push_acks": [0, 1]})"};
}

}  // namespace squall::sim
