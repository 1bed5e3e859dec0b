#include "squall/sim/transports/mercury/mercury_findings.hpp"

#include <fmt/format.h>
#include "squall/sim/keys/units.hpp"

namespace squall::sim {
namespace {

std::string overflow_warning(const reports::Tally& tally) {
  if (tally.counter("overflow_warnings") == 0) return "";
  return fmt::format(
      "Packets waiting beyond the window reached half of max_overflow {} times, with a peak of {}. "
      "At the limit, sends are refused. Raise window.",
      tally.counter("overflow_warnings"), tally.counter("peak_overflow"));
}

}  // namespace

std::vector<FindingRule> mercury_findings() { return {{"overflow-warning", overflow_warning}}; }

std::vector<const char*> mercury_warning_ids() { return {"interval-below-tick"}; }

void warn_about_mercury(const mercury::ChannelOptions& end, Duration tick, Protocol& protocol) {
  if (end.local_regular && end.send_interval < tick && protocol.warnings.empty()) {
    protocol.warnings.push_back(
        {"interval-below-tick", fmt::format("send_interval is {}, but the host ticks only every "
                                            "{}. Shorten the tick, or set regular to false.",
                                            spell(end.send_interval), spell(tick))});
  }
}

Advice advise_on_mercury(const BothWays<mercury::ChannelOptions>& ends) {
  Advice advice;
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
  return advice;
}

}  // namespace squall::sim
