#include "squall/sim/transports/enet/enet_findings.hpp"

#include <fmt/format.h>

#include "squall/core/filter.hpp"
#include "squall/sim/base/units.hpp"

namespace squall::sim {
namespace {

std::string throttle_discards(const reports::Tally& tally) {
  const std::uint64_t count = tally.counter("throttled") - tally.counter("over_bandwidth");
  if (count == 0 || count < tally.all.messages.sent / 1000) return "";
  // What it let through would then only push out others.
  if (tally.counter("discarded_on_arrival") > 10 * count) return "";
  return fmt::format(
      "ENet's throttle discarded {} unsent, so the link never saw them. It does that to unreliable "
      "messages whenever the round trip rises above its recent least, even where nothing is lost. "
      "Reliable ones are never discarded.",
      count_of(count, "message"));
}

std::string bandwidth_limited(const reports::Tally& tally) {
  const std::uint64_t count = tally.counter("over_bandwidth");
  if (count == 0 || count < tally.all.messages.sent / 1000) return "";
  return fmt::format(
      "ENet discarded {} unsent, to keep within the receiver's incoming_bandwidth or the sender's "
      "outgoing_bandwidth. "
      "Both are in bytes a second, and 0 is no limit.",
      count_of(count, "unreliable message"));
}

std::string held_behind_reliable(const reports::Tally& tally) {
  const std::uint64_t count = tally.counter("held_behind_reliable");
  if (count == 0 || count < tally.all.messages.sent / 100) return "";
  return fmt::format(
      "{} arrived while an earlier reliable one on the same channel was missing. ENet holds those "
      "back until it comes, and then discards the ones that a later reliable message has passed. "
      R"(Give the unreliable flows a "channel" with no reliable flow on it; ENet has as many as its "channels".)",
      count_of(count, "unreliable message"));
}

/// Either end may be the one that gives up, so the lower limits count.
Counsel counsel_on_enet_timeouts(const EnetTimeout& one, const EnetTimeout& other) {
  const Duration minimum = std::min(one.minimum, other.minimum);
  Counsel counsel{fmt::format(
      "ENet gives a peer up after {} to {} without any ACK, or once the doubling wait for one "
      "packet's resend is as long. A shorter outage is enough, if the next resend is not due "
      "before then.",
      spell(minimum), spell(std::min(one.maximum, other.maximum)))};
  const auto longer =
      std::max<Duration>({4 * minimum, one.minimum, other.minimum, EnetTimeout().maximum});
  if (2 * longer > longest_enet_timeout) return counsel;
  counsel.remedy = R"(A longer "timeout" keeps more sessions, and notices a dead peer later.)";
  counsel.changes = {
      {"timeout.minimum", spell(longer)},
      {"timeout.maximum", spell(std::max({2 * longer, one.maximum, other.maximum}))}};
  return counsel;
}

Counsel counsel_on_enet_window(const EnetThrottle& throttle) {
  const std::string limit = fmt::format(
      "ENet's window allows at most {} bytes of reliable data in a round trip, over all "
      "channels, and no option raises that.",
      enet_limits.largest_window);
  if (throttle.deceleration == 0) return {limit};
  return {limit +
          R"( Its throttle narrows it while the round trip is up, unless "throttle" is false.)"};
}

}  // namespace

std::vector<FindingRule> enet_findings() {
  return {{"throttle-discards",
           throttle_discards,
           {R"(With "throttle": false it discards none.)",
            "The path has room for them.",
            {{"throttle", "false", false}}}},
          {"bandwidth-limited",
           bandwidth_limited,
           {"",
            "The path has room for them.",
            {{"incoming_bandwidth", "0"}, {"outgoing_bandwidth", "0"}}}},
          {"held-behind-reliable", held_behind_reliable}};
}

Advice advise_on_enet(const EnetOptions& end, const EnetOptions& other) {
  constexpr const char* fixed_timer =
      "ENet waits for the round trip plus four times its variation, and has no option for that.";
  Advice advice{
      .window = counsel_on_enet_window(end.throttle),
      .timeouts = counsel_on_enet_timeouts(end.timeout, other.timeout),
      .early_resends = fixed_timer,
      .reordering = fixed_timer,
      .sending = {"ENet sends when its host is serviced.",
                  "With flush_on_send it sends at once, in more datagrams.",
                  {{"flush_on_send", "true"}}},
      .largest_unsequenced = end.largest_unfragmented(),
      .refusals = fmt::format("At most {} fragments may wait in ENet, as it walks them all on "
                              "each call: a limit of Squall's.",
                              most_queued_in_enet),
      .least_mtu = enet_limits.least_mtu + Crc32cFilter::size};
  if (!end.flush_on_send) advice.sends_every = 0ns;
  if (!end.unsequenced) {
    advice.sequencing = {
        "",
        R"(With "unsequenced" ENet hands each up as it comes, and the game must tell old from new.)",
        {{"unsequenced", "true"}}};
  }
  return advice;
}

}  // namespace squall::sim
