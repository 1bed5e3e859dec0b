#include "squall/sim/transports/kcp/kcp_options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>

namespace squall::sim {
namespace {

struct KcpPreset {
  const char* name;
  std::array<int, 4> nodelay;
  const char* origin;
};

constexpr std::array<KcpPreset, 8> kcp_presets{
    {{"default", {0, 100, 0, 0}, "an untouched ikcp_create"},
     {"normal", {0, 40, 0, 0}, "KCP's README"},
     {"turbo", {1, 10, 2, 1}, "KCP's README; also the numbers of kcptun's fast3"},
     {"turbo-cc", {1, 10, 2, 0}, "turbo with congestion control left on"},
     {"kcptun-normal",
      {0, 40, 2, 1},
      "only the numbers of kcptun's normal; the rest is version kcp-go, stream and fec"},
     {"kcptun-fast", {0, 30, 2, 1}, "only the numbers of kcptun's fast, likewise"},
     {"kcptun-fast2", {1, 20, 2, 1}, "only the numbers of kcptun's fast2, likewise"},
     {"kcp2k",
      {1, 10, 0, 1},
      "all of kcp2k's defaults: also its mtu, send window, bare datagrams, pings and "
      "disconnects"}}};

void suggest_nodelay(const Value& nodelay) {
  nodelay.remedy("setting KCP's resend timers (ikcp_nodelay) to {}")
      .worth_combining({"[0,40,2,1]", "[0,20,2,1]", "[0,10,2,1]", "[1,40,2,1]", "[1,20,2,1]",
                        "[1,10,2,1]", "[1,20,1,1]", "[1,10,1,1]", "[1,10,0,1]", "[2,10,1,1]",
                        "[1,10,2,0]", "[0,40,0,0]"})
      .worth_trying({"[1,10,2,1]"});
  nodelay.member("0").remedy("0=backing off after a loss|resending sooner").worth_trying({1, 2});
  nodelay.member("1").remedy("servicing KCP every {} ms").worth_trying({10, 40});
  nodelay.member("2")
      .remedy("0=resending only on a timeout|resending as soon as a gap shows")
      .worth_trying({1, 2, 0});
  nodelay.member("3")
      .remedy("1=turning off congestion control|turning on congestion control")
      .worth_trying({1, 0});
}

}  // namespace

std::vector<std::pair<std::string, std::string>> describe_kcp_presets() {
  std::vector<std::pair<std::string, std::string>> presets;
  presets.reserve(kcp_presets.size());
  for (const KcpPreset& preset : kcp_presets)
    presets.emplace_back(preset.name, fmt::format("nodelay [{}]: {}",
                                                  fmt::join(preset.nodelay, ", "), preset.origin));
  return presets;
}

void declare_kcp_end(Keys& keys, kcp::Options& options) {
  std::vector<std::string> names(kcp_presets.size());
  std::ranges::transform(kcp_presets, names.begin(), &KcpPreset::name);
  std::size_t chosen = 0;
  const Value preset = keys.usual(
      "preset",
      "Sets `nodelay`; `squall list` shows the numbers. Only `kcp2k` sets more. The real kcptun is "
      "also "
      "`version` `kcp-go`, which flushes on write and resends early, with `stream` and `fec`.");
  preset.choice(chosen, names);
  if (preset) options.nodelay = kcp_presets.at(chosen).nodelay;
  if (preset && names[chosen] == "kcp2k" && !is_kcp2k(options)) {
    options.send_window = 32;
    options.mtu = 1200;
    options.timeout = 10s;
  }
  declare_nodelay(keys, options.nodelay);
  suggest_nodelay(keys.whole().member("nodelay"));
  keys.usual("version", "Which upstream release to behave as, or kcp-go 5.6.1.")
      .choice(options.version, {"1.7", "1.7.1", "2.1.1", "kcp-go"});
  keys.usual("send_window", "In segments. The default of kcp-go and kcp2k is 32.")
      .edges({1, 2, 3, 8, 512})
      .remedy("sending up to {} packets ahead")
      .worth_trying({32, 128})
      .worth_trying({512}, {{"receive_window", 512}})
      .worth_trying({4096}, {{"receive_window", 4096}})
      .integer(options.send_window, 1, max_kcp_window);
  keys.usual("receive_window",
             "In segments. Upstream raises it to at least 128. kcp-go does not, and its default is "
             "32.")
      .edges({129, 512})
      .integer(options.receive_window, 1, max_kcp_window);
  keys.usual("mtu",
             "The largest datagram, with any session frame and checksum. kcp2k's default is 1200.")
      .edges({64, 100, 576})
      .remedy("keeping packets to {} bytes")
      .worth_trying({1200, 512})
      .integer(options.mtu, kcp::min_mtu, 65507);
  keys.optional("min_rto", "The least resend timeout. By default 100ms, or 30ms with nodelay.")
      .remedy("waiting at least {} before a resend")
      .worth_combining({"30ms", "60ms", "100ms", "200ms"})
      .worth_trying({"10ms"})
      .into(options.min_rto, [](const Value& value, Duration& rto) {
        value.duration(rto, 0ms, 60s);
        value.require(rto % 1ms == 0ns, "must be whole milliseconds, as KCP's clock is");
      });
  keys.usual("fast_limit",
             "A segment sent more often than this gets no fast resend; 0 for no limit.")
      .integer(options.fast_limit, 0, 1'000'000);
  keys.usual("dead_link",
             "Transmissions of one segment that mark the link dead. As upstream, KCP carries on; "
             "the preset `kcp2k` disconnects.")
      .integer(options.dead_link, 1, 1'000'000);
  const Value timeout = keys.optional(
      "timeout",
      "With the preset `kcp2k`: it disconnects after so long with no message. By default 10s.");
  timeout.require(
      is_kcp2k(options),
      R"(needs "preset": "kcp2k", as bare KCP never gives up; a "session" has a timeout of its own)");
  timeout.duration(options.timeout, 2s, 1h);
  keys.usual("stream", "Joins messages into a byte stream.").edges({true}).flag(options.stream);
  keys.usual("flush_on_send",
             "Calls ikcp_flush after each ikcp_send. kcp-go does so by default, and `false` is its "
             "SetWriteDelay.")
      .edges({true})
      .remedy("true=sending at once|sending once a frame")
      .worth_combining({false, true})
      .flag(options.flush_on_send);
  keys.usual("flush_on_input",
             "Calls ikcp_flush after each ikcp_input. For kcp-go it is SetACKNoDelay, which sends "
             "only the ACKs.")
      .edges({true})
      .remedy("true=acknowledging at once|acknowledging once a frame")
      .worth_combining({false, true})
      .flag(options.flush_on_input);
  keys.usual("clock_start", "Added to the millisecond clock, to reach its wrap.")
      .edges({4294966000, 4294960000, 2147482000})
      .integer(options.clock_start, 0, UINT32_MAX);
}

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

}  // namespace squall::sim
