#include "squall/sim/transports/quic/quic_type.hpp"

#include "squall/sim/base/platform.hpp"
#include "squall/sim/transports/ends.hpp"
#include "squall/sim/transports/quic/quic_findings.hpp"
#include "squall/sim/transports/quic/quic_library.hpp"
#include "squall/sim/transports/quic/quic_wire.hpp"

namespace squall::sim {
namespace {

/// Debian 12's, which has two BBRs and can deadlock.
bool is_old_ngtcp2() {
  if constexpr (has_ngtcp2) return version_of_ngtcp2().starts_with("0.");
  return false;
}

void declare_quic_milliseconds(const Value& value, Duration& out, Duration max) {
  value.duration(out, 0ns, max);
  value.require(out % 1ms == 0ns, "must be whole milliseconds, in which QUIC announces it");
}

void declare_quic_timers(Keys& keys, quic::Options& options) {
  declare_quic_milliseconds(
      keys.usual("max_ack_delay",
                 "The longest that this end holds an ACK. The other end's probe timeout adds it.")
          .edges({"0ms", "1ms", "200ms"})
          .remedy("acknowledging within {}")
          .worth_combining({"1ms", "25ms"}),
      options.max_ack_delay, 16383ms);
  keys.usual("ack_threshold", "So many packets are acknowledged at once, with no delay.")
      .edges({1, 10})
      .remedy("acknowledging each packet at once")
      .worth_trying({1}, {{"max_ack_delay", "1ms"}})
      .integer(options.ack_threshold, 1, 1000);
  keys.usual("initial_rtt", "The round trip that is assumed until one is measured.")
      .edges({"10ms", "100ms"})
      .remedy("assuming a round trip of {} at the start")
      .worth_trying({"100ms"})
      .duration(options.initial_rtt, 1ms, 10s);
  keys.usual("handshake_timeout", "The longest that a handshake may take.")
      .duration(options.handshake_timeout, 100ms, 10min);
  declare_quic_milliseconds(
      keys.usual("idle_timeout",
                 "The silence that ends a connection; 0s for none. Both ends use the shorter.")
          .edges({"0s", "0s", "5s"})
          .remedy("waiting {} before giving up on a player")
          .worth_trying({"120s"}, {{"handshake_timeout", "60s"}}),
      options.idle_timeout, 1h);
  keys.usual("keep_alive", "Sends a PING after so long a silence; 0s for never.")
      .edges({"100ms", "2s"})
      .remedy("pinging every {}")
      .worth_trying({"1s"})
      .duration(options.keep_alive, 0ns, 1h);
  keys.whole()
      .member("keep_alive")
      .require(options.keep_alive == 0ns || options.keep_alive >= 10ms,
               "must be 0s, or at least 10ms");
}

void declare_quic_end(Keys& keys, quic::Options& options) {
  const Value congestion = keys.usual("congestion",
                                      "The congestion controller of what this end sends. ngtcp2 "
                                      "1.x has one BBR, the newer, which both names give.")
                               .edges({"reno", "bbr"})
                               .remedy(
                                   "cubic=using CUBIC congestion control|reno=using Reno "
                                   "congestion control|using BBR congestion control")
                               .worth_combining({"cubic", "bbr"});
  if (is_old_ngtcp2()) congestion.edges({"bbr2"}).worth_combining({"bbr2"});
  congestion.choice(options.congestion, {"reno", "cubic", "bbr", "bbr2"});
  declare_quic_timers(keys, options);
  keys.usual("mtu", "The largest datagram, with any filters. QUIC itself needs 1200 bytes.")
      .edges({1200, 1280, 4000})
      .integer(options.mtu, quic::least_mtu, quic::most_mtu);
  keys.usual("mtu_discovery",
             "Starts at 1200 bytes and probes for more, up to 1444. Otherwise uses `mtu` at once.")
      .edges({false})
      .flag(options.mtu_discovery);
  constexpr std::int64_t most_window = 1 << 30;
  keys.usual("stream_window", "Bytes that this end lets the other send ahead on each stream.")
      .edges({300, 4000})
      .remedy("letting more data be under way")
      .worth_trying({6291456}, {{"connection_window", 15728640}})
      .integer(options.stream_window, 64, most_window);
  keys.usual("connection_window", "The same, on all streams together.")
      .edges({500, 6000})
      .integer(options.connection_window, 64, most_window);
  keys.usual("max_window", "ngtcp2 widens both windows up to this, as needed; 0 for never.")
      .integer(options.max_window, 0, most_window);
  keys.usual("flush_on_send",
             "Writes packets after each message. Otherwise messages share the next packet, on the "
             "next tick at the latest.")
      .edges({false})
      .remedy("true=sending at once|sending once a frame")
      .worth_combining({true, false})
      .flag(options.flush_on_send);
  keys.usual("datagram_queue",
             "So many unreliable messages may wait to be sent. One more displaces the oldest.")
      .edges({1, 8})
      .remedy("letting {} unreliable messages wait")
      .worth_combining({4, 256})
      .worth_trying({4096})
      .integer(options.datagram_queue, 1, 65536);
  keys.usual("priority", "What is sent first, when both are waiting.")
      .remedy("streams=sending reliable streams before DATAGRAMs|sending DATAGRAMs before streams")
      .worth_trying({"streams"})
      .choice(options.streams_go_first, {"datagrams", "streams"});
  const Value probe = keys.optional(
      "datagram_probe",
      "Adds a reliable byte to long runs of DATAGRAMs, whose loss can otherwise stop ngtcp2 0.12 "
      "for good. By default, only with that version.");
  if (is_old_ngtcp2())
    probe.remedy("true=probing after lost DATAGRAMs|not probing after lost DATAGRAMs")
        .worth_trying({true});
  probe.flag(options.datagram_probe);
}

/// Reads what is of the whole connection.
quic::Options declare_quic_connection(Keys& keys) {
  quic::Options options{.datagram_probe = is_old_ngtcp2()};
  keys.optional("channels", "So many streams each way, numbered from 1. By default all share one.")
      .edges({1, 2, 4, 70})
      .integer(options.channels, 1, quic::most_channels);
  keys.usual("certificate_size", "Bytes of the server's certificate chain, in the handshake.")
      .edges({0, 9000})
      .integer(options.certificate_size, 0, 16384);
  keys.usual("migration",
             "On `switch_address`, a `probing` client sends a packet from its new address, and an "
             "`active` one has ngtcp2 migrate. After a NAT's `rebinding` it knows nothing.")
      .edges({"rebinding"})
      .choice(options.migration, {"rebinding", "probing", "active"});
  return options;
}

/// The handshake settles on the shorter of those that are set.
void agree_on_idle_timeout(BothWays<quic::Options>& ends) {
  const auto [shorter, longer] = std::minmax({ends[0].idle_timeout, ends[1].idle_timeout});
  ends[0].idle_timeout = ends[1].idle_timeout = shorter == 0ns ? longer : shorter;
}

Builder declare_quic(Keys& keys, const Ticks& /*ticks*/, Protocol& protocol) {
  auto ends = declare_ends(keys, declare_quic_connection(keys), declare_quic_end, "quic_end");
  agree_on_idle_timeout(ends);
  protocol.channels = ends[0].channels;
  protocol.wire = {read_quic, describe_quic};
  protocol.envelope.dull_fields.when_zero.emplace_back("gaps");
  protocol.envelope.port = 4433;
  protocol.has_alarms = true;
  protocol.commands = {Command::Kind::disconnect, Command::Kind::reconnect};
  // Only that timeout ends a connection whose move has failed.
  if (ends[0].idle_timeout > 0ns) protocol.commands.push_back(Command::Kind::switch_address);
  for (const quic::Options& end : ends) {
    if (end.keep_alive > 0ns) protocol.idle_period = std::min(protocol.idle_period, end.keep_alive);
  }
  return [ends, written = keys.whole()](std::size_t overhead, Protocol& built) mutable {
    leave_room(written, ends, overhead, quic::least_mtu);
    built.guidance.advice = {advise_on_quic(ends[0], ends[1]), advise_on_quic(ends[1], ends[0])};
    if constexpr (has_ngtcp2) {
      built.make = quic_factory(ends);
      built.libraries["ngtcp2"] = version_of_ngtcp2();
    } else {
      built.lack("QUIC " + needs_library("ngtcp2 1.x or 0.12", "libngtcp2-dev"));
    }
  };
}

}  // namespace

TransportType quic_type() {
  using Kind = Command::Kind;
  return {.name = "quic",
          .summary =
              "QUIC: the real ngtcp2, unmodified, on the virtual clock, with a stand-in for TLS.",
          .declare = declare_quic,
          .commands = {{Kind::switch_address,
                        "switch_address",
                        R"(quic with an "idle_timeout" above 0s)",
                        {.moves_client = true}},
                       {Kind::disconnect, "disconnect", "quic", {.ends_session = true}},
                       {Kind::reconnect, "reconnect", "quic", {.ends_session = true}}},
          .findings = quic_findings()};
}

}  // namespace squall::sim
