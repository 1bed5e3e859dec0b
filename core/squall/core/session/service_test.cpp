#include "squall/core/session/service.hpp"

#include <gmock/gmock.h>

#include "squall/core/exchange_test.hpp"
#include "squall/core/session/client.hpp"

namespace squall::session {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using Kind = Notice::Kind;

constexpr Peer player_id = 42;
constexpr Route to_service{{1, 1}, {2, 2}};

struct Lobby {
  explicit Lobby(const std::function<void(Options&)>& change = [](Options&) {})
      : options([&] {
          Options made{.kcp = {.nodelay = {1, 10, 2, 1}, .conv = 0x01020304}};
          change(made);
          return made;
        }()) {}

  void pass(Duration length, bool connected = true) {
    for (const Time end = now + length; now < end; now += 10ms) {
      const auto up = player.tick();
      const auto down = game.tick();
      if (!connected) continue;
      game.take(up);
      player.take(down);
    }
  }

  Options options;
  bool admits = true;
  Time now{};
  Client client{options, {Role::client, to_service, player_id}};
  Service service{options, {Role::server, to_service.reversed()}, [this](Peer) { return admits; }};
  Party player{client, now};
  Party game{service, now};
};

struct Sessions : testing::Test, Lobby {};

TEST_F(Sessions, AFrameHasVersionConvAndLength) {
  const Buffer hello = player.tick().at(0).bytes;
  EXPECT_THAT(Bytes(hello).first(7), ElementsAre(1, 1, 2, 3, 4, 0, 24 + 2 + 8));
}

TEST_F(Sessions, BadFramesAreDroppedAndCounted) {
  const auto hello = player.tick().at(0);
  for (const std::size_t byte : {0U, 5U, 7U}) {
    auto damaged = hello;
    damaged.bytes[byte] ^= 2U;
    game.take({damaged});
  }
  EXPECT_EQ(service.statistics().bad_frames, 3);
  EXPECT_EQ(service.pending_count(), 0);
}

TEST_F(Sessions, NothingReachesTheGameBeforeTheHello) {
  player.tick();
  player.say("early");
  now += 10ms;
  game.take(player.tick());
  EXPECT_THAT(game.tick(), IsEmpty());
  EXPECT_EQ(service.pending_count(), 1);
  EXPECT_THAT(game.heard, IsEmpty());
  pass(1s);
  EXPECT_THAT(game.heard, ElementsAre("early"));
}

TEST_F(Sessions, ARejectedClientIsToldSo) {
  admits = false;
  pass(100ms);
  EXPECT_THAT(player.notices, ElementsAre(Kind::opened, Kind::rejected));
  EXPECT_EQ(game.say("x", player_id), SendResult::not_ready);
}

TEST_F(Sessions, HeartbeatsKeepAnIdleSessionAndSilenceEndsIt) {
  pass(60100ms);
  pass(9500ms, false);
  EXPECT_THAT(game.notices, ElementsAre(Kind::opened));
  pass(600ms, false);
  EXPECT_THAT(game.notices, ElementsAre(Kind::opened, Kind::timed_out));
  EXPECT_THAT(player.notices, ElementsAre(Kind::opened, Kind::timed_out));
}

TEST_F(Sessions, UnackedLivenessKicksAfterThreeSeconds) {
  Lobby strict([](Options& chosen) { chosen.liveness = Liveness::unacked; });
  strict.pass(100ms);
  strict.game.say("state", player_id);
  strict.pass(3100ms, false);
  EXPECT_EQ(strict.service.statistics().unacked_kicks, 1);
}

TEST_F(Sessions, NewDataMovesASessionToANewAddressAndAReplayDoesNot) {
  pass(100ms);
  player.say("a");
  auto sent = player.tick();
  sent.at(0).route.from = {7, 7};
  game.take(sent);
  sent[0].route.from = {6, 6};
  game.take(sent);
  EXPECT_EQ(service.find(player_id)->peer_address(), (Address{7, 7}));
  EXPECT_EQ(service.statistics().replayed_frames, 1);
}

/// A player whose message has arrived, and whose address changed before the ACK came.
struct Moved : Sessions {
  static constexpr Address new_address{7, 7};

  Moved() {
    pass(100ms);
    player.say("a");
    resend = player.tick();
    game.take(resend);
    game.tick();
  }
  /// What the game sends for datagrams from that address.
  std::vector<Party::Sent> from(Address address, std::vector<Party::Sent> datagrams) {
    for (Party::Sent& each : datagrams) each.route.from = address;
    game.take(datagrams);
    return game.output();
  }
  std::vector<Party::Sent> answer(const std::vector<Party::Sent>& challenge) {
    player.take(challenge);
    return player.output();
  }
  [[nodiscard]] Address followed() const { return service.find(player_id)->peer_address(); }

  std::vector<Party::Sent> resend;
};

TEST_F(Moved, AResendEarnsAChallengeWhoseAnswerMovesTheSession) {
  const auto challenge = from(new_address, resend);
  ASSERT_EQ(challenge.size(), 1);
  EXPECT_EQ(challenge[0].route.to, new_address);
  EXPECT_LT(challenge[0].bytes.size(), frame_header_size + kcp::header_size);
  EXPECT_EQ(followed(), to_service.from);
  from(new_address, answer(challenge));
  EXPECT_EQ(followed(), new_address);
  now += 10ms;
  EXPECT_EQ(game.tick().at(0).route.to, new_address) << "the resend is acknowledged";
  EXPECT_THAT(game.heard, ElementsAre("a"));
}

TEST_F(Moved, OnlyTheRightAnswerFromTheRightAddressCountsAndOnlyOnce) {
  const auto right = answer(from(new_address, resend));
  auto wrong = right;
  wrong.at(0).bytes.back() ^= 1U;
  from(new_address, wrong);
  from({6, 6}, resend);
  from({6, 6}, right);
  EXPECT_EQ(followed(), to_service.from);

  from(new_address, right);
  from({8, 8}, answer(from({8, 8}, resend)));
  now += 1ms;
  from(new_address, resend);
  from(new_address, right);
  EXPECT_EQ(followed(), (Address{8, 8}));
}

TEST_F(Moved, ChallengesAreLimitedAndASlowAnswerStillCounts) {
  const auto slow = answer(from(new_address, resend));
  EXPECT_THAT(from(new_address, resend), IsEmpty());
  for (std::uint16_t port = 0; port < 100; ++port) from({6, port}, resend);
  EXPECT_EQ(service.statistics().path_challenges, PathChallenges::max_addresses);
  now += PathChallenges::spacing;
  EXPECT_EQ(from(new_address, resend).size(), 1);
  from(new_address, slow);
  EXPECT_EQ(followed(), new_address);
}

TEST_F(Sessions, APathFrameOpensNoSession) {
  const auto frame = PathFrame{5, PathFrame::Kind::challenge, 1}.encode();
  game.take({{to_service, {frame.begin(), frame.end()}, Resend::no}});
  EXPECT_THAT(game.output(), IsEmpty());
  EXPECT_EQ(service.pending_count(), 0);
}

TEST_F(Sessions, ALateDatagramDoesNotReviveAClosedSession) {
  const auto hello = player.tick();
  game.take(hello);
  service.close(now, player_id, game.out);
  pass(500ms);
  game.take(hello);
  EXPECT_EQ(service.find(player_id), nullptr);
  EXPECT_EQ(service.statistics().late_frames, 1);
  EXPECT_THAT(player.notices, ElementsAre(Kind::opened, Kind::closed));
}

TEST_F(Sessions, ALateDatagramDoesNotEnterTheNextSession) {
  pass(100ms);
  player.say("old");
  const auto late = player.tick();
  client.command(now, {.kind = Command::Kind::reconnect}, player.out);
  player.say("new");
  pass(100ms);
  game.take(late);
  pass(100ms);
  EXPECT_THAT(game.heard, ElementsAre("new"));
}

TEST_F(Sessions, AnOvertakenHelloOpensNothingEvenAfterTheNewerSessionClosed) {
  const auto overtaken = player.tick();
  client.command(now, {.kind = Command::Kind::reconnect}, player.out);
  player.output();
  pass(100ms);
  client.command(now, {.kind = Command::Kind::disconnect}, player.out);
  pass(100ms);
  game.take(overtaken);
  game.output();
  EXPECT_THAT(game.notices, ElementsAre(Kind::opened, Kind::closed));
}

TEST_F(Sessions, BroadcastAndRetuneReachLiveSessions) {
  pass(100ms);
  service.retune(now, player_id, {.nodelay = {-1, 500, -1, -1}});
  pass(100ms);
  EXPECT_EQ(service.broadcast(now, Buffer{'x'}, game.out), 1);
  pass(300ms);
  EXPECT_THAT(player.heard, IsEmpty());
  pass(300ms);
  EXPECT_THAT(player.heard, ElementsAre("x"));
}

TEST_F(Sessions, AServiceCanOpenASessionToAnother) {
  Service other(options, {Role::server, to_service}, [](Peer) { return false; });
  Party caller{other, now};
  ASSERT_TRUE(other.open(now, 9, 77, to_service.to, caller.out));
  EXPECT_FALSE(other.open(now, 10, 77, to_service.to, caller.out));
  caller.say("hi", 9);
  game.take(caller.tick());
  game.output();
  EXPECT_THAT(game.heard, ElementsAre("hi"));
}

TEST_F(Sessions, CheckWakesFarLessThanPoll) {
  Lobby polling([](Options& chosen) { chosen.scheduler = Scheduler::poll; });
  polling.pass(10s);
  pass(10s);
  EXPECT_EQ(polling.service.statistics().wakeups, 999);
  EXPECT_LT(service.statistics().wakeups, 30);
}

}  // namespace
}  // namespace squall::session
