#include "squall/sim/scenario/marks.hpp"

#include <fmt/format.h>

#include "squall/sim/play_test.hpp"

namespace squall::sim {
namespace {

TEST(Marks, AreForAllGroupsOrForThoseThatHaveThem) {
  const Study study = study_with(
      R"("link": {"timeline": [{"at": "3s", "for": "2s", "loss": 1}, {"at": "99s", "loss": 1}]},
      "clients": [{"name": "a", "count": 1}, {"name": "b", "count": 1, "link": {"outages": [{"for": "1s", "about_every": "9s"}]}}],
      "server": {"stalls": {"at": "19s", "for": "5s"}},
      "events": [{"at": "7s", "do": "retune", "send_window": 9, "group": "b"}])");
  std::vector<std::string> told;
  for (const reports::Mark& mark : marks_of(study.first(), study.cells[0].protocol())) {
    told.push_back(fmt::format("{} {}-{} {}", mark.label, mark.begin_ns / 1'000'000'000,
                               mark.end_ns / 1'000'000'000,
                               mark.group ? study.first().groups[*mark.group].name : "all"));
  }
  EXPECT_THAT(told, ElementsAre("outage 3-5 all", "retune 7-7 b", "server stalls 19-20 all",
                                "outages 0-0 b"));
}

}  // namespace
}  // namespace squall::sim
