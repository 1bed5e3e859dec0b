#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "squall/properties/check_test.hpp"
#include "squall/sim/experiments/hunt/cases.hpp"

// Whole generated scenarios under the monitors. RapidCheck picks the cases, and a failure is shrunk
// as a hunt's is, into a scenario to save and run.
namespace squall::properties {
namespace {

sim::HuntTarget quarry_of(const char* transport, bool beyond_promises = false) {
  const sim::Study study = sim::read_study_text(
      fmt::format(R"({{"transports": [{}], "traffic": [{{"rate": 1, "size": 1}}]}})", transport));
  return {study, study.cells[0], beyond_promises};
}

sim::Json any_case(const sim::HuntTarget& target) {
  return target.generate(1, *rc::gen::noShrink(between<std::uint64_t>(0, INT64_MAX)).as("case"));
}

void check_keeps_promises(int cases, const char* transport, bool beyond_promises = false) {
  const sim::HuntTarget target = quarry_of(transport, beyond_promises);
  check_property(cases, 100, [&] {
    const sim::Json document = any_case(target);
    const reports::Tally tally = target.run(document);
    for (const reports::Violation& violation : tally.violations) {
      RC_FAIL(fmt::format("{}: {}\nSave this, and give it to squall run:\n{}", violation.property,
                          violation.detail, reports::pretty(shrink(target, document))));
    }
    RC_ASSERT(std::ranges::all_of(tally.flows, &reports::Traffic::balances));
  });
}

TEST(Scenarios, KcpTurbo) { check_keeps_promises(500, R"({"type": "kcp", "preset": "turbo"})"); }
TEST(Scenarios, KcpDefaultWithChecksum) {
  check_keeps_promises(300, R"({"type": "kcp", "version": "1.7", "checksum": "crc32c"})");
}
TEST(Scenarios, KcpGoWithFec) {
  check_keeps_promises(
      150,
      R"({"type": "kcp", "version": "kcp-go", "preset": "turbo", "fec": true, "checksum": "crc32c"})");
}
TEST(Scenarios, KcpSessions) {
  check_keeps_promises(
      500, R"({"type": "kcp", "preset": "turbo", "session": true, "checksum": "crc32c"})");
}
TEST(Scenarios, KcpSessionsThatCanOnlyResend) {
  check_keeps_promises(500, R"({"type": "kcp", "preset": "turbo-cc", "session": true})");
}
TEST(Scenarios, MercuryExternal) {
  check_keeps_promises(1500, R"({"type": "mercury", "preset": "external"})");
}
TEST(Scenarios, MercuryInternal) {
  check_keeps_promises(500, R"({"type": "mercury", "preset": "internal"})");
}
TEST(Scenarios, MercuryIndexed) {
  check_keeps_promises(1200, R"({"type": "mercury", "channels": 2})");
}
TEST(Scenarios, Enet) { check_keeps_promises(300, R"({"type": "enet"})"); }
TEST(Scenarios, EnetWithChecksum) {
  check_keeps_promises(300, R"({"type": "enet", "checksum": "crc32c"})");
}
// Announced moves can meet faults of ngtcp2's own, which its tests replay.
TEST(Scenarios, Quic) { check_keeps_promises(150, R"({"type": "quic"})"); }
TEST(Scenarios, Tcp) { check_keeps_promises(500, R"({"type": "tcp"})"); }

// TCP has a checksum and never gives up, so it leaves no violation to shrink.
TEST(Scenarios, TcpKeepsItsPromisesEvenThroughLongBlackouts) {
  check_keeps_promises(150, R"({"type": "tcp"})", true);
}

TEST(Scenarios, TheBooksBalanceAndShrinkingKeepsItsPropertyBeyondThePromises) {
  for (const char* transport :
       {R"({"type": "kcp", "session": {"timeout": "2s", "heartbeat": "500ms"}})",
        R"({"type": "enet"})", R"({"type": "mercury", "checksum": "none", "tail_probe": false})"}) {
    SCOPED_TRACE(transport);
    const sim::HuntTarget target = quarry_of(transport, true);
    int shrunk = 0;
    check_property(150, 100, [&] {
      const sim::Json document = any_case(target);
      const reports::Tally tally = target.run(document);
      RC_ASSERT(std::ranges::all_of(tally.flows, &reports::Traffic::balances));
      if (tally.violations.empty() || tally.all.messages.sent > 40 || ++shrunk > 4) return;
      RC_ASSERT(target.attempt(shrink(target, document)).value_or(reports::Violation()).property ==
                tally.violations[0].property);
    });
    EXPECT_GT(shrunk, 0);
  }
}

TEST(Scenarios, AConnectionOutlivesAShortOutage) {
  for (const char* transport : {R"({"type": "enet"})", R"({"type": "tcp"})"}) {
    SCOPED_TRACE(transport);
    check_property(50, 100, [&] {
      const int at = *between(1000, 4000);
      // ENet's back-off can stretch a longer one to its timeout of five seconds.
      const int length = *between(1, 2000);
      const sim::Study study = sim::read_study_text(fmt::format(
          R"({{"duration": "20s", "transports": [{}], "traffic": [{{"rate": 10, "size": 9, "reply": 9}}],
               "link": {{"timeline": [{{"at": "{}ms", "for": "{}ms", "loss": 1}}]}}}})",
          transport, at, length));
      const reports::Tally tally =
          run_once(study.first(), study.cells[0].protocol(), *between(0U, 1'000'000U));
      RC_ASSERT(tally.violations.empty());
      RC_ASSERT(tally.all.round_trip.total == 200U);
    });
  }
}

TEST(Scenarios, ASessionOutlivesAShortOutageAndANewAddress) {
  check_property(50, 100, [] {
    const int at = *between(1000, 4000);
    const sim::Study study = sim::read_study_text(fmt::format(
        R"({{"duration": "20s", "transports": [{{"type": "kcp", "preset": "turbo", "session": true}}], "traffic": [{{"rate": 10, "size": 9, "reply": 9}}],
             "link": {{"timeline": [{{"at": "{0}ms", "for": "{1}ms", "loss": 1}}]}}, "events": [{{"at": "{0}ms", "do": "switch_address"}}]}})",
        at, *between(1, 5000)));
    const reports::Tally tally =
        run_once(study.first(), study.cells[0].protocol(), *between(0U, 1'000'000U));
    RC_ASSERT(tally.sessions().survived == 1U && tally.all.round_trip.total == 200U);
  });
}

constexpr std::array every_kind{R"({"type": "kcp", "nodelay": [0, 35, 2, 0]})",
                                R"({"type": "kcp", "preset": "turbo", "session": true})",
                                R"({"type": "mercury", "send_interval": "25ms"})",
                                R"({"type": "mercury", "channels": 2})",
                                R"({"type": "enet"})",
                                R"({"type": "quic"})",
                                R"({"type": "tcp"})"};

TEST(Scenarios, SkippingIdleTicksAndWatchingChangeNothing) {
  for (const char* transport : every_kind) {
    SCOPED_TRACE(transport);
    const sim::HuntTarget target = quarry_of(transport);
    check_property(100, 100, [&] {
      const sim::Scenario scenario = target.read(any_case(target));
      // A timer that was never set cannot be late, so there an idle tick does show.
      RC_PRE(scenario.server.computer.is_punctual() && scenario.groups[0].computer.is_punctual());
      const auto digest = [&](const sim::Hooks& hooks) {
        return run_once(scenario, scenario.protocols[0], scenario.seed, hooks).digest;
      };
      RC_ASSERT(digest({}) ==
                digest({.observer = [](const sim::Happening&) {}, .every_tick = true}));
    });
  }
}

TEST(Scenarios, AnExplicitCaseIsTheSameRunUnderAnySeed) {
  for (const char* transport : every_kind) {
    SCOPED_TRACE(transport);
    const sim::HuntTarget target = quarry_of(transport);
    check_property(30, 100, [&] {
      const sim::Json document = any_case(target);
      const sim::Json exact = make_explicit(target, document);
      // A flow with no message is left out, which renumbers the others.
      RC_PRE(exact["traffic"].size() == document["traffic"].size());
      const sim::Scenario random = target.read(document);
      const sim::Scenario listed = target.read(exact);
      RC_ASSERT(run_once(random, random.protocols[0], random.seed).digest ==
                run_once(listed, listed.protocols[0], 12345).digest);
    });
  }
}

}  // namespace
}  // namespace squall::properties
