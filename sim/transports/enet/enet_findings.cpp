#include "squall/sim/transports/enet/enet_findings.hpp"

#include <fmt/format.h>

#include "squall/core/filter.hpp"
#include "squall/sim/keys/units.hpp"
#include "squall/sim/transports/enet/enet_library.hpp"

namespace squall::sim {
namespace {

std::string throttle_discards(const reports::Tally& tally) {
  const std::uint64_t count = tally.counter("throttled");
  if (count == 0 || count < tally.all.messages.sent / 1000) return "";
  return fmt::format(
      "ENet's throttle discarded {} unsent, so the link never saw them. It does that to unreliable "
      "messages whenever the round trip rises above its recent least, even where nothing is lost. "
      "Reliable ones are never discarded.",
      count_of(count, "message"));
}

}  // namespace

std::vector<FindingRule> enet_findings() { return {{"throttle-discards", throttle_discards}}; }

Advice advise_on_enet(const EnetOptions& options) {
  constexpr const char* fixed_timer =
      "ENet waits for the round trip plus four times its variation, and has no option for that.";
  Advice advice{
      .window = {fmt::format("ENet's window allows at most {} bytes of reliable data in a round "
                             "trip, and fewer while its throttle is down. No option raises it.",
                             int{ENET_PROTOCOL_MAXIMUM_WINDOW_SIZE})},
      .timeouts = {"ENet gives a peer up after 5 to 30 s without any ACK, or once the doubling "
                   "wait for one packet's resend reaches 5 s. A shorter outage is enough, if the "
                   "next resend is not due before then."},
      .early_resends = fixed_timer,
      .reordering = fixed_timer,
      .sending = {"ENet sends when its host is serviced.",
                  "With flush_on_send it sends at once, in more datagrams.",
                  {{"flush_on_send", "true"}}},
      .refusals = fmt::format("At most {} fragments may wait in ENet, as it walks them all on "
                              "each call: a limit of Squall's.",
                              EnetTransport::max_queued),
      .least_mtu = ENET_PROTOCOL_MINIMUM_MTU + Crc32cFilter::size};
  if (!options.flush_on_send) advice.sends_every = 0ns;
  return advice;
}

}  // namespace squall::sim
