#include "squall/core/filter_layer.hpp"

#include <gmock/gmock.h>

#include <deque>

#include "squall/core/exchange_test.hpp"
#include "squall/core/filter.hpp"

namespace squall {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

/// One datagram for each message, and a notice for each command.
class BareDatagrams final : public Transport {
 public:
  explicit BareDatagrams(Time wake = never) : wake_(wake) {}

  SendResult send(Time /*now*/, const Message& message, Outbox& out) override {
    if (message.bytes.empty()) return SendResult::refused;
    out.write(message.bytes);
    out.post({{1, 10}, {2, 20}}, Resend::probe);
    return SendResult::accepted;
  }
  void receive(Time /*now*/, const Route& /*route*/, Bytes datagram, Outbox& out) override {
    out.deliver(datagram);
  }
  void tick(Time /*now*/, Outbox& /*out*/) override {}
  void command(Time /*now*/, const Command& /*command*/, Outbox& out) override {
    out.notify({Notice::Kind::closed});
  }
  [[nodiscard]] Time next_wake() const override { return wake_; }
  [[nodiscard]] Promises promises() const override { return {.mtu = 100}; }
  [[nodiscard]] Counters counters() const override { return {{"bare", 1}}; }

 private:
  Time wake_;
};

/// Passes each datagram on at once, and twice more 5 ms later, both ways.
class Stutter final : public FilterLayer {
 public:
  explicit Stutter(std::unique_ptr<Transport> inner = std::make_unique<BareDatagrams>())
      : FilterLayer(std::move(inner)) {}

 private:
  struct Held {
    Time due;
    bool is_outgoing;
    Party::Sent datagram;
  };

  void on_outgoing(Time now, const Route& route, Bytes datagram, Resend resend,
                   Outbox& out) override {
    stutter(now, true, {route, {datagram.begin(), datagram.end()}, resend}, out);
  }
  void on_incoming(Time now, const Route& route, Bytes datagram, Outbox& out) override {
    stutter(now, false, {route, {datagram.begin(), datagram.end()}, Resend::no}, out);
  }
  void on_timer(Time now, Outbox& out) override {
    for (; next_timer() <= now; held_.pop_front()) release(now, held_.front(), out);
  }
  [[nodiscard]] Time next_timer() const override {
    return held_.empty() ? never : held_.front().due;
  }

  void stutter(Time now, bool is_outgoing, const Party::Sent& datagram, Outbox& out) {
    held_.insert(held_.end(), 2, {now + 5ms, is_outgoing, datagram});
    release(now, held_.back(), out);
  }
  void release(Time now, const Held& held, Outbox& out) {
    if (held.is_outgoing) {
      out.write(held.datagram.bytes);
      out.post(held.datagram.route, held.datagram.resend);
    } else {
      pass_in(now, held.datagram.route, held.datagram.bytes);
    }
  }

  std::deque<Held> held_;
};

TEST(FilterLayer, SendsWhatItHeldWhenItsTimerIsDue) {
  Time now = 1ms;
  Stutter filter;
  Party sender{filter, now};
  EXPECT_EQ(sender.say("hi"), SendResult::accepted);
  EXPECT_THAT(sender.output(), SizeIs(1));
  EXPECT_EQ(filter.next_wake(), 6ms);
  now = 5ms;
  EXPECT_THAT(sender.tick(), IsEmpty());
  now = 6ms;
  const auto copies = sender.tick();
  ASSERT_THAT(copies, SizeIs(2));
  EXPECT_THAT(copies[1].bytes, ElementsAre('h', 'i'));
  EXPECT_EQ(copies[1].route.to.port, 20);
  EXPECT_EQ(copies[1].resend, Resend::probe);
  EXPECT_EQ(filter.next_wake(), never);
}

TEST(FilterLayer, HandsInAnyNumberOfDatagramsForOneThatArrives) {
  Time now = 0ms;
  Stutter filter;
  Party receiver{filter, now};
  receiver.take({{{}, {'a'}, Resend::no}});
  receiver.output();
  EXPECT_THAT(receiver.heard, ElementsAre("a"));
  now = 5ms;
  receiver.tick();
  EXPECT_THAT(receiver.heard, ElementsAre("a", "a", "a"));
}

TEST(FilterLayer, LetsAllElseThrough) {
  const Time now = 0ms;
  Stutter filter(std::make_unique<BareDatagrams>(2ms));
  Party party{filter, now};
  EXPECT_EQ(party.say(""), SendResult::refused);
  party.say("held until 5 ms");
  EXPECT_EQ(filter.next_wake(), 2ms);
  filter.command(now, {}, party.out);
  party.output();
  EXPECT_THAT(party.notices, ElementsAre(Notice::Kind::closed));
  EXPECT_EQ(filter.promises().mtu, 100);
  EXPECT_EQ(filter.counters().at(0).name, "bare");
}

TEST(FilterLayer, StacksUnderAChecksumThatThenCoversEachCopy) {
  Time now = 0ms;
  FilteredTransport near(std::make_unique<Stutter>(), std::make_unique<Crc32cFilter>());
  FilteredTransport far(std::make_unique<BareDatagrams>(), std::make_unique<Crc32cFilter>());
  Party sender{near, now};
  Party receiver{far, now};
  sender.say("hi");
  now = near.next_wake();
  auto copies = sender.tick();
  ASSERT_THAT(copies, SizeIs(3));
  copies[0].bytes[0] ^= 1U;
  receiver.take(copies);
  receiver.output();
  EXPECT_THAT(receiver.heard, ElementsAre("hi", "hi"));
  EXPECT_EQ(far.counters().back().value, 1);
  EXPECT_EQ(near.promises().mtu, 104);
}

}  // namespace
}  // namespace squall
