#include "squall/sim/transports/kcp/kcp_findings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include "squall/sim/base/units.hpp"
#include "squall/sim/transports/kcp/kcp_go.hpp"
#include "squall/sim/transports/kcp/kcp_options.hpp"

namespace squall::sim {
namespace {

std::string large_messages(const reports::Tally& tally) {
  if (tally.counter("large_messages") == 0) return "";
  return fmt::format(
      "Sessions carried {} of over 1200 bytes. Such a message goes in fragments, and it and those "
      "behind it wait for the last.",
      count_of(tally.counter("large_messages"), "message"));
}

std::string dead_link(const reports::Tally& tally) {
  if (tally.counter("dead_links") == 0) return "";
  return fmt::format(
      "{} sent one segment dead_link times. KCP only sets a flag and carries on; a game that "
      "checks the flag disconnects, as the preset kcp2k does.",
      count_of(tally.counter("dead_links"), "end"));
}

Counsel counsel_on_recovery(const kcp::Options& options) {
  const auto [nodelay, interval, resend, no_congestion_control] = options.nodelay;
  const Duration min_rto = options.min_rto.value_or(nodelay == 0 ? 100ms : 30ms);
  std::vector<std::string> causes;
  if (min_rto >= 100ms) causes.push_back("a timeout takes at least " + spell(min_rto));
  if (nodelay == 0)
    causes.emplace_back(is_kcp_go(options) ? "nodelay 0 lengthens the wait twice as fast"
                                           : "nodelay 0 doubles the wait after each timeout");
  if (interval > 20)
    causes.push_back(fmt::format("ACKs and resends {}wait for a {} ms interval",
                                 is_kcp_go(options) ? "may " : "", std::min(interval, 5000)));
  // kcp-go resends early whatever this number is.
  if (resend == 0 && !is_kcp_go(options)) causes.emplace_back("fast resend is off");
  if (no_congestion_control == 0)
    causes.emplace_back("nc 0 cuts the window to one segment on each timeout");
  if (causes.empty()) return {};
  // Whatever is already quicker than the usual quick settings is left as it is.
  const std::string quick =
      fmt::format("[{},10,{},1]", std::max(nodelay, 1), resend == 0 ? 2 : resend);
  Counsel counsel{fmt::format("Here {}.", fmt::join(causes, "; ")),
                  "Quicker settings repair a loss sooner, for more bandwidth.",
                  {{"nodelay", quick}}};
  if (options.min_rto > 30ms) counsel.changes.push_back({"min_rto", "30ms"});
  return counsel;
}

int window_in_force(const kcp::Options& options) {
  return std::min(options.send_window,
                  std::max(options.receive_window, is_kcp_go(options) ? 1 : 128));
}

Counsel counsel_on_window(const kcp::Options& options) {
  const int window = window_in_force(options);
  const std::string limit = fmt::format(
      "The send and receive windows let {} wait for an ACK at once, and each message takes at "
      "least one.",
      count_of(static_cast<std::uint64_t>(window), "segment"));
  const int wider = std::clamp(4 * window, 128, int{max_kcp_window});
  Counsel counsel{limit,
                  "Wider windows let more out.",
                  {{"send_window", std::to_string(std::max(wider, options.send_window))},
                   {"receive_window", std::to_string(std::max(wider, options.receive_window))}}};
  if (options.nodelay[3] != 0) return counsel;
  counsel.cause =
      "With nc 0, a congestion window opens from one segment by slow start, and closes on each "
      "timeout. " +
      limit;
  counsel.remedy = "With nc 1 and wider windows, more gets out.";
  counsel.changes.push_back({"nodelay", fmt::format("[{},{},{},1]", options.nodelay[0],
                                                    options.nodelay[1], options.nodelay[2])});
  return counsel;
}

void advise_on_unreliable(const kcp::Options& options, const KcpLayout& layout, Advice& advice) {
  const std::size_t largest = static_cast<std::size_t>(options.mtu) - layout.bare_header();
  if (layout.has_bare_datagrams) {
    advice.largest_bare_message = largest;
    advice.refusals +=
        fmt::format(" An unreliable one must fit one datagram, which holds {}.", largest);
  } else if (!layout.has_kcp_go) {
    advice.unreliable_remedy = fmt::format(
        R"(With "unreliable": "udp"{}, those of up to {} bytes go beside KCP, and are never resent.)",
        options.stream ? R"( and no "stream")" : "", largest);
  }
}

void correct_for_kcp_go(Advice& advice) {
  advice.early_resends = "kcp-go has no min_rto to raise, but with nodelay 0 its least is 100 ms.";
  advice.reordering = "kcp-go 5.6.1 resends on one later ACK whenever it has nothing new to send.";
  advice.sending.cause =
      "Without flush_on_send, kcp-go sends after each interval, or when an ACK slides its window.";
  advice.largest_message = SIZE_MAX;
  advice.refusals.clear();
}

}  // namespace

std::vector<FindingRule> kcp_findings() {
  return {{"large-messages", large_messages}, {"dead-link", dead_link}};
}

std::vector<const char*> kcp_warning_ids() {
  return {"receive-window-raised", "interval-clamped", "interval-below-tick", "heartbeat-too-slow",
          "fec-not-kcp-gos"};
}

void warn_about_kcp(const kcp::Options& options, Duration tick, Protocol& protocol) {
  const auto warn = [&](const char* id, const std::string& detail) {
    if (std::ranges::count(protocol.guidance.warnings, id, &reports::Finding::id) == 0)
      protocol.guidance.warnings.push_back({id, detail});
  };
  const int asked = options.nodelay[1];
  const int interval = std::clamp(asked, 10, 5000);
  if (options.receive_window < 128 && !is_kcp_go(options)) {
    warn("receive-window-raised",
         fmt::format("receive_window is {}, but KCP raises it to 128. To limit what is in flight, "
                     "lower the other end's send_window.",
                     options.receive_window));
  }
  if (asked != interval)
    warn("interval-clamped",
         fmt::format("The interval is {} ms, but KCP keeps it from 10 to 5000 ms, and uses {}.",
                     asked, interval));
  if (asked * 1ms < tick && !is_kcp_go(options)) {
    warn("interval-below-tick", fmt::format("The interval is {} ms, but the host updates KCP only "
                                            "every {}. Only a shorter tick makes it count.",
                                            asked, spell(tick)));
  }
}

void warn_about_sessions(const session::Options& options, Protocol& protocol) {
  if (options.liveness == session::Liveness::heartbeat && options.heartbeat >= options.timeout) {
    protocol.guidance.warnings.push_back(
        {"heartbeat-too-slow", fmt::format("The heartbeat, {}, is no shorter than the timeout, {}, "
                                           "so it cannot keep an idle session open.",
                                           spell(options.heartbeat), spell(options.timeout))});
  }
}

Advice advise_on_kcp(const kcp::Options& options, const KcpLayout& layout) {
  const std::size_t framing = layout.framing();
  const std::size_t segment = static_cast<std::size_t>(options.mtu) - framing - kcp::header_size;
  const std::size_t largest = kcp::max_fragments * segment - layout.message_header();
  Advice advice{
      .recovery = counsel_on_recovery(options),
      .window = counsel_on_window(options),
      .early_resends = "A higher min_rto would save some, but would repair true losses later.",
      .reordering =
          "A higher third number of nodelay would save some, but would repair true losses later.",
      .congestion = options.nodelay[3] == 0 ? "" : "With nc 1, only its windows hold KCP back.",
      .sending = {"KCP sends on the first tick after each interval.",
                  "With flush_on_send it sends at once, in more datagrams.",
                  {{"flush_on_send", "true"}}},
      .largest_message = largest,
      .refusals = fmt::format("KCP takes messages of at most {} bytes here: {} segments of {}.",
                              largest, kcp::max_fragments, segment),
      .least_mtu = kcp::min_mtu + framing};
  advise_on_unreliable(options, layout, advice);
  if (is_kcp_go(options)) correct_for_kcp_go(advice);
  if (options.nodelay[3] != 0)
    advice.fixed_window = {"send_window", static_cast<std::uint64_t>(window_in_force(options)),
                           static_cast<std::size_t>(options.mtu)};
  // Behind a narrow window, flushing can do harm.
  if (options.nodelay[3] == 0 || options.send_window < 32)
    advice.sending = {advice.sending.cause, "squall explain tries shorter intervals and flushing."};
  if (!options.flush_on_send) advice.sends_every = std::clamp(options.nodelay[1], 10, 5000) * 1ms;
  return advice;
}

Counsel counsel_on_timeouts(const session::Options& options) {
  if (options.liveness == session::Liveness::unacked) {
    return {
        fmt::format(
            R"(Liveness "unacked" kicks a player after {} without an ACK, which a network switch takes.)",
            spell(options.unacked_limit)),
        R"(Use "heartbeat".)",
        {{"session.liveness", "heartbeat", false}}};
  }
  const Duration ample = std::max<Duration>(60s, 4 * std::max(options.timeout, options.heartbeat));
  return {fmt::format("The timeout is {} and the heartbeat {}.", spell(options.timeout),
                      spell(options.heartbeat)),
          "Make the timeout several heartbeats long, and longer than any outage or stall.",
          {{"session.timeout", spell(std::min<Duration>(ample, 24h)), false}}};
}

}  // namespace squall::sim
