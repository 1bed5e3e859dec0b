#include <benchmark/benchmark.h>

#include "squall/core/kcp/kcp.hpp"
#include "squall/core/mercury/packet.hpp"
#include "squall/core/session/frame.hpp"
#include "squall/core/tcp/segment.hpp"
#include "squall/sim/base/scheduler/event_queue.hpp"
#include "squall/sim/engine/judge/ledger.hpp"
#include "squall/sim/network/network.hpp"

namespace squall::sim {
namespace {

void event_queue(benchmark::State& state) {
  EventQueue queue;
  Random random(1);
  for (std::int64_t i = 0; i < state.range(); ++i)
    queue.push(Time(random.between(0, 50'000'000)), 0);
  while (state.KeepRunning()) {
    const Time now = queue.earliest();
    queue.push(now + Time(random.between(0, 50'000'000)), queue.pop());
  }
}
BENCHMARK(event_queue)->Arg(4)->Arg(40'000);

void lossy_link(benchmark::State& state) {
  const Path path{.usual = {.loss = {.when_good = 0.05}, .delay = {15ms, 25ms}}};
  const BothWays<Path> paths{path, path};
  Scheduler scheduler(0ns);
  Network network({scheduler, 0}, {scheduler, 1}, {});
  const auto line = network.connect(paths, 0);
  const Buffer bytes(124);
  while (state.KeepRunning()) {
    scheduler.advance(scheduler.now() + 20ms);
    network.send(*line, {}, bytes);
    network.take_settled([](const Datagram& /*datagram*/) {});
    if (scheduler.next_time() != never)
      benchmark::DoNotOptimize(network.land(scheduler.take_event().number));
  }
}
BENCHMARK(lossy_link);

void kcp_send_and_acknowledge(benchmark::State& state) {
  std::array ends{kcp::Kcp(1), kcp::Kcp(1)};
  const Buffer message(100);
  Outbox out;
  for (std::uint32_t now = 0; state.KeepRunning(); now += 100) {
    ends[0].send(message);
    for (std::size_t from = 0; from < 2; ++from) {
      ends.at(from).update(now, {out});
      for (const auto& datagram : out.datagrams()) ends.at(1 - from).input(out.bytes(datagram));
      out.clear();
    }
    benchmark::DoNotOptimize(ends[1].receive());
  }
}
BENCHMARK(kcp_send_and_acknowledge);

void session_frame_codec(benchmark::State& state) {
  Buffer frame(131);
  while (state.KeepRunning()) {
    session::write_frame_header(frame, 0);
    session::for_each_frame(frame,
                            [](std::uint32_t, Bytes inner) { benchmark::DoNotOptimize(inner); });
  }
}
BENCHMARK(session_frame_codec);

void mercury_codec(benchmark::State& state) {
  namespace flag = mercury::flag;
  const Buffer body(102);
  for (Outbox out; state.KeepRunning(); out.clear()) {
    mercury::encode({.flags = flag::reliable | flag::number | flag::cumulative_ack | flag::checksum,
                     .body = body},
                    out);
    benchmark::DoNotOptimize(mercury::decode(out.unposted(), mercury::Checksum::required));
  }
}
BENCHMARK(mercury_codec);

void tcp_codec(benchmark::State& state) {
  const Buffer data(100);
  for (Outbox out; state.KeepRunning(); out.clear()) {
    tcp::encode({.data = data}, {}, out);
    benchmark::DoNotOptimize(tcp::has_valid_checksum(out.unposted(), {}) &&
                             tcp::decode(out.unposted()));
  }
}
BENCHMARK(tcp_codec);

void ledger(benchmark::State& state) {
  Ledger books(1, {});
  Buffer sent;
  while (state.KeepRunning()) {
    Bytes bytes = books.compose(Reliability::reliable, {.size = 100}, sent);
    books.record(Reliability::reliable, {.size = 100});
    benchmark::DoNotOptimize(books.judge(bytes, never));
  }
}
BENCHMARK(ledger);

}  // namespace
}  // namespace squall::sim
