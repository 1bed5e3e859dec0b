#include <fmt/format.h>

#include "squall/core/exchange_test.hpp"
#include "squall/core/session/client.hpp"
#include "squall/core/session/service.hpp"
#include "squall/properties/check_test.hpp"
#include "squall/sim/batch/run.hpp"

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

TEST(HostileInput, WithoutAChecksumDamageIsReportedAndEveryRunEnds) {
  for (const char* transport :
       {R"({"type": "kcp", "preset": "turbo"})", R"({"type": "kcp", "session": true})",
        R"({"type": "enet"})", R"({"type": "mercury", "checksum": "none"})",
        R"({"type": "mercury", "checksum": "none", "channels": 2})"}) {
    check_property(8, 100, [&] {
      const sim::Study study = sim::read_study_text(fmt::format(
          R"({{"duration": "3s", "drain": "1s", "clients": 2, "link": {{"corrupt": "{}%"}}, "transports": [{}], "traffic": [{{"rate": 50, "size": {}}}]}})",
          *between(20, 60), transport, *between(300, 2000)));
      const reports::Tally tally =
          run_once(study.first(), study.cells[0].protocol(), *between(0U, 1'000'000U));
      RC_PRE(tally.all.messages.corrupted > 0U);
      RC_ASSERT(tally.failed_runs.contains("integrity"));
      RC_ASSERT(tally.violations.front().detail.find("checksum") != std::string::npos);
    });
  }
}

}  // namespace
}  // namespace squall::properties
