#include "squall/sim/transports/mercury/mercury_type.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "squall/core/filter.hpp"
#include "squall/core/mercury/mercury_transport.hpp"
#include "squall/sim/transports/ends.hpp"
#include "squall/sim/transports/filters.hpp"
#include "squall/sim/transports/mercury/mercury_findings.hpp"
#include "squall/sim/transports/mercury/mercury_wire.hpp"

namespace squall::sim {
namespace {

using mercury::ChannelOptions;

constexpr Duration each_tick = never;

void declare_version(Keys& keys, ChannelOptions& options) {
  using mercury::Quirks;
  Quirks& quirks = options.quirks;
  std::size_t version = quirks.is_original() ? 1 : 0;
  keys.usual("version",
             "Squall's mended Mercury, or BigWorld's own, with its traps and no tail probe.")
      .choice(version, {"mended", "14.4.1"});
  if (quirks.is_original() != (version == 1))
    options.behave_as(version == 1 ? Quirks::original() : Quirks());
  const Value traps = keys.optional(
      "traps", "Which of the original's seven traps it has, by number. By default all.");
  traps.require(quirks.is_original(), R"(needs "version": "14.4.1")");
  if (traps) quirks = Quirks::original_with_no_trap();
  traps.list(0, mercury::trap_count, [&](const Value& item) {
    std::size_t number = 1;
    item.integer(number, 1, mercury::trap_count);
    quirks.add(static_cast<mercury::Trap>(number - 1));
  });
}

void declare_mercury_end(Keys& keys, ChannelOptions& options) {
  declare_version(keys, options);
  keys.usual("regular",
             "Sends its bundle every `send_interval`. An irregular end sends and acknowledges at "
             "once.")
      .remedy("false=sending at once|sending at fixed times")
      .worth_combining({true, false})
      .flag(options.local_regular);
  keys.optional("send_interval", "By default the tick.")
      .remedy("sending every {}")
      .worth_combining({"10ms", "20ms", "50ms"})
      .duration(options.send_interval, 100us, 60s);
  keys.usual("min_resend_delay", "The least timeout before a resend or a tail probe.")
      .edges({"20ms", "200ms"})
      .remedy("waiting at least {} before a resend")
      .worth_combining({"50ms", "200ms", "1s"})
      .worth_trying({"20ms", "100ms"}, {{"resend_check", "10ms"}})
      .duration(options.min_resend_delay, 1ms, 60s);
  keys.usual("resend_check", "How often an irregular end looks for resends.")
      .edges({"10ms", "100ms"})
      .remedy("looking for lost packets every {}")
      .worth_combining({"10ms", "100ms"})
      .duration(options.resend_check, 1ms, 60s);
  keys.usual("tail_probe",
             "Recovers the last packet before a silence. BigWorld has none, so with 14.4.1 it is "
             "off, and to turn it on stands for a patch.")
      .flag(options.tail_probe);
  keys.usual("piggyback", "Lets an external channel resend reliable messages inside a new packet.")
      .remedy("true=putting resends in with new packets|resending packets on their own")
      .worth_combining({true, false})
      .flag(options.piggyback);
  keys.optional("window",
                "In packets, of which one fewer are on the wire. By default 256 external, 4096 "
                "internal, 512 indexed.")
      .edges({1, 2, 3, 4, 8, 16})
      .remedy("sending up to {} packets ahead")
      .worth_trying({32, 4096})
      .integer(options.window, 1, 65536);
  keys.optional(
          "max_overflow",
          "Packets kept beyond the window. By default 1024 external, 8192 internal, 4096 indexed.")
      .edges({1, 2, 4, 16})
      .remedy("letting {} packets wait to be sent")
      .worth_trying({65536})
      .integer(options.max_overflow, 1, 1 << 20);
  keys.usual("push_acks", "A regular end sends early once it owes so many ACKs; 0 for never.")
      .edges({1, 3})
      .remedy("0=acknowledging with the next packet|acknowledging at once")
      .worth_combining({0, 1})
      .integer(options.push_acks, 0, 65536);
  keys.usual("mtu", "The largest datagram, with any checksum.")
      .edges({52, 64, 128, 576})
      .remedy("keeping packets to {} bytes")
      .worth_trying({1200, 512})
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
      keys.optional("channels", "So many indexed channels, numbered from 1. They are internal.")
          .edges({1, 2});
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
  if (checksum == Checksum::crc32c) protocol.filters.push_back(crc32c_filter());
  protocol.wire = {read_mercury, describe_mercury, 28};
  protocol.envelope.port = checksum == Checksum::crc32c ? 20014 : 20013;
  keys.usual("first_sequence", "The first packet's number, to reach the wrap.")
      .edges({268435455, 268435453, 268435440, 134217720})
      .integer(protocol.wire.first_number, 0, mercury::Seq::mask);
  options.first_sequence = mercury::Seq(protocol.wire.first_number);
  return options;
}

/// The original with no traps and a tail probe, and then without each trap in turn.
void add_patches(mercury::Quirks quirks, SearchSpace& search) {
  std::vector<std::size_t> traps;
  for (std::size_t i = 0; i < mercury::trap_count; ++i) {
    if (quirks.has(static_cast<mercury::Trap>(i))) traps.push_back(i + 1);
  }
  search.patches.push_back({{"traps", "[]"}, {"tail_probe", "true"}});
  for (const std::size_t patched : traps) {
    std::vector<std::size_t> left = traps;
    std::erase(left, patched);
    search.patches.push_back({{"traps", fmt::format("[{}]", fmt::join(left, ","))}});
  }
}

/// What the searches try that depends on both ends.
void suggest_for_ends(const Value& transport, const BothWays<ChannelOptions>& ends,
                      SearchSpace& search) {
  for (const char* end : {"client", "server"})
    transport.member(end).member("regular").edges({false});
  const auto originals = std::ranges::count_if(
      ends, [](const ChannelOptions& end) { return end.quirks.is_original(); });
  if (originals == 0) {
    for (const char* key : {"window", "max_overflow"})
      transport.member("server").member(key).edges({1, 2});
    transport.member("tail_probe")
        .remedy("true=resending a lost last packet|not probing for a lost last packet")
        .worth_trying({true});
    return;
  }
  // The original's windows and MTU are built in, so a failure that needs others would mislead.
  for (const char* key : {"window", "max_overflow", "mtu"}) {
    std::ranges::find(search.options, transport.member(key).place(), &KeyValues::path)
        ->edges.clear();
  }
  search.patches.push_back({{"tail_probe", "true"}});
  if (originals == 2) add_patches(ends[0].quirks, search);
}

Builder declare_mercury(Keys& keys, const Ticks& ticks, Protocol& protocol) {
  ChannelOptions shared = declare_channels(keys, protocol);
  shared.send_interval = each_tick;
  auto ends = declare_ends(keys, shared, declare_mercury_end, "mercury_end");
  ends[0].remote_regular = ends[1].local_regular;
  ends[1].remote_regular = ends[0].local_regular;
  for (ChannelOptions& end : ends) {
    if (!end.quirks.is_original()) end.first_unreliable = end.first_sequence + 1;
    if (end.policy == mercury::Policy::external && end.piggyback)
      protocol.wire.read = read_piggybacking_mercury;
  }
  for (const Direction end : {up, down})
    warn_about_mercury(ends[end], ticks.longest[end], protocol);
  suggest_for_ends(keys.whole(), ends, protocol.search);
  protocol.commands = {Command::Kind::resend_criticals};
  if (protocol.channels > 0)
    protocol.commands.insert(protocol.commands.end(),
                             {Command::Kind::offload, Command::Kind::reset});
  protocol.knows_client_by_address = protocol.channels == 0;
  protocol.guidance.advice = {advise_on_mercury(ends[0]), advise_on_mercury(ends[1])};
  return [ends, written = keys.whole()](std::size_t overhead, Protocol& built) mutable {
    leave_room(written, ends, overhead, mercury::min_packet_size);
    built.make = [ends, channels = built.channels](const Placement& placement) {
      ChannelOptions options = end_at(ends, placement);
      if (options.send_interval == each_tick) options.send_interval = placement.tick;
      return std::make_unique<mercury::MercuryTransport>(options, channels, placement);
    };
  };
}

std::vector<CommandType> mercury_commands() {
  using Kind = Command::Kind;
  constexpr const char* with_channels = R"(mercury with "channels")";
  return {{.kind = Kind::offload, .name = "offload", .needs = with_channels, .on_channel = true},
          {.kind = Kind::reset,
           .name = "reset",
           .needs = with_channels,
           .effects = {.resets_channel = true},
           .on_channel = true},
          {.kind = Kind::resend_criticals,
           .name = "resend_criticals",
           .needs = "mercury",
           .on_channel = true}};
}

}  // namespace

TransportType mercury_type() {
  return {
      .name = "mercury",
      .summary = "Mercury, BigWorld's channels, bundles, ACKs and resends.",
      .declare = declare_mercury,
      .presets = {{"external", "client to server: resends only a lost packet's reliable messages"},
                  {"internal", "server to server: resends a lost packet whole"}},
      .commands = mercury_commands(),
      .findings = mercury_findings(),
      .warning_ids = mercury_warning_ids(),
      .variants = {{"bigworld", R"("version": "14.4.1")"}}};
}

}  // namespace squall::sim
