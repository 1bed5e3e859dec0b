#include "squall/sim/transports/kcp/kcp_findings.hpp"

#include <fmt/format.h>
#include "squall/sim/keys/units.hpp"

namespace squall::sim {
namespace {

std::string large_messages(const reports::Tally& tally) {
  if (tally.counter("large_messages") == 0) return "";
  return fmt::format(
      "{} messages were over 1200 bytes. They may fragment, and then wait for every piece. Split "
      "them.",
      tally.counter("large_messages"));
}

std::string dead_link(const reports::Tally& tally) {
  if (tally.counter("dead_links") == 0) return "";
  return fmt::format(
      "{} ends sent one segment dead_link times. KCP only sets a flag and carries on; a game that "
      "checks the flag would disconnect.",
      tally.counter("dead_links"));
}

}  // namespace

std::vector<FindingRule> kcp_findings() {
  return {{"large-messages", large_messages}, {"dead-link", dead_link}};
}

std::vector<const char*> kcp_warning_ids() {
  return {"receive-window-raised", "interval-clamped", "interval-below-tick", "heartbeat-too-slow"};
}

void warn_about_kcp(const kcp::Options& options, Duration tick, Protocol& protocol) {
  const auto warn = [&](const char* id, const std::string& detail) {
    if (std::ranges::count(protocol.warnings, id, &reports::Finding::id) == 0)
      protocol.warnings.push_back({id, detail});
  };
  const int asked = options.nodelay[1];
  const int interval = std::clamp(asked, 10, 5000);
  if (options.receive_window < 128) {
    warn("receive-window-raised",
         fmt::format("receive_window is {}, but KCP raises it to 128. To limit what is in flight, "
                     "lower the other end's send_window.",
                     options.receive_window));
  }
  if (asked != interval)
    warn("interval-clamped",
         fmt::format("The interval is {} ms, but KCP keeps it from 10 to 5000 ms, and uses {}.",
                     asked, interval));
  if (asked * 1ms < tick) {
    warn("interval-below-tick", fmt::format("The interval is {} ms, but the host updates KCP only "
                                            "every {}. Shorten the tick, or set flush_on_send.",
                                            asked, spell(tick)));
  }
}

void warn_about_sessions(const session::Options& options, Protocol& protocol) {
  if (options.liveness == session::Liveness::heartbeat && options.heartbeat >= options.timeout) {
    protocol.warnings.push_back(
        {"heartbeat-too-slow", fmt::format("The heartbeat, {}, is no shorter than the timeout, {}, "
                                           "so it cannot keep an idle session open.",
                                           spell(options.heartbeat), spell(options.timeout))});
  }
}

Advice advise_on_kcp(const kcp::Options& options) {
  const auto [nodelay, interval, resend, no_congestion_control] = options.nodelay;
  std::vector<std::string> causes;
  if (nodelay == 0) causes.emplace_back("nodelay 0 waits at least 100 ms and doubles the wait");
  if (interval > 20)
    causes.push_back(fmt::format("ACKs and resends wait for a {} ms interval", interval));
  if (resend == 0) causes.emplace_back("fast resend is off");
  if (no_congestion_control == 0)
    causes.emplace_back("nc 0 cuts the window to one segment on each timeout");
  Advice advice;
  if (!causes.empty())
    advice.recovery = fmt::format("Here {}. Try nodelay [1, 10, 2, 1], and watch the bandwidth.",
                                  fmt::join(causes, "; "));
  advice.queue = no_congestion_control == 0 ? "With nc 0, loss keeps the congestion window at a "
                                              "few segments: set nc to 1, or send less."
                                            : "Raise send_window and receive_window, or send less.";
  advice.storm =
      "With nc 1 nothing slows a sender down. Try nc 0, a higher min_rto, a smaller send_window or "
      "more egress.";
  advice.spurious = "Raise min_rto above the jitter, and resend above the depth of reordering.";
  return advice;
}

std::string advise_on_timeouts(const session::Options& options) {
  return options.liveness == session::Liveness::unacked
             ? fmt::format(
                   R"(Liveness "unacked" kicks a player after {} without an ACK, which a network switch takes. Use "heartbeat".)",
                   spell(options.unacked_limit))
             : fmt::format(
                   "The timeout is {} and the heartbeat {}. Make the timeout several heartbeats "
                   "long, "
                   "and longer than any outage.",
                   spell(options.timeout), spell(options.heartbeat));
}

}  // namespace squall::sim
