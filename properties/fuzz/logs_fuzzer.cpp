#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "squall/sim/fit/logs/read_log.hpp"

namespace {

/// Random bytes seldom spell a log, so many inputs pick lines from these instead.
constexpr auto log_lines = std::to_array<std::string_view>({
    "PING a (192.0.2.1) 56(84) bytes of data.\n",
    "64 bytes from a: icmp_seq={0} ttl=9 time={1} ms\n",
    "[17000{2:05}.5] 64 bytes from a: icmp_seq={0} ttl=9 time={1} ms\n",
    "2024-05-01 {1}:00:00 no answer yet for icmp_seq={0}\n",
    "ping: sendmsg: Network is unreachable\n",
    "{0} packets transmitted, {1} received, 0% packet loss, time {2}ms\n",
    "Pinging 192.0.2.1 with 32 bytes of data:\n",
    "{1}:00:00 PM - Reply from 192.0.2.1: bytes=32 time={0}ms TTL=9\n",
    "Request timed out.\n",
    "Packets: Sent = {0}, Received = {1}, Lost = 0\n",
    "[17000{2:05}.5] a : [{0}], 64 bytes, {1} ms\n",
    "a : {0} - {1}\n",
    "From 192.0.2.1: bytes=60 seq={1:04x} TTL=9 ID=1 time={0}ms\n",
    "Connecting to 192.0.2.1:80: from 192.0.2.9:1: {0}ms\n",
    "Ping Source Address Latency BufferSize Status\n{1} a b {0} 32 Success\n",
    "Host Information\n1,a,192.0.2.1\nSample Information\n",
    "{1}:00:00,{0}\n",
    "HOST: a Loss% Snt Last Avg Best Wrst\n",
    "1.|-- a {1}% {0} 1 {1} 0 {2}\n",
    "t_s,seq,rtt_ms\n",
    "{2},{0},{1}\n",
    "17000{2:05} {1}e{0}\n",
    R"({{"round_trips": [{{"seqno": 0, "lost": "true"}})",
    R"(,{{"timestamps": {{"client": {{"send": {{"wall": {2}}}}}}}, "delay": {{"rtt": {0}}}}})",
});

std::string log_picked_by(squall::Bytes picks) {
  std::string text;
  for (; picks.size() >= 5; picks = picks.subspan(5)) {
    const int number = static_cast<std::uint16_t>(static_cast<std::int8_t>(picks[1]) *
                                                  (picks[2] < 200 ? 1 : picks[2]));
    text += fmt::format(fmt::runtime(log_lines[picks[0] % log_lines.size()]), number, picks[3],
                        picks[4] * picks[4]);
  }
  return text;
}

bool is_sound(const std::vector<squall::sim::Probe>& run) {
  return !run.empty() && run[0].sent.count() == 0 && run.back().sent != squall::never &&
         std::ranges::is_sorted(run, {}, &squall::sim::Probe::sent) &&
         std::ranges::all_of(run, [](const auto& probe) { return probe.round_trip.count() >= 0; });
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string text = size > 0 && data[0] >= 0x80 && data[0] < 0xE0
                               ? log_picked_by({data + 1, size - 1})
                               : std::string(data, data + size);
  try {
    const squall::sim::ProbeLog log = squall::sim::read_log(text, {});
    if (log.runs.empty() != log.totals.has_value() || log.interval.count() <= 0 ||
        !std::ranges::all_of(log.runs, is_sound))
      throw std::logic_error("the log breaks its promises");
  } catch (const squall::sim::BadInput&) {
    return 0;
  }
  return 0;
}
