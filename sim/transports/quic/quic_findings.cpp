#include "squall/sim/transports/quic/quic_findings.hpp"

#include <fmt/format.h>

#include "squall/sim/base/units.hpp"
#include "squall/sim/transports/quic/packet.hpp"

namespace squall::sim {
namespace {

std::string quic_datagrams_displaced(const reports::Tally& tally) {
  const std::uint64_t count = tally.counter("datagrams_displaced");
  if (count == 0 || count < tally.all.messages.sent / 1000) return "";
  return fmt::format(
      "Newer ones displaced {} from QUIC's datagram_queue, so the link never saw them. DATAGRAMs "
      "wait for the handshake, the congestion window and pacing. A longer queue delivers more of "
      "them, but later.",
      count_of(count, "unreliable message"));
}

std::string quic_datagram_deadlock(const reports::Tally& tally) {
  const std::uint64_t count = tally.counter("datagram_deadlocks");
  if (count == 0) return "";
  return fmt::format(
      "{} stopped sending, with a congestion window full of unacknowledged DATAGRAMs. ngtcp2 0.12 "
      "runs no probe timer for those, so it never learns that they are lost. datagram_probe "
      "prevents that.",
      count_of(count, "QUIC sender"));
}

std::string quic_handshake_timeouts(const reports::Tally& tally) {
  const std::uint64_t count = tally.counter("handshake_timeouts");
  if (count == 0) return "";
  return fmt::format(
      "{} gave up during the handshake. It needs a path that carries datagrams of 1200 bytes, and "
      "a client that keeps its address. A lost first packet is sent again after three times "
      "initial_rtt, and the wait doubles until handshake_timeout.",
      count_of(count, "QUIC end"));
}

std::string quic_protocol_errors(const reports::Tally& tally) {
  const std::uint64_t count = tally.counter("protocol_errors");
  if (count == 0) return "";
  return fmt::format(
      "ngtcp2 closed {} with an error, whose code a trace shows. It is known to do that "
      "after two quick moves with active migration (code 9), and before 0.19 where max_window lets "
      "a stream's "
      "window grow (code 3).",
      count_of(count, "connection"));
}

Counsel counsel_on_quic_window(const quic::Options& sender, const quic::Options& receiver) {
  const std::uint64_t window =
      std::max(std::min(receiver.stream_window, receiver.connection_window), receiver.max_window);
  const bool heeds_loss =
      sender.congestion == quic::Congestion::reno || sender.congestion == quic::Congestion::cubic;
  return {fmt::format("QUIC paces all that it sends, DATAGRAMs too, within a congestion window{}. "
                      "Flow control lets a stream run at most {} bytes ahead.",
                      heeds_loss ? " that shrinks with each loss" : "", window),
          heeds_loss ? R"(On a link that loses at random, try "congestion": "bbr".)" : ""};
}

Counsel counsel_on_quic_timeouts(const quic::Options& options) {
  const std::string handshake =
      fmt::format("QUIC gives up a handshake after {}", spell(options.handshake_timeout));
  if (options.idle_timeout == 0ns) return {handshake + "."};
  return {
      fmt::format("{}, and a connection after {} of silence. Its waits between probes double, "
                  "so a shorter outage can be enough.",
                  handshake, spell(options.idle_timeout)),
      options.keep_alive == 0ns ? "With no keep_alive, the game's own silence counts too." : ""};
}

}  // namespace

std::vector<FindingRule> quic_findings() {
  return {{"datagrams-displaced", quic_datagrams_displaced},
          {"datagram-deadlock", quic_datagram_deadlock},
          {"handshake-timeouts", quic_handshake_timeouts},
          {"protocol-errors", quic_protocol_errors}};
}

Advice advise_on_quic(const quic::Options& sender, const quic::Options& receiver) {
  const std::size_t largest =
      (sender.mtu_discovery ? quic::least_mtu : sender.mtu) - quic::datagram_overhead;
  constexpr std::size_t longest_channel_number = 2;
  Advice advice{
      .window = counsel_on_quic_window(sender, receiver),
      .timeouts = counsel_on_quic_timeouts(sender),
      .early_resends = fmt::format(
          "QUIC probes after the round trip, four times its variation, and the other end's "
          "max_ack_delay of {}. A probe repeats data that may only be late.",
          spell(receiver.max_ack_delay)),
      .reordering =
          "QUIC takes a packet for lost once three later ones are acknowledged, or one "
          "is and an eighth more than a round trip has passed. No option changes that.",
      .sending = {"QUIC holds messages until its next packet or tick.",
                  "With flush_on_send it sends at once, in more datagrams.",
                  {{"flush_on_send", "true"}}},
      .largest_in_datagram = largest - (sender.channels > 1 ? longest_channel_number : 0),
      .refusals = fmt::format(
          "An unreliable message must fit one QUIC packet: {} bytes{}{}. A flow's split sends it "
          "in pieces.",
          largest, sender.channels > 1 ? " with its channel's number" : "",
          sender.mtu_discovery ? ", until a larger MTU is discovered" : ""),
      .least_mtu = quic::least_mtu};
  if (!sender.streams_go_first)
    advice.priority = {"DATAGRAMs go before streams, and take all that the link carries.",
                       "Send streams first.",
                       {{"priority", "streams"}}};
  if (!sender.flush_on_send) advice.sends_every = 0ns;
  return advice;
}

}  // namespace squall::sim
