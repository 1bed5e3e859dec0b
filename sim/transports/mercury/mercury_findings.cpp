#include "squall/sim/transports/mercury/mercury_findings.hpp"

#include <fmt/format.h>
#include "squall/core/filter.hpp"
#include "squall/sim/keys/units.hpp"

namespace squall::sim {
namespace {

std::string overflow_warning(const reports::Tally& tally) {
  if (tally.counter("overflow_warnings") == 0) return "";
  return fmt::format(
      "Packets waiting beyond the window reached half of max_overflow {}, with a peak of {}. At "
      "the limit, sends are refused; a higher max_overflow puts that off.",
      count_of(tally.counter("overflow_warnings"), "time"), tally.counter("peak_overflow"));
}

}  // namespace

std::vector<FindingRule> mercury_findings() { return {{"overflow-warning", overflow_warning}}; }

std::vector<const char*> mercury_warning_ids() { return {"interval-below-tick"}; }

void warn_about_mercury(const mercury::ChannelOptions& end, Duration tick, Protocol& protocol) {
  if (end.local_regular && end.send_interval < tick && protocol.warnings.empty()) {
    protocol.warnings.push_back(
        {"interval-below-tick", fmt::format("send_interval is {}, but the host ticks only every "
                                            "{}. Only a shorter tick makes it count.",
                                            spell(end.send_interval), spell(tick))});
  }
}

Advice advise_on_mercury(const mercury::ChannelOptions& end) {
  const std::size_t packets = std::size_t{end.window} + end.max_overflow;
  Advice advice{
      .recovery_floor = end.min_resend_delay,
      .window = {fmt::format("The window lets {} wait for an ACK at once.",
                             count_of(end.window, "packet")),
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
  if (end.local_regular) advice.sends_every = end.send_interval == never ? 0ns : end.send_interval;
  if (end.min_resend_delay > 200ms) {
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
