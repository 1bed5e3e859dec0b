#include "squall/sim/engine/judge/ledger.hpp"

#include <gtest/gtest.h>

namespace squall::sim {
namespace {

using VerdictKind = Verdict::Kind;

struct Ledgers {
  explicit Ledgers(Promise loose = at_most_once, Promise critical = {})
      : ledger(99, {.by_reliability = {Promise(), loose, loose, critical}}) {}
  std::vector<Buffer> send(int count, std::uint32_t size,
                           Reliability reliability = Reliability::reliable) {
    std::vector<Buffer> messages;
    for (int i = 0; i < count; ++i) {
      const Entry entry{
          .created = now += 1ms, .size = size, .flow = static_cast<std::uint8_t>(reliability)};
      const Bytes bytes = ledger.compose(reliability, entry, scratch);
      messages.emplace_back(bytes.begin(), bytes.end());
      ledger.record(reliability, entry);
    }
    return messages;
  }
  VerdictKind deliver(Bytes bytes, Time sent = never) { return ledger.judge(bytes, sent).kind; }

  Ledger ledger;
  Time now{};
  Buffer scratch;
  std::vector<Entry> excused;
};

TEST(Ledger, UnreliableMessagesMayBeLostOrLateButNotRepeated) {
  Ledgers books;
  const auto sent = books.send(100, 20, Reliability::unreliable);
  for (std::size_t i = 99; i > 0; --i) EXPECT_EQ(books.deliver(sent[i]), VerdictKind::delivered);
  EXPECT_EQ(books.deliver(sent[50]), VerdictKind::duplicate);
  EXPECT_EQ(books.ledger.first_missing(), nullptr);
}

TEST(Ledger, EachClassIsHeldToItsOwnPromise) {
  for (const std::uint32_t size : {1U, 20U}) {
    Ledgers books(at_most_once, {.in_order = false});
    books.send(3, size, Reliability::unreliable);
    const auto reliable = books.send(2, size);
    const auto critical = books.send(2, size, Reliability::critical);
    EXPECT_EQ(books.deliver(critical[1]), VerdictKind::delivered);
    EXPECT_EQ(books.deliver(reliable[1]), VerdictKind::out_of_order);
    books.deliver(reliable[0]);
    ASSERT_NE(books.ledger.first_missing(), nullptr);
    EXPECT_EQ(books.ledger.first_missing(), books.ledger.missing_critical());
    books.deliver(critical[0]);
    EXPECT_EQ(books.ledger.first_missing(), nullptr);
  }
}

TEST(Ledger, DamageAllowedInOneClassIsNotAllowedInAnother) {
  Ledgers books({.arrives = false, .intact = false});
  const auto breaks = [&](Buffer message, std::size_t byte) {
    message.at(byte) ^= 1U;
    Bytes bytes = message;
    return books.ledger.judge(bytes, never).breaks_promise;
  };
  const auto reliable = books.send(1, 20);
  const auto unreliable = books.send(2, 20, Reliability::unreliable);
  EXPECT_FALSE(breaks(unreliable[0], 0)) << "its tag now names the reliable one";
  EXPECT_FALSE(breaks(unreliable[1], 9));
  EXPECT_TRUE(breaks(reliable[0], 9));
}

TEST(Ledger, NothingFromBeforeAResetMayArrive) {
  Ledgers books;
  const auto sent = books.send(2, 20);
  books.ledger.reset(books.excused);
  EXPECT_EQ(books.excused.size(), 2);
  EXPECT_EQ(books.deliver(sent[0]), VerdictKind::before_reset);
}

TEST(Ledger, AnExcusedMessageMayComeButNotAfterALaterOne) {
  Ledgers books;
  const auto old = books.send(2, 20);
  books.ledger.excuse(books.excused);
  EXPECT_EQ(books.deliver(old[0]), VerdictKind::delivered);
  EXPECT_EQ(books.deliver(books.send(1, 20)[0]), VerdictKind::delivered);
  EXPECT_EQ(books.deliver(old[1]), VerdictKind::out_of_order);
}

TEST(Ledger, OneByteMessagesThatLookAlikeRaiseNoFalseAlarm) {
  Ledgers books({.arrives = false});
  auto sent = books.send(200, 1);
  books.ledger.excuse(books.excused);
  for (const auto& more : {books.send(200, 1), books.send(300, 1, Reliability::unreliable)})
    sent.insert(sent.end(), more.begin(), more.end());
  // The datagram that releases them may be older than they are.
  for (const Buffer& message : sent)
    EXPECT_EQ(books.deliver(message, 500ms), VerdictKind::delivered);
  EXPECT_EQ(books.ledger.first_missing(), nullptr);
  EXPECT_EQ(books.deliver(sent[0]), VerdictKind::duplicate);
}

}  // namespace
}  // namespace squall::sim
