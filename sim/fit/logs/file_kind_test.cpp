#include "squall/sim/fit/logs/file_kind.hpp"

#include "squall/sim/fit/logs/read_log_test.hpp"

namespace squall::sim::log_test {

TEST(KindOfFile, RoutesWhatSquallReads) {
  EXPECT_EQ(kind_of("\xD4\xC3\xB2\xA1\x02").kind, FileKind::capture);
  EXPECT_EQ(kind_of("\n\r\r\n\x1C").kind, FileKind::capture);
  EXPECT_EQ(kind_of(reply(1, 20)).kind, FileKind::log);
  EXPECT_EQ(kind_of("traceroute to a (192.0.2.1)\n" + reply(1, 20)).kind, FileKind::log);
  EXPECT_EQ(kind_of("// icmp_seq=1 ttl=5\n{\"traffic\": [{\"name\": \"round_trips\"}]}").kind,
            FileKind::scenario);
  EXPECT_EQ(kind_of(R"({"format": 1, "scenario": {"traffic": []}, "cel)").kind, FileKind::result);
}

TEST(KindOfFile, SaysWhatAnythingElseLooksLike) {
  for (const auto& [bytes, looks_like] : std::vector<std::pair<std::string, std::string>>{
           {"", "empty"},
           {"\xEF\xBB\xBF \r\n", "empty"},
           {"\xFD\x37zXZ", "xz"},
           {"\x89PNG\r\n", "PNG"},
           {std::string(99, '\0'), "binary"},
           {"\x01\x02 5", "binary"},
           {R"({"a": 1})", "JSON"},
           {"traceroute to a (192.0.2.1), 30 hops max\n 1  10.0.0.1  1.2 ms  1.1 ms  1.3 ms\n",
            "traceroute"},
           {"1\n1\n4\n9\n", "Mahimahi"},
           {"Dear Ada,\nthe game lags at 9 every night.\n", "text"}}) {
    EXPECT_EQ(kind_of(bytes).kind, FileKind::other) << looks_like;
    EXPECT_THAT(kind_of(bytes).looks_like, HasSubstr(looks_like));
    EXPECT_THAT(refusal(bytes), HasSubstr(looks_like));
  }
}

}  // namespace squall::sim::log_test
