#include <fmt/format.h>

#include <algorithm>

#include "squall/core/exchange_test.hpp"
#include "squall/core/session/client.hpp"
#include "squall/core/session/service.hpp"
#include "squall/properties/check_test.hpp"
#include "squall/sim/experiments/batch/run.hpp"

namespace squall::properties {
namespace {

/// A sound frame from a conv that nobody knows, with a hello or with something else.
Buffer stranger(std::uint32_t conv) {
  const Buffer body = *some_bytes(20);
  Buffer frame(session::frame_header_size + kcp::header_size);
  kcp::Header{
      .conv = conv, .number = *between(0U, 3U), .length = static_cast<std::uint32_t>(body.size())}
      .write(&frame[session::frame_header_size]);
  append(frame, body);
  session::write_frame_header(frame, conv);
  return frame;
}

TEST(HostileInput, GarbageStrangersAndReplaysLeaveASessionAlone) {
  check_property(100, 100, [] {
    constexpr Route route{{1, 1}, {2, 2}};
    constexpr Route from_attacker{{6, 6}, {2, 2}};
    const session::Options options{.kcp = {.nodelay = {1, 10, 2, 1}}, .max_pending = 4};
    session::Client client(options, {Role::client, route, 5});
    session::Service service(options, {Role::server, route.reversed()},
                             [](Peer id) { return id == 5; });
    Time now{};
    Party player{client, now};
    Party game{service, now};
    std::vector<Party::Sent> seen;
    std::vector<std::string> said;
    std::uint64_t attacks = 0;
    for (int round = *between(1, 60); round > 0; --round, now += 10ms, ++attacks) {
      const auto sent = player.tick();
      game.take(sent);
      seen.insert(seen.end(), sent.begin(), sent.end());
      const int kind = *between(0, 2);
      Buffer hostile = seen.at(*between<std::size_t>(0, seen.size() - 1)).bytes;
      if (kind == 0) hostile = *some_bytes(60);
      if (kind == 1) hostile = stranger(100 + static_cast<std::uint32_t>(round));
      game.take({{from_attacker, hostile, Resend::no}});
      auto answers = game.tick();
      for (const Party::Sent& answer : answers) {
        const bool is_challenge = answer.bytes.size() == session::PathFrame().encode().size();
        RC_ASSERT(answer.route.to == (is_challenge ? from_attacker.from : route.from));
      }
      std::erase_if(answers, [&](const Party::Sent& each) { return each.route.to != route.from; });
      player.take(answers);
      RC_ASSERT(game.heard == said);
      RC_ASSERT(service.pending_count() <= options.max_pending);
      player.say(said.emplace_back(std::to_string(round)));
    }
    const session::Statistics& counted = service.statistics();
    RC_ASSERT(counted.bad_frames + counted.replayed_frames + counted.pending_dropped +
                  service.pending_count() ==
              attacks);
  });
}

/// Whatever damage does, the books balance, and each promise that breaks is blamed on it.
void assert_damage_is_accounted_for(const reports::Tally& tally, bool can_time_out) {
  const reports::Messages& messages = tally.all.messages;
  RC_ASSERT(std::ranges::all_of(tally.flows, &reports::Traffic::balances));
  RC_ASSERT(tally.violations.empty() || tally.counter("damage_unchecked") > 0U);
  for (const reports::Violation& violation : tally.violations)
    RC_ASSERT(violation.detail.find("a damaged datagram went unnoticed") != std::string::npos);

  // Not the other way round: what is delivered after the drain is judged, but not counted.
  RC_ASSERT(messages.corrupted == 0U || tally.failed_runs.contains("integrity"));
  RC_ASSERT(messages.duplicated == 0U || tally.failed_runs.contains("once"));
  RC_ASSERT(messages.out_of_order == 0U || tally.failed_runs.contains("order"));

  if (!tally.violations.empty()) return;

  // No promise broke, so every message arrived, unless the damage made a connection time out.
  const std::uint64_t late = tally.all.remainder.late;
  const bool is_excused = can_time_out && tally.counter("damage_unchecked") > 0;
  RC_ASSERT(messages.delivered + late == messages.sent || is_excused);
}

TEST(HostileInput, WithoutAChecksumDamageIsReportedOrHarmlessAndEveryRunEnds) {
  for (const char* transport :
       {R"({"type": "kcp", "preset": "turbo"})", R"({"type": "kcp", "session": true})",
        R"({"type": "enet"})", R"({"type": "mercury", "checksum": "none"})",
        R"({"type": "mercury", "checksum": "none", "channels": 2})"}) {
    SCOPED_TRACE(transport);
    int with_damaged_messages = 0;
    int with_none = 0;
    // Heavy damage to large messages hits a payload. Light damage to small ones hits mostly
    // headers.
    for (const bool heavy : {true, false}) {
      check_property(heavy ? 8 : 40, 100, [&] {
        const int per_mille = heavy ? *between(200, 600) : *between(1, 10);
        const int size = heavy ? *between(300, 2000) : *between(5, 20);
        const sim::Study study = sim::read_study_text(fmt::format(
            R"({{"duration": "3s", "drain": "1s", "clients": 2, "link": {{"corrupt": {}e-3}}, "transports": [{}], "traffic": [{{"rate": 50, "size": {}}}]}})",
            per_mille, transport, size));
        const sim::Protocol& protocol = study.cells[0].protocol();
        const reports::Tally tally = run_once(study.first(), protocol, *between(0U, 1'000'000U));
        assert_damage_is_accounted_for(tally, protocol.promises()[0].timeout != never);
        if (tally.wire.corrupted > 0)
          ++(tally.all.messages.corrupted > 0 ? with_damaged_messages : with_none);
      });
    }
    EXPECT_GT(with_damaged_messages, 0);
    EXPECT_GT(with_none, 0);
  }
}

}  // namespace
}  // namespace squall::properties
