#include "squall/sim/transports/kcp/kcp_go.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "squall/core/filter_layer.hpp"
#include "squall/core/kcp/go/go_transport.hpp"
#include "squall/sim/transports/kcp/kcp_wire.hpp"

namespace squall::sim {
namespace {

/// The far end's FEC alone, from which the wire monitor learns what parity brings back.
class KcpGoRecovery final : public FilterLayer {
 public:
  KcpGoRecovery(std::unique_ptr<Transport> inner, const kcp::go::Shards& shards)
      : FilterLayer(std::move(inner)), reader_(shards) {}

  [[nodiscard]] Counters counters() const override {
    return {{"fec_false_rebuilds", reader_.false_rebuilds()}};
  }

 private:
  void on_outgoing(Time /*now*/, const Route& /*route*/, Bytes /*datagram*/, Resend /*resend*/,
                   Outbox& /*out*/) override {}
  void on_incoming(Time now, const Route& route, Bytes datagram, Outbox& /*out*/) override {
    const auto shard = kcp::go::Shard::read(datagram);
    if (!shard) return;
    pass_in(now, route, datagram);
    for (const Bytes rebuilt : reader_.take(now, *shard)) pass_in(now, route, rebuilt);
  }

  kcp::go::ShardReader reader_;
};

void settle_kcp_go_end(const Value& transport, const char* name, kcp::Options& end) {
  const auto written = [&](const char* key) {
    const Value own = transport.member(name).member(key);
    return own ? own : transport.member(key);
  };
  for (const char* key : {"min_rto", "fast_limit", "dead_link"})
    written(key).require(false, "cannot go with kcp-go 5.6.1, which has no such setting");
  written("mtu").require(std::cmp_less_equal(end.mtu, kcp::go::max_mtu),
                         fmt::format("must be at most {} with kcp-go", kcp::go::max_mtu));
  const kcp::Options& usual = kcp::go::usual_options;
  if (!written("send_window")) end.send_window = usual.send_window;
  if (!written("receive_window")) end.receive_window = usual.receive_window;
  if (!written("flush_on_send")) end.flush_on_send = usual.flush_on_send;
}

bool is_switched_on(const Value& feature) { return feature && feature.json() != false; }

}  // namespace

void declare_kcp_go_fec(const Value& value, KcpGoFec& fec) {
  bool on = value && value.is_object();
  kcp::go::Shards shards;
  value
      .edges({true, R"({"data":1,"parity":1})", R"({"data":2,"parity":3})",
              R"({"data":4,"parity":1})"})
      .remedy("false=sending no parity|adding parity packets")
      .worth_combining({false, R"({"data":4,"parity":2})", R"({"data":1,"parity":1})"});
  if (value && !value.is_object() && !value.json().is_boolean() &&
      value.json().dump().find_first_of("0123456789") != std::string::npos)
    value.fail(quote(value.json()) +
               R"( is not true, false or shards, such as {"data": 10, "parity": 3})");
  if (value.describing() || !value.is_object()) value.flag(on);
  if (value.is_object()) {
    value.object(
        [&](Keys& keys) {
          keys.usual("data", "KCP's datagrams in a group. No timer closes one that is not full.")
              .integer(shards.data, 1, 128);
          keys.usual("parity", "The datagrams sent after each group.")
              .integer(shards.parity, 1, 32);
        },
        "kcp_go_fec");
  }
  if (on) fec = shards;
}

void settle_kcp_versions(const Value& transport, BothWays<kcp::Options>& ends) {
  const Value fec = transport.member("fec");
  fec.require(
      !is_switched_on(fec) || std::ranges::all_of(ends, is_kcp_go),
      R"(is kcp-go's own, and needs "version": "kcp-go" at both ends; any transport takes "filters": [{"type": "fec"}])");
  if (std::ranges::none_of(ends, is_kcp_go)) return;
  const Value session = transport.member("session");
  session.require(!is_switched_on(session), "cannot go with kcp-go, as it runs on upstream's KCP");
  if (const Value unreliable = transport.member("unreliable"))
    unreliable.require(
        unreliable.json() == "reliable",
        "cannot go with kcp-go 5.6.1, which carries one stream of bytes and nothing else; the "
        "unreliable messages that kcp-go has had since 5.6.60 are not modelled");
  if (is_kcp_go(ends[0])) settle_kcp_go_end(transport, "client", ends[0]);
  if (is_kcp_go(ends[1])) settle_kcp_go_end(transport, "server", ends[1]);
}

void use_kcp_go(const Value& transport, const KcpGoFec& fec, Protocol& protocol) {
  protocol.has_alarms = true;
  const Value filters = transport.member("filters");
  if (filters && std::ranges::any_of(filters.json(),
                                     [](const Json& each) { return each.at("type") == "fec"; })) {
    protocol.guidance.warnings.push_back(
        {"fec-not-kcp-gos",
         R"(The "fec" in "filters" has Squall's own framing and timer, so a real kcp-go neither reads it nor behaves so. )"
         R"(For kcp-go's own, give the transport "fec": {"data": 10, "parity": 3}.)"});
  }
  if (!fec) return;
  protocol.wire.read = read_kcp_shard;
  protocol.wire.describe = describe_kcp_shard;
  protocol.wire.behind_filters = [shards = *fec](std::unique_ptr<Transport> inner,
                                                 const Placement& /*placement*/) {
    return std::make_unique<KcpGoRecovery>(std::move(inner), shards);
  };
}

std::string kcp_go_calls(const kcp::Options& options, const KcpGoFec& fec, Role role) {
  const kcp::go::Shards shards = fec.value_or(kcp::go::Shards{0, 0});
  const std::string arguments = fmt::format("address, nil, {}, {}", shards.data, shards.parity);
  std::string calls = role == Role::client
                          ? "session, err := kcp.DialWithOptions(" + arguments + ")\n"
                          : "listener, err := kcp.ListenWithOptions(" + arguments +
                                ")\nsession, err := listener.AcceptKCP()\n";
  calls += fmt::format(
      "session.SetNoDelay({})\nsession.SetWindowSize({}, {})\nsession.SetMtu({})\n",
      fmt::join(options.nodelay, ", "), options.send_window, options.receive_window, options.mtu);
  if (options.stream) calls += "session.SetStreamMode(true)\n";
  if (!options.flush_on_send) calls += "session.SetWriteDelay(true)\n";
  if (options.flush_on_input) calls += "session.SetACKNoDelay(true)\n";
  return calls;
}

}  // namespace squall::sim
