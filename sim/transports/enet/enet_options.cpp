#include "squall/sim/transports/enet/enet_options.hpp"

#include <fmt/format.h>

#include "squall/core/filter.hpp"
#include "squall/sim/base/units.hpp"
#include "squall/sim/transports/ends.hpp"

namespace squall::sim {
namespace {

void read_enet_time(const Value& value, Duration& out) {
  value.duration(out, 1ms, longest_enet_timeout);
  value.require(out % 1ms == 0ns, "ENet counts in whole milliseconds");
}

void declare_enet_throttle(const Value& value, EnetThrottle& throttle) {
  if (!value.is_object() || value.describing()) {
    bool is_on = true;
    value.flag(is_on);
    if (!is_on) throttle.deceleration = 0;
  }
  if (!value.is_object()) return;
  value.object(
      [&](Keys& keys) {
        read_enet_time(
            keys.usual("interval",
                       "Round trips are compared with the least of the last such period."),
            throttle.interval);
        keys.usual("acceleration", "The 32nds of messages that each quick ACK lets through again.")
            .integer(throttle.acceleration, 0, enet_limits.throttle_scale);
        keys.usual("deceleration", "The 32nds that each slow ACK adds to those discarded.")
            .integer(throttle.deceleration, 0, enet_limits.throttle_scale);
      },
      "enet_throttle");
}

void declare_enet_timeout(Keys& keys, EnetTimeout& timeout) {
  keys.usual("limit", "`minimum` counts once a packet's timeout has grown by this factor.")
      .integer(timeout.limit, 1, 4096);
  read_enet_time(keys.usual("minimum", "The shortest wait for an ACK that ends a session."),
                 timeout.minimum);
  read_enet_time(keys.usual("maximum", "The wait that ends it whatever `limit` is."),
                 timeout.maximum);
  keys.finish();
  if (timeout.minimum > timeout.maximum) {
    keys.whole().fail(fmt::format(R"("minimum" is {}, so raise "maximum" from {} to that or more)",
                                  spell(timeout.minimum), spell(timeout.maximum)));
  }
}

void declare_enet_end(Keys& keys, EnetOptions& options) {
  keys.usual("mtu",
             "The largest datagram, with any checksum. Both ends use the client's. ENet's default "
             "is 1400 in 1.3.17, and 1392 in 1.3.18.")
      .edges({580, 1000})
      .remedy("keeping packets to {} bytes")
      .worth_trying({1200, 580})
      .integer(options.mtu, enet_limits.least_mtu + Crc32cFilter::size, enet_limits.most_mtu);
  keys.usual("unsequenced",
             "Unreliable messages that fit in a datagram are handed up as they come, in any order.")
      .edges({true})
      .remedy(
          "true=keeping messages that arrive out of order|dropping messages that arrive out of "
          "order")
      .worth_combining({false, true})
      .flag(options.unsequenced);
  keys.usual("flush_on_send", "Calls enet_host_flush after each enet_peer_send.")
      .edges({true})
      .remedy("true=sending at once|sending once a frame")
      .worth_combining({false, true})
      .flag(options.flush_on_send);
  keys.optional("timeout", "When it gives the other end up, as in enet_peer_timeout.")
      .edges(
          {R"({"minimum":"20s","maximum":"60s"})", R"({"limit":4,"minimum":"2s","maximum":"4s"})"})
      .object([&](Keys& own) { declare_enet_timeout(own, options.timeout); }, "enet_timeout");
  keys.whole()
      .member("timeout")
      .member("minimum")
      .remedy("waiting {} before giving up on a player")
      .worth_trying({"30s"}, {{"timeout.maximum", "60s"}});
  read_enet_time(
      keys.usual("ping_interval", "It pings so long after the last ACK, if it awaits none.")
          .edges({"20ms", "3s"})
          .remedy("pinging every {}")
          .worth_trying({"100ms"}),
      options.ping_interval);
  keys.usual("incoming_bandwidth",
             "The bytes a second that it tells the other end it takes; 0 for no limit.")
      .integer(options.incoming_bandwidth, 0, UINT32_MAX);
  keys.usual("outgoing_bandwidth",
             "The bytes a second that it may send to one peer; 0 for no limit.")
      .integer(options.outgoing_bandwidth, 0, UINT32_MAX);
  keys.usual("clock_start", "Added to the millisecond clock, to reach its wrap.")
      .edges({4294966000, 4294960000, 64000})
      .integer(options.clock_start, 0, UINT32_MAX);
}

std::string calls_of_enet_end(const EnetOptions& end) {
  const EnetOptions usual;
  const auto& [interval, acceleration, deceleration] = end.throttle;
  const auto& [limit, minimum, maximum] = end.timeout;
  std::string calls = fmt::format(
      "size_t channels = {};  /* for enet_host_create and enet_host_connect */\n"
      "enet_uint32 unreliable = {}ENET_PACKET_FLAG_UNRELIABLE_FRAGMENT;  /* for enet_packet_create "
      "*/\n",
      std::max(end.channels, 1U), end.unsequenced ? "ENET_PACKET_FLAG_UNSEQUENCED | " : "");
  // Always given, as the default differs between versions.
  calls += fmt::format("host->mtu = host->peers[i].mtu = {};  /* before connecting */\n", end.mtu);
  if (end.incoming_bandwidth > 0 || end.outgoing_bandwidth > 0) {
    calls += fmt::format("enet_uint32 incoming = {}, outgoing = {};  /* for enet_host_create */\n",
                         end.incoming_bandwidth, end.outgoing_bandwidth);
  }
  if (end.throttle != usual.throttle) {
    calls += fmt::format("enet_peer_throttle_configure(peer, {}, {}, {});  /* once connected */\n",
                         interval / 1ms, acceleration, deceleration);
  }
  if (end.timeout != usual.timeout) {
    calls +=
        fmt::format("enet_peer_timeout(peer, {}, {}, {});\n", limit, minimum / 1ms, maximum / 1ms);
  }
  if (end.ping_interval != usual.ping_interval)
    calls += fmt::format("enet_peer_ping_interval(peer, {});\n", end.ping_interval / 1ms);
  if (end.flush_on_send) calls += "enet_host_flush(host);  /* after each enet_peer_send */\n";
  return calls;
}

}  // namespace

std::size_t EnetOptions::largest_unfragmented() const { return mtu - enet_limits.fragment_headers; }

BothWays<EnetOptions> declare_enet_options(Keys& keys) {
  EnetOptions shared;
  keys.optional("channels", "So many, numbered from 1. By default all flows share one.")
      .edges({1, 2, 4, 255})
      .integer(shared.channels, 1, enet_limits.most_channels);
  declare_enet_throttle(
      keys.usual("throttle", "Discards unreliable messages unsent while the round trip is up.")
          .edges({false, R"({"interval":"200ms","acceleration":32,"deceleration":8})"})
          .remedy("false=turning off ENet's throttle|turning on ENet's throttle")
          .worth_combining({true, false}),
      shared.throttle);
  return declare_ends(keys, shared, declare_enet_end, "enet_end");
}

std::string enet_calls(const BothWays<EnetOptions>& ends) {
  const std::string client = calls_of_enet_end(ends[0]);
  const std::string server = calls_of_enet_end(ends[1]);
  return client == server ? client : "/* client */\n" + client + "/* server */\n" + server;
}

}  // namespace squall::sim
