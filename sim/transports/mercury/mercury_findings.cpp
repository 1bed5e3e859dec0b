#include "squall/sim/transports/mercury/mercury_findings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include "squall/core/filter.hpp"
#include "squall/core/mercury/mercury_transport.hpp"
#include "squall/sim/base/units.hpp"

namespace squall::sim {
namespace {

std::string overflow_warning(const reports::Tally& tally) {
  if (tally.counter("overflow_warnings") == 0) return "";
  return fmt::format(
      "Packets waiting beyond the window reached half of max_overflow {}, with a peak of {}. At "
      "the limit, the mended Mercury refuses sends, and a higher max_overflow puts that off; the "
      "original grows.",
      count_of(tally.counter("overflow_warnings"), "time"), tally.counter("peak_overflow"));
}

std::string traps_met(const reports::Tally& tally) {
  constexpr std::array<const char*, mercury::trap_count> deeds{
      "a packet beyond the receiver's window was acknowledged and dropped",
      "a critical was not tracked, as another message followed it in its bundle",
      "criticals were reported as arrived too soon",
      "a fragment past the sequence wrap was dropped",
      "an unreliable bundle of several packets was lost, as it carried a piggyback",
      "an unreliable packet was delivered again",
      "a damaged packet was read with no checksum"};
  std::vector<std::string> met;
  for (std::size_t i = 0; i < deeds.size(); ++i) {
    if (const std::uint64_t count = tally.counter(mercury::trap_counters.at(i)); count > 0)
      met.push_back(fmt::format("Trap {}, {}: {}.", i + 1, count_of(count, "time"), deeds.at(i)));
  }
  return fmt::format("{}", fmt::join(met, " "));
}

std::string channels_blocked(const reports::Tally& tally) {
  if (tally.counter("blocked_channels") == 0) return "";
  return fmt::format(
      "In {}, trap 4 or 5 left {} waiting for the rest of a bundle. {} after that went unread.{}",
      count_of(tally.runs, "run"), count_of(tally.counter("blocked_channels"), "channel"),
      count_of(tally.counter("blocked_packets"), "reliable packet"),
      tally.counter("fatal_errors") > 0 ? " BigWorld stops there with a fatal error." : "");
}

std::string tails_lost(const reports::Tally& tally) {
  if (tally.counter("silent_tails") == 0 || !tally.failed_runs.contains("delivery")) return "";
  return fmt::format(
      "In {}, {} ended with packets unacknowledged and nothing to resend them: with a regular "
      "peer, only a later packet's ACK shows a loss. A game that never pauses meets this only "
      "where a run ends; \"tail_probe\": true leaves it out.",
      count_of(tally.runs, "run"), count_of(tally.counter("silent_tails"), "channel"));
}

}  // namespace

std::vector<FindingRule> mercury_findings() {
  return {{"overflow-warning", overflow_warning},
          {"bigworld-traps", traps_met},
          {"bigworld-blocked", channels_blocked},
          {"bigworld-tail", tails_lost}};
}

std::vector<const char*> mercury_warning_ids() { return {"interval-below-tick"}; }

void warn_about_mercury(const mercury::ChannelOptions& end, Duration tick, Protocol& protocol) {
  if (end.local_regular && end.send_interval < tick && protocol.guidance.warnings.empty()) {
    protocol.guidance.warnings.push_back(
        {"interval-below-tick", fmt::format("send_interval is {}, but the host ticks only every "
                                            "{}. Only a shorter tick makes it count.",
                                            spell(end.send_interval), spell(tick))});
  }
}

Advice advise_on_mercury(const mercury::ChannelOptions& end) {
  const std::size_t packets = std::size_t{end.places()} + end.max_overflow;
  Advice advice{
      .recovery_floor = end.min_resend_delay,
      .window = {fmt::format("The window lets {} wait for an ACK at once.",
                             count_of(end.places(), "packet")),
                 "A wider one lets more out.",
                 {{"window", std::to_string(std::min(4 * end.window, 65536U))}}},
      .early_resends =
          "A higher min_resend_delay may save some, but would repair true losses later.",
      .reordering = "Mercury takes any overtaken packet for lost, and has no option for that.",
      .congestion = "Mercury has no congestion control: only its window holds it back.",
      .sending =
          {"A regular end of Mercury sends its bundle on the first tick after each send_interval.",
           "A shorter tick and send_interval send sooner, in more datagrams."},
      .refusals = fmt::format("Mercury holds at most {} reliable packets, its window and "
                              "max_overflow, or about {} bytes; a message must fit beside those "
                              "that wait. A higher max_overflow makes room.",
                              packets, packets * end.capacity()),
      .least_mtu = mercury::min_packet_size + Crc32cFilter::size};
  if (end.quirks.is_original())
    advice.window = {
        "BigWorld's built-in window holds them back, or else a trap has blocked the channel."};
  if (end.local_regular) advice.sends_every = end.send_interval == never ? 0ns : end.send_interval;
  if (end.quirks.is_original() && !end.tail_probe && end.remote_regular) {
    advice.recovery = {
        "With a regular peer, BigWorld repairs only a loss that a later reliable packet reveals.",
        "More frequent reliable messages reveal one sooner; irregular ends also have a timeout.",
        {{"regular", "false"}}};
  } else if (end.min_resend_delay > 200ms) {
    advice.recovery = {
        fmt::format("A loss that no later reliable packet reveals waits for min_resend_delay, {}.",
                    spell(end.min_resend_delay)),
        "A lower one, checked more often, repairs it sooner.",
        {{"min_resend_delay", "100ms"},
         {"resend_check", spell(std::min<Duration>(end.resend_check, 10ms))}}};
  }
  return advice;
}

}  // namespace squall::sim
