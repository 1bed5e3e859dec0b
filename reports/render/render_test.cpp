#include "squall/reports/render/render.hpp"

#include <gmock/gmock.h>

#include <boost/math/distributions/students_t.hpp>
#include <nlohmann/json.hpp>

#include "squall/reports/result/json.hpp"
#include "squall/reports/result/made_up_test.hpp"

namespace squall::reports {
namespace {

TEST(Histogram, QuantilesAreWithinHalfAPercentAndMergeExactly) {
  Histogram low;
  Histogram high;
  for (std::uint64_t i = 1; i <= 10'000; ++i) (i <= 3000 ? low : high).record(i * i * 1000);
  high.merge(low);
  for (int rank = 1; rank <= 10'000; rank += 33)
    EXPECT_NEAR(high.quantile((rank - 0.5) / 10'000) / (rank * rank / 1e3), 1, 0.004);
  EXPECT_EQ(high.max, 100'000'000'000);
}

TEST(StudentsT, TakesFractionsOfADegreeOfFreedom) {
  EXPECT_EQ(student_t(1), 12.706);
  EXPECT_EQ(student_t(1.99), 4.323);
  EXPECT_EQ(student_t(9), 2.262);
  EXPECT_EQ(student_t(1e9), 1.96);
}

TEST(StudentsT, IsNowhereSoNearARoundingsEdgeThatALibmCouldTipIt) {
  for (int step = 100; step < 13'000; ++step) {
    const double freedom = step < 3000 ? step / 100.0 : step - 2970;
    const double exact = quantile(boost::math::students_t(freedom), 0.975);
    ASSERT_LT(std::abs(exact - student_t(freedom)), 0.0005 - 1e-10) << freedom;
  }
}

TEST(Junit, GivesEachCaseANameOfItsOwn) {
  Cell cell = cell_of("a", {1});
  cell.expectations = {
      {"p99", 1, {}, 9, true}, {"p99", {}, 5, 9, false}, {"p99", {}, 5, 9, false}, {"p50", 1}};
  const std::string xml = to_junit(result_of({cell}));
  for (const std::string name : {"p99 at least 1", "p99 at most 5", "p99 at most 5 (2)", "p50"})
    EXPECT_THAT(xml, HasSubstr(" name=\"" + name + "\""));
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
  Cell cell = cell_of("a", {700, 800});
  cell.expectations = {{"within.50ms.share", 0.9, {}, 0.75, false}};
  const std::string text = to_json(result_of({cell}));
  EXPECT_EQ(to_json(result_from_json(Json::parse(text))), text);
  for (const auto& [place, value] :
       std::vector<std::pair<std::string, Json>>{{"tally/all/latency/buckets/0", 1 << 30},
                                                 {"tally/all/within/0/count", 8900},
                                                 {"within/50ms/share", 4.45},
                                                 {"within/50ms/share", 0.76},
                                                 {"flows/0/latency_ms/p99", 1},
                                                 {"tally/flows/0/messages/sent", 1999},
                                                 {"tally/groups/0/sessions/survived", 3},
                                                 {"tally/by_seed/0/4/2", Json::array()},
                                                 {"expectations/0/passed", true}}) {
    Json file = Json::parse(text);
    file["cells"][0].at(Json::json_pointer("/" + place)) = value;
    EXPECT_THROW(result_from_json(file), BadInput) << place;
  }
}

}  // namespace
}  // namespace squall::reports
