#include "squall/sim/transports/kcp/kcp_type.hpp"

#include "squall/core/kcp/go/go_transport.hpp"
#include "squall/core/kcp/kcp_transport.hpp"
#include "squall/sim/transports/ends.hpp"
#include "squall/sim/transports/filters.hpp"
#include "squall/sim/transports/kcp/kcp_commands.hpp"
#include "squall/sim/transports/kcp/kcp_findings.hpp"
#include "squall/sim/transports/kcp/kcp_go.hpp"
#include "squall/sim/transports/kcp/kcp_options.hpp"
#include "squall/sim/transports/kcp/kcp_sessions.hpp"
#include "squall/sim/transports/kcp/kcp_wire.hpp"

namespace squall::sim {
namespace {

std::unique_ptr<Transport> make_kcp_end(const kcp::Options& end, const KcpGoFec& fec,
                                        const Placement& placement) {
  if (is_kcp_go(end)) return std::make_unique<kcp::go::GoTransport>(end, fec, placement);
  return std::make_unique<kcp::KcpTransport>(end, placement);
}

std::string calls_for_both(const BothWays<kcp::Options>& ends, const KcpGoFec& fec) {
  const auto calls = [&](const kcp::Options& end, Role role) {
    return is_kcp_go(end) ? kcp_go_calls(end, fec, role) : calls_for(end);
  };
  const std::string client = calls(ends[0], Role::client);
  const std::string server = calls(ends[1], Role::server);
  return client == server ? client : "/* client */\n" + client + "/* server */\n" + server;
}

void use_bare_kcp(const BothWays<kcp::Options>& ends, const KcpGoFec& fec, const Ticks& ticks,
                  Protocol& protocol) {
  for (const Direction end : {up, down}) warn_about_kcp(ends[end], ticks.longest[end], protocol);
  protocol.wire = {read_kcp, describe_kcp, 32, ends[0].first_sequence};
  protocol.envelope.dull_fields = {.always = {"conv", "ts", "wnd"}, .when_zero = {"frg", "len"}};
  protocol.envelope.port = 29900;
  protocol.knows_client_by_address = true;
  protocol.commands = {Command::Kind::retune};
  protocol.guidance.calls = calls_for_both(ends, fec);
  protocol.make = [ends, fec](const Placement& placement) {
    return make_kcp_end(end_at(ends, placement), fec, placement);
  };
}

void accept_any_conv(const kcp::Options& server, const KcpGoFec& fec, Protocol& protocol) {
  protocol.accept = [server, fec](const Placement& placement, Bytes first) {
    kcp::Options options = server;
    options.conv = kcp::conv_of(is_kcp_go(server) ? kcp::go::segments_in(first) : first);
    return make_kcp_end(options, fec, placement);
  };
}

void use_kcp2k(const BothWays<kcp::Options>& ends, bool takes_any_conv, Protocol& protocol) {
  protocol.wire.read = read_kcp2k;
  protocol.wire.describe = describe_kcp2k;
  protocol.envelope.port = 29910;
  if (is_kcp2k(ends[0])) {
    protocol.idle_period = 1s;
    for (Advice& advice : protocol.guidance.advice)
      advice.timeouts.cause =
          "kcp2k hears only whole messages, and KCP's resends back off during an outage, so one "
          "well short of its timeout can end it.";
  }
  BothWays<kcp::Options> within = ends;
  for (kcp::Options& end : within) end.mtu -= static_cast<int>(kcp::Kcp2kDatagram::header_size);
  protocol.guidance.calls = calls_for_both(within, std::nullopt) +
                            "/* unreliable messages go straight to the socket */\n";
  protocol.make = [ends](const Placement& placement) {
    return std::make_unique<kcp::Kcp2kTransport>(end_at(ends, placement), placement);
  };
  if (!takes_any_conv) return;
  protocol.accept = [server = ends[1]](const Placement& placement, Bytes first) {
    kcp::Options options = server;
    if (const auto read = kcp::Kcp2kDatagram::read(first)) options.conv = read->cookie;
    return std::make_unique<kcp::Kcp2kTransport>(options, placement);
  };
}

Builder declare_kcp(Keys& keys, const Ticks& ticks, Protocol& protocol) {
  kcp::Options shared;
  SessionSettings settings;
  auto ends = declare_ends(keys, shared, declare_kcp_end, "kcp_end");
  declare_session(
      keys.usual("session",
                 "Runs the session layer on top: one service on the server for all clients."),
      settings);
  settings.options.bare_unreliable = is_kcp2k(ends[0]);
  keys.usual("unreliable",
             "How unreliable flows travel. `udp` sends each message at once as a bare datagram "
             "beside KCP, as Mirror's kcp2k does, and refuses one that does not fit.")
      .edges({"udp"})
      .remedy("udp=not resending old state|resending all state")
      .worth_combining({"reliable", "udp"})
      .choice(settings.options.bare_unreliable, {"reliable", "udp"});
  KcpGoFec fec;
  declare_kcp_go_fec(keys.usual("fec",
                                "kcp-go's own Reed-Solomon parity, in its framing. `true` is "
                                "kcptun's 10 and 3. Its eight bytes count within `mtu`."),
                     fec);
  declare_checksum(keys, protocol);
  const Value conv = keys.usual("conv",
                                "The conversation number. Sessions choose their own; without it, "
                                "`live --listen` takes its peer's.");
  conv.integer(shared.conv, 0, UINT32_MAX);
  keys.usual("first_sequence", "The first segment's number, to reach the wrap. Upstream's is 0.")
      .edges({4294967295, 4294967290, 2147483640})
      .integer(shared.first_sequence, 0, UINT32_MAX);
  if (!keys.whole()) return nullptr;
  conv.require(!settings.on, "cannot be chosen with a session");
  const Value written = keys.whole();
  if (std::ranges::any_of(ends, is_kcp2k)) {
    if (!std::ranges::all_of(ends, is_kcp2k) || settings.on || !settings.options.bare_unreliable ||
        std::ranges::any_of(ends, is_kcp_go))
      written.member("preset").fail(
          R"("kcp2k" is for both ends, and cannot go with a "session", kcp-go or "unreliable": "reliable"; for its numbers alone, write "nodelay": [1, 10, 0, 1])");
  }
  settle_kcp_versions(written, ends);
  written.member("preset").text(protocol.name);
  for (kcp::Options& end : ends) {
    end.conv = shared.conv;
    end.first_sequence = shared.first_sequence;
  }
  return [=](std::size_t overhead, Protocol& built) mutable {
    const KcpLayout layout{settings.on, settings.options.bare_unreliable,
                           std::ranges::any_of(ends, is_kcp_go)};
    leave_room(written, ends, overhead, kcp::min_mtu + layout.framing(),
               settings.on ? "this session and checksum" : "the headers around KCP's own");
    if (settings.on && (ends[0].stream || ends[1].stream))
      written.member("stream").fail("cannot go with a session, which needs whole messages");
    if (layout.has_bare_datagrams && (ends[0].stream || ends[1].stream))
      written.member("stream").fail(
          R"(cannot go with "unreliable": "udp", which needs whole messages)");
    built.guidance.advice = {advise_on_kcp(ends[0], layout), advise_on_kcp(ends[1], layout)};
    use_bare_kcp(ends, fec, ticks, built);
    if (std::ranges::any_of(ends, is_kcp_go)) use_kcp_go(written, fec, built);
    if (settings.on) {
      use_sessions(ends, settings, ticks, built);
    } else if (layout.has_bare_datagrams) {
      use_kcp2k(ends, !conv, built);
    } else if (!conv) {
      accept_any_conv(ends[1], fec, built);
    }
  };
}

}  // namespace

TransportType kcp_type() {
  return {
      .name = "kcp",
      .summary = "KCP, byte for byte as upstream, bare or under the session layer; or as kcp-go.",
      .declare = declare_kcp,
      .presets = describe_kcp_presets(),
      .typical_preset = "turbo",
      .commands = kcp_commands(),
      .findings = kcp_findings(),
      .warning_ids = kcp_warning_ids(),
      .feature_keys = {"session"},
      .blank_lists = {{"nodelay", "[-1, -1, -1, -1]"}},
      .variants = {{"kcp-go", R"("version": "kcp-go")"},
                   {"kcptun", R"("version": "kcp-go", with a "kcptun-" preset)"},
                   {"kcp2k", R"("preset": "kcp2k")"}}};
}

}  // namespace squall::sim
