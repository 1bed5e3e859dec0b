#include "squall/sim/transports/kcp_type.hpp"

#include <fmt/format.h>

#include "squall/core/kcp/kcp_transport.hpp"
#include "squall/core/session/client.hpp"
#include "squall/core/session/service.hpp"
#include "squall/sim/keys/units.hpp"
#include "squall/sim/scenario/scenario.hpp"
#include "squall/sim/transports/protocol.hpp"
#include "squall/sim/transports/wire_formats.hpp"

namespace squall::sim {
namespace {

struct KcpPreset {
  const char* name;
  std::array<int, 4> nodelay;
  const char* origin;
};

constexpr std::array<KcpPreset, 7> kcp_presets{
    {{"default", {0, 100, 0, 0}, "an untouched ikcp_create"},
     {"normal", {0, 40, 0, 0}, "KCP's README"},
     {"turbo", {1, 10, 2, 1}, "KCP's README; kcptun's fast3"},
     {"turbo-cc", {1, 10, 2, 0}, "turbo with congestion control left on"},
     {"kcptun-normal", {0, 40, 2, 1}, "kcptun's normal"},
     {"kcptun-fast", {0, 30, 2, 1}, "kcptun's fast"},
     {"kcptun-fast2", {1, 20, 2, 1}, "kcptun's fast2"}}};

void declare_kcp_end(Keys& keys, kcp::Options& options) {
  std::vector<std::string> names(kcp_presets.size());
  std::ranges::transform(kcp_presets, names.begin(), &KcpPreset::name);
  std::size_t chosen = 0;
  const Value preset = keys.usual("preset", "Sets `nodelay`; `squall list` shows the numbers.");
  preset.choice(chosen, names);
  if (preset) options.nodelay = kcp_presets.at(chosen).nodelay;
  declare_nodelay(keys, options.nodelay);
  keys.usual("version", "Which upstream release to behave as.")
      .choice(options.version, {"1.7", "1.7.1", "2.1.1"});
  keys.usual("send_window", "In segments.").integer(options.send_window, 1, max_kcp_window);
  keys.usual("receive_window", "In segments. KCP raises it to at least 128.")
      .integer(options.receive_window, 1, max_kcp_window);
  keys.usual("mtu", "The largest datagram, with any session frame and checksum.")
      .integer(options.mtu, kcp::min_mtu, 65507);
  keys.optional("min_rto", "The least resend timeout. By default 100ms, or 30ms with nodelay.")
      .into(options.min_rto, [](const Value& value, Duration& rto) {
        value.duration(rto, 0ms, 60s);
        value.require(rto % 1ms == 0ns, "must be whole milliseconds, as KCP's clock is");
      });
  keys.usual("fast_limit",
             "A segment sent more often than this gets no fast resend; 0 for no limit.")
      .integer(options.fast_limit, 0, 1'000'000);
  keys.usual("dead_link",
             "Transmissions of one segment that mark the link dead. As upstream, KCP carries on.")
      .integer(options.dead_link, 1, 1'000'000);
  keys.usual("stream", "Joins messages into a byte stream.").flag(options.stream);
  keys.usual("flush_on_send", "Calls ikcp_flush after each ikcp_send.").flag(options.flush_on_send);
  keys.usual("flush_on_input", "Calls ikcp_flush after each ikcp_input.")
      .flag(options.flush_on_input);
  keys.usual("clock_start", "Added to the millisecond clock, to reach its wrap.")
      .integer(options.clock_start, 0, UINT32_MAX);
}

struct SessionSettings {
  bool on = false;
  session::Options options;
  double rejected = 0;
};

void declare_session(const Value& value, SessionSettings& settings) {
  if (value.describing() || !value.is_object()) value.flag(settings.on);
  if (!value.is_object()) return;
  settings.on = true;
  session::Options& options = settings.options;
  value.object(
      [&](Keys& keys) {
        keys.usual("heartbeat", "How often the client pings.").duration(options.heartbeat, 10ms);
        keys.usual("timeout", "The silence after which an end closes the session.")
            .duration(options.timeout, 10ms);
        keys.usual("liveness",
                   "`unacked` closes it once a segment has waited `unacked_limit` instead: the "
                   "classic mistake.")
            .choice(options.liveness, {"heartbeat", "unacked"});
        keys.usual("unacked_limit", "See `liveness`.").duration(options.unacked_limit, 10ms);
        keys.usual("scheduler",
                   "`poll` updates every session on each tick; `check` wakes each when it asks.")
            .choice(options.scheduler, {"check", "poll"});
        keys.usual("reject", "The share of clients, rounded down, whose hello is rejected.")
            .share(settings.rejected);
      },
      "session");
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

std::string calls_for(const kcp::Options& options) {
  const kcp::Options usual;
  std::string calls = fmt::format(
      "ikcp_nodelay(kcp, {});\nikcp_wndsize(kcp, {}, {});\nikcp_setmtu(kcp, {});\n",
      fmt::join(options.nodelay, ", "), options.send_window, options.receive_window, options.mtu);
  if (options.min_rto) calls += fmt::format("kcp->rx_minrto = {};\n", *options.min_rto / 1ms);
  if (options.fast_limit != usual.fast_limit)
    calls += fmt::format("kcp->fastlimit = {};\n", options.fast_limit);
  if (options.dead_link != usual.dead_link)
    calls += fmt::format("kcp->dead_link = {};\n", options.dead_link);
  if (options.stream) calls += "kcp->stream = 1;\n";
  if (options.flush_on_send) calls += "ikcp_flush(kcp);  /* after each ikcp_send */\n";
  if (options.flush_on_input) calls += "ikcp_flush(kcp);  /* after each ikcp_input */\n";
  return calls;
}

void use_sessions(const BothWays<kcp::Options>& ends, const SessionSettings& settings,
                  Duration tick, Protocol& protocol) {
  protocol.make = [ends, settings](const Placement& placement) -> std::unique_ptr<Transport> {
    session::Options options = settings.options;
    options.kcp = end_at(ends, placement);
    options.kcp.conv = placement.peer + 1;
    // A service is sized for its players, so that true clients never push each other out.
    options.max_pending = max_clients;
    if (placement.role == Role::client)
      return std::make_unique<session::Client>(options, placement);
    return std::make_unique<session::Service>(
        options, placement,
        [share = settings.rejected](Peer id) { return !is_in_share(id, share); });
  };
  const session::Options& options = settings.options;
  protocol.shared_server = true;
  protocol.rejected_share = settings.rejected;
  protocol.port = 29901;
  protocol.wire.read = read_session;
  protocol.wire.describe = describe_session;
  protocol.idle_period = options.scheduler == session::Scheduler::poll
                             ? std::min(tick, options.heartbeat)
                             : options.heartbeat;
  protocol.commands.insert(
      protocol.commands.end(),
      {Command::Kind::switch_address, Command::Kind::disconnect, Command::Kind::reconnect});
  protocol.advice.timeouts =
      options.liveness == session::Liveness::unacked
          ? fmt::format(
                R"(Liveness "unacked" kicks a player after {} without an ACK, which a network switch takes. Use "heartbeat".)",
                spell(options.unacked_limit))
          : fmt::format(
                "The timeout is {} and the heartbeat {}. Make the timeout several heartbeats long, "
                "and longer than any outage.",
                spell(options.timeout), spell(options.heartbeat));
  if (options.liveness == session::Liveness::heartbeat && options.heartbeat >= options.timeout) {
    protocol.warnings.push_back(
        {"heartbeat-too-slow", fmt::format("The heartbeat, {}, is no shorter than the timeout, {}, "
                                           "so it cannot keep an idle session open.",
                                           spell(options.heartbeat), spell(options.timeout))});
  }
}

void declare_kcp(Keys& keys, Duration tick, Protocol& protocol) {
  kcp::Options shared;
  SessionSettings settings;
  auto ends = declare_ends(keys, shared, declare_kcp_end, "kcp_end");
  declare_session(
      keys.usual("session",
                 "Runs the session layer on top: one service on the server for all clients."),
      settings);
  const std::size_t trailer = declare_checksum(keys, protocol);
  const Value conv = keys.usual("conv",
                                "The conversation number. Sessions choose their own; without it, "
                                "`live --listen` takes its peer's.");
  conv.integer(shared.conv, 0, UINT32_MAX);
  keys.usual("first_sequence", "The first segment's number, to reach the wrap. Upstream's is 0.")
      .integer(shared.first_sequence, 0, UINT32_MAX);
  if (!keys.whole()) return;
  conv.require(!settings.on, "cannot be chosen with a session");
  keys.whole().member("preset").text(protocol.name);

  const std::size_t least_mtu =
      kcp::min_mtu + trailer + (settings.on ? session::frame_header_size : 0);
  for (kcp::Options& end : ends) {
    if (std::cmp_less(end.mtu, least_mtu))
      keys.whole().member("mtu").fail(
          fmt::format("must be at least {} with this session and checksum", least_mtu));
    if (settings.on && end.stream)
      keys.whole().member("stream").fail("cannot go with a session, which needs whole messages");
    end.mtu -= static_cast<int>(trailer);
    end.conv = shared.conv;
    end.first_sequence = shared.first_sequence;
    warn_about_kcp(end, tick, protocol);
  }
  protocol.wire = {read_kcp, describe_kcp, trailer, 32, shared.first_sequence};
  protocol.port = 29900;
  protocol.commands = {Command::Kind::retune};
  protocol.advice = advise_on_kcp(ends[0]);
  if (protocol.advice.recovery.empty()) protocol.advice = advise_on_kcp(ends[1]);
  protocol.calls = calls_for(ends[0]);
  if (calls_for(ends[1]) != protocol.calls)
    protocol.calls = "/* client */\n" + protocol.calls + "/* server */\n" + calls_for(ends[1]);
  protocol.make = [ends](const Placement& placement) {
    return std::make_unique<kcp::KcpTransport>(end_at(ends, placement), placement);
  };
  if (!settings.on && !conv && trailer == 0) {
    protocol.accept = [server = ends[1]](const Placement& placement, Bytes first) {
      kcp::Options options = server;
      options.conv = kcp::conv_of(first);
      return std::make_unique<kcp::KcpTransport>(options, placement);
    };
  }
  if (settings.on) use_sessions(ends, settings, tick, protocol);
}

}  // namespace

void declare_nodelay(Keys& keys, std::array<int, 4>& nodelay) {
  std::size_t next = 0;
  keys.optional("nodelay",
                "The four numbers of ikcp_nodelay: nodelay, interval in ms, resend and nc. -1 "
                "leaves one as it is.")
      .list(4, 4, [&](const Value& item) {
        int number = -1;
        item.integer(number, -1, 1'000'000);
        if (number >= 0) nodelay.at(next) = number;
        ++next;
      });
}

TransportType kcp_type() {
  TransportType type{
      "kcp", "KCP, byte for byte as upstream, bare or under the session layer.", {}, declare_kcp};
  for (const KcpPreset& preset : kcp_presets) {
    type.presets.emplace_back(
        preset.name,
        fmt::format("nodelay [{}]: {}", fmt::join(preset.nodelay, ", "), preset.origin));
  }
  type.edges =
      R"({"send_window": [1, 2, 3, 8, 512], "receive_window": [129, 512], "mtu": [64, 100, 576],
                   "first_sequence": [4294967295, 4294967290, 2147483640], "clock_start": [4294966000, 4294960000, 2147482000],
                   "stream": [true], "flush_on_send": [true], "flush_on_input": [true]})";
  type.space =
      R"({"nodelay": [[0, 40, 2, 1], [0, 20, 2, 1], [0, 10, 2, 1], [1, 40, 2, 1], [1, 20, 2, 1], [1, 10, 2, 1],
                               [1, 20, 1, 1], [1, 10, 1, 1], [1, 10, 0, 1], [2, 10, 1, 1], [1, 10, 2, 0], [0, 40, 0, 0]],
                   "min_rto": ["30ms", "60ms", "100ms", "200ms"], "flush_on_send": [false, true], "flush_on_input": [false, true]})";
  return type;
}

}  // namespace squall::sim
