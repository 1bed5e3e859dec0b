#include "squall/reports/render.hpp"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "squall/reports/baseline.hpp"
#include "squall/reports/json.hpp"

namespace squall::reports {
namespace {

using testing::HasSubstr;
using testing::Not;

/// A cell with one run for each count: so many of its 1000 messages were in time.
Cell cell_of(const std::string& transport, const std::vector<std::uint64_t>& in_time) {
  Cell cell{transport, {}, {"input"}, {"all"}, 1'000'000'000, 1, Tally::sized(1, 1, 1), {}, {}};
  for (const std::uint64_t count : in_time) {
    Tally run = Tally::sized(1, 1, 1);
    run.runs = 1;
    run.all.messages.sent = 1000;
    run.all.within[0] = {count, Spread::of(count * 1000)};
    run.all.latency.record(count * 1000);
    run.bits_per_second = Spread::of(80'000);
    cell.tally.merge(run);
  }
  return cell;
}

Result result_of(std::vector<Cell> cells) {
  return {"", "{}", {{"50ms", 50'000'000}}, std::move(cells), {}, false, {}};
}

TEST(Histogram, QuantilesAreWithinHalfAPercentAndMergeExactly) {
  Histogram low;
  Histogram high;
  for (std::uint64_t i = 1; i <= 10'000; ++i) (i <= 3000 ? low : high).record(i * i * 1000);
  high.merge(low);
  for (int rank = 1; rank <= 10'000; rank += 33)
    EXPECT_NEAR(high.quantile((rank - 0.5) / 10'000) / (rank * rank / 1e3), 1, 0.004);
  EXPECT_EQ(high.max, 100'000'000'000);
}

TEST(Share, HasAStudentIntervalFromTheSpreadBetweenRuns) {
  const Share share = share_within(cell_of("a", {700, 800, 900}).tally.all, 0);
  EXPECT_DOUBLE_EQ(share.share, 0.8);
  EXPECT_NEAR(share.low.value_or(0), 0.8 - 4.303 * 0.1 / std::sqrt(3), 1e-9);
  EXPECT_EQ(share.high, 1);
  EXPECT_FALSE(share_within(cell_of("a", {700}).tally.all, 0).low);
}

TEST(Answer, NamesALeaderOnlyWhereTheRunsSupportOne) {
  EXPECT_THAT(answer(result_of({cell_of("a", {700, 710, 720}), cell_of("b", {900, 910, 920})})),
              HasSubstr("b leads a by 20.0 points"));
  EXPECT_THAT(answer(result_of({cell_of("a", {600, 700, 800}), cell_of("b", {650, 750, 850})})),
              HasSubstr("no clear difference"));
  EXPECT_THAT(answer(result_of({cell_of("a", {100}), cell_of("b", {900})})),
              HasSubstr("no clear difference"));
}

TEST(Baseline, FlagsOnlyWhatIsBeyondNoise) {
  const Result before = result_of({cell_of("a", {900, 910, 920})});
  EXPECT_EQ(
      compare_with_baseline(result_of({cell_of("a", {890, 900, 915})}), before).table.rows.size(),
      0);
  EXPECT_EQ(compare_with_baseline(result_of({cell_of("a", {700, 710, 720})}), before).regressions,
            1);
  EXPECT_EQ(compare_with_baseline(before, result_of({cell_of("a", {700, 710, 720})})).regressions,
            0);
  EXPECT_THROW(compare_with_baseline(result_of({cell_of("b", {1})}), before), BadInput);
}

TEST(Renderers, KeepUsersTextAsText) {
  const auto named = [](const std::string& name) { return result_of({cell_of(name, {1})}); };
  EXPECT_THAT(to_csv(named("=1+\"2\"")), HasSubstr(R"("'=1+""2""",)"));
  EXPECT_THAT(to_markdown(named("a|[b](c)<i>")), HasSubstr(R"(| a\|\[b\](c)&lt;i&gt; |)"));
  EXPECT_THAT(to_html(named("</script><b>")), Not(HasSubstr("</script><b>")));
  EXPECT_THAT(to_junit(named("\"<&")), HasSubstr(R"(classname="&quot;&lt;&amp;")"));
  EXPECT_THAT(to_terminal(named("\x1b[2J")), Not(HasSubstr("\x1b")));
}

TEST(Table, AlignsWideCharacters) {
  EXPECT_EQ(to_text({"", {{"name"}, {"n", true}}, {{"日本語", "1"}, {"é", "22"}}}),
            "name     n\n日本語   1\né       22\n");
}

TEST(ResultFile, RoundTripsAndRefusesDamage) {
  const std::string text = to_json(result_of({cell_of("a", {700, 800})}));
  Json file = Json::parse(text);
  EXPECT_EQ(to_json(result_from_json(file)), text);
  file["cells"][0]["tally"]["all"]["latency"]["buckets"][0] = 1 << 30;
  EXPECT_THROW(result_from_json(file), BadInput);
}

}  // namespace
}  // namespace squall::reports
