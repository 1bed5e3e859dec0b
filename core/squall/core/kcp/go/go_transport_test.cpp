#include "squall/core/kcp/go/go_transport.hpp"

#include <gmock/gmock.h>

#include "squall/core/exchange_test.hpp"

namespace squall::kcp::go {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;
using Datagrams = std::vector<Party::Sent>;

Options quick_go_options() {
  Options options = usual_options;
  options.nodelay = {1, 10, 2, 1};
  return options;
}

std::vector<std::uint32_t> numbers_in(const Datagrams& datagrams) {
  std::vector<std::uint32_t> numbers;
  for (const Party::Sent& each : datagrams) {
    for_each_segment(segments_in(each.bytes), 1,
                     [&](const Header& header, Bytes) { numbers.push_back(header.number); });
  }
  return numbers;
}

struct GoPair {
  explicit GoPair(const Options& options = quick_go_options(), std::optional<Shards> fec = {})
      : near(options, fec, {}), far(options, fec, {}) {}

  /// Each letter is a message.
  Datagrams write(std::string_view letters) {
    for (std::size_t i = 0; i < letters.size(); ++i) sender.say(letters.substr(i, 1));
    return sender.output();
  }
  Datagrams acks_for(const Datagrams& datagrams) {
    receiver.take(datagrams);
    now = far.next_alarm();
    return receiver.tick();
  }
  [[nodiscard]] std::uint64_t far_counter(std::string_view name) const {
    const Counters counters = far.counters();
    return std::ranges::find(counters, name, &Counter::name)->value;
  }

  Time now{};
  GoTransport near;
  GoTransport far;
  Party sender{near, now};
  Party receiver{far, now};
};

TEST(KcpGo, CutsAWriteIntoSegmentsThatAreReadOneByOne) {
  GoPair pair;
  pair.sender.say(std::string(1377, 'x'));
  pair.acks_for(pair.sender.output());
  EXPECT_THAT(pair.receiver.heard, ElementsAre(SizeIs(1376), SizeIs(1)));
}

TEST(KcpGo, LeavesOutAcksThatExpectedCovers) {
  GoPair pair;
  const Datagrams sent = pair.write("abcde");
  EXPECT_THAT(numbers_in(pair.acks_for({sent[0], sent[1], sent[3], sent[4]})), ElementsAre(3, 4));
  EXPECT_THAT(numbers_in(pair.acks_for({sent[2], sent[0]})), ElementsAre(0));
}

TEST(KcpGo, ResendsOnOneLaterAckOnlyWithNothingNewToSend) {
  GoPair pair;
  pair.sender.take(pair.acks_for({pair.write("ab")[1]}));
  EXPECT_THAT(numbers_in(pair.write("c")), ElementsAre(2));
  EXPECT_THAT(numbers_in(pair.sender.tick()), ElementsAre(0));
}

TEST(KcpGo, AWriteWaitsForRoomAndGoesWhenTheWindowSlides) {
  Options options = quick_go_options();
  options.send_window = 2;
  GoPair pair(options);
  const Datagrams sent = pair.write("abcd");
  ASSERT_THAT(numbers_in(sent), ElementsAre(0, 1));
  pair.sender.take(pair.acks_for(sent));
  EXPECT_THAT(pair.sender.output(), SizeIs(2));
}

TEST(KcpGo, TimeoutsAreExactAndGrowByHalfTheEstimate) {
  GoPair pair;
  pair.now = 3ms;
  pair.write("a");
  std::vector<Time> resends;
  while (resends.size() < 3) {
    pair.now = pair.near.next_alarm();
    if (!pair.sender.tick().empty()) resends.push_back(pair.now);
  }
  EXPECT_THAT(resends, ElementsAre(203ms, 503ms, 903ms));
}

TEST(KcpGo, RebuildsAGroupAcrossTheWrapOfItsNumbers) {
  Options options = quick_go_options();
  options.first_sequence = UINT32_MAX;
  GoPair pair(options, Shards{2, 2});
  const Datagrams sent = pair.write("abcd");
  ASSERT_THAT(sent, SizeIs(8));
  EXPECT_EQ(load_le<std::uint32_t>(sent[3].bytes.data()), UINT32_MAX - 4);
  EXPECT_EQ(load_le<std::uint32_t>(sent[4].bytes.data()), 0);
  pair.acks_for({sent[2], sent[7], sent[3], sent[4]});
  EXPECT_THAT(pair.receiver.heard, ElementsAre("a", "b", "c", "d"));
  EXPECT_EQ(pair.far_counter("fec_recovered"), 3);
}

TEST(KcpGo, DoesNotCountWhatSpareParityRebuildsAgain) {
  GoPair pair(quick_go_options(), Shards{1, 2});
  pair.acks_for(pair.write("ab"));
  EXPECT_THAT(pair.receiver.heard, ElementsAre("a", "b"));
  EXPECT_EQ(pair.far_counter("fec_recovered"), 0);
}

TEST(KcpGo, HoldsThreeGroupsOfShardsAndNoneThatMisfit) {
  ShardReader reader({4, 1});
  const Buffer body(30, 1);
  for (std::uint32_t group = 0; group < 100; ++group)
    EXPECT_THAT(reader.take(0s, {5 * group, Shard::Kind::data, body}), IsEmpty());
  EXPECT_EQ(reader.held(), 15);
  reader.take(61s, {500, Shard::Kind::data, body});
  EXPECT_EQ(reader.held(), 1);
  reader.take(61s, {501, Shard::Kind::parity, body});
  reader.take(61s, {502, Shard::Kind::data, Buffer(max_mtu)});
  EXPECT_EQ(reader.held(), 0);
  EXPECT_EQ(reader.misfits(), 2);
}

}  // namespace
}  // namespace squall::kcp::go
