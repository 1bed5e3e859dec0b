#include <set>

#include "squall/sim/base/interrupt.hpp"
#include "squall/sim/experiments/explain/explain.hpp"
#include "squall/sim/experiments/explain/overload.hpp"
#include "squall/sim/experiments/explain/trial_size.hpp"
#include "squall/sim/play_test.hpp"

namespace squall::sim {
namespace {

/// Explains a scenario, and notes each run that is made.
struct WatchedSearch {
  struct Run {
    auto operator<=>(const Run&) const = default;
    std::string variant;
    std::uint64_t seed;
    std::uint32_t clients;
    Duration duration;
  };
  explicit WatchedSearch(const std::string& keys) : study(study_with(keys)) {
    Batch batch;
    batch.run = [this](const Scenario& scenario, const Protocol& protocol, std::uint64_t seed,
                       const Hooks& hooks) {
      runs.push_back({scenario.name, seed, scenario.clients(), scenario.duration});
      return run_once(scenario, protocol, seed, hooks);
    };
    explanation = explain(study, {}, batch).explanations.at(0);
  }
  [[nodiscard]] bool is_whole(const Run& run) const {
    return run.clients == study.first().clients() && run.duration == study.first().duration;
  }

  Study study;
  std::vector<Run> runs;
  Explanation explanation;
};

constexpr const char* slow_kcp =
    R"("transports": [{"type": "kcp", "nodelay": [0, 40, 0, 1]}], "link": {"loss": 0.1})";

TEST(Search, MakesNoWholeRunTwiceAndMostOfItsRunsAreSmall) {
  const WatchedSearch search(slow_kcp + std::string(R"(, "runs": 6, "clients": 10)"));
  ASSERT_FALSE(search.explanation.prescription.remedies.empty());
  std::multiset<WatchedSearch::Run> whole;
  for (const WatchedSearch::Run& run : search.runs) {
    if (search.is_whole(run)) whole.insert(run);
  }
  for (const WatchedSearch::Run& run : whole) EXPECT_EQ(whole.count(run), 1) << run.variant;
  EXPECT_EQ(std::ranges::count_if(
                whole, [](const auto& run) { return run.variant == "0 " && run.seed <= 6; }),
            0)
      << "the cell's own runs serve";
  EXPECT_LT(whole.size(), search.runs.size() / 2);
}

TEST(Search, OfACrowdIsMadeOnAFewAndConfirmedOnAll) {
  const std::string keys = R"("runs": 1, "duration": "2s", "drain": "6s", "clients": 400,
      "server": {"egress": {"rate": "100Mbit/s"}}, "traffic": [{"rate": 10, "size": 50}], )" +
                           std::string(slow_kcp);
  const WatchedSearch search(keys);
  ASSERT_FALSE(search.explanation.prescription.remedies.empty());
  const Remedy& remedy = search.explanation.prescription.remedies[0];
  EXPECT_EQ(remedy.value, Played(keys, remedy.settings)["within.100ms.share"]);
  EXPECT_GT(remedy.fresh_value, remedy.fresh_before);
  std::set<std::string> tried;
  std::set<std::string> in_full;
  for (const WatchedSearch::Run& run : search.runs)
    (search.is_whole(run) ? in_full : tried).insert(run.variant);
  EXPECT_LT(4 * in_full.size(), tried.size());
}

TEST(Search, ASmallerRunKeepsEachGroupItsShareOfTheEgressAndWhatComesAtASetTime) {
  const Study study = study_with(R"("duration": "60s", "clients": [{"count": 990}, {"count": 10}],
      "server": {"egress": {"rate": "1Gbit/s", "queue": 1000000}, "stalls": {"at": "9s", "for": "1s"}})");
  const Scenario small = TrialSize::worth(0.001, study.first(), true).applied_to(study.first());
  EXPECT_EQ(small.groups[0].count, 16);
  EXPECT_EQ(small.groups[1].count, 1);
  EXPECT_EQ(small.server.egress.value_or(EgressOptions()).bits_per_second, 17'000'000);
  EXPECT_EQ(small.server.egress.value_or(EgressOptions()).queue, 17'000);
  EXPECT_EQ(small.duration, 16s);
  const Study shared_socket = study_with(R"("clients": 100, "server": {"reads": 9})");
  EXPECT_FALSE(TrialSize::worth(0.01, shared_socket.first(), true).clients);
}

TEST(Search, AnOverloadedCellIsExplainedByItsFirstSeconds) {
  const std::string keys =
      R"("duration": "60s", "runs": 1, "link": {"rate": "1Mbit/s"}, "transports": [{"type": "tcp"}],
      "traffic": [{"rate": 100, "size": 1000000}])";
  const ExplainedStudy explained = explain(study_with(keys), {}, {});
  const Explanation& explanation = explained.explanations.at(0);
  EXPECT_THAT(headline_of(explanation), HasSubstr("make 800 Mbit/s and the link carries 1, so"));
  EXPECT_THAT(headline_of(explanation), HasSubstr("--set duration=200ms --set drain=100ms"));
  EXPECT_EQ(explained.result.cells.at(0).tally.digest,
            Played(keys, {"duration=200ms", "drain=100ms"}).cell.tally.digest);
}

TEST(Search, AnOverloadedCellThatIsAlreadyShortStaysAsItIs) {
  const Study study = study_with(R"("duration": "90ms", "link": {"rate": "1Mbit/s"},
      "transports": [{"type": "tcp"}], "traffic": [{"rate": 1000, "size": 1000000}])");
  CellPlan plan = study.cells[0];
  EXPECT_EQ(shorten_if_overloaded(plan, study, {}), "");
  EXPECT_EQ(plan.scenario().duration, 90ms);
}

TEST(Search, TheBacklogOfAnOutageIsNoOverload) {
  const Study study = study_with(
      R"("duration": "60s", "transports": [{"type": "tcp"}], "traffic": [{"rate": 100, "size": 1000000}],
      "link": {"timeline": [{"at": "0s", "for": "1s", "loss": "100%"}]})");
  CellPlan plan = study.cells[0];
  EXPECT_EQ(shorten_if_overloaded(plan, study, {}), "");
  EXPECT_EQ(plan.scenario().duration, 60s);
}

TEST(Search, AnInterruptLeavesWhatIsKnown) {
  const Study study = study_with(slow_kcp + std::string(R"(, "duration": "8s")"));
  const auto stopped_at = [&](double share) {
    double done = 0;
    const StopWhen stop([&] { return done >= share; });
    const ExplainedStudy explained =
        explain(study, {}, {.progress = [&](double now) { done = now; }});
    EXPECT_TRUE(explained.was_interrupted);
    return headline_of(explained.explanations.at(0));
  };
  EXPECT_THAT(stopped_at(0.1),
              testing::EndsWith("100ms. It was interrupted before the causes were found."));
  EXPECT_THAT(stopped_at(0.85), HasSubstr("from lost packets. It was interrupted before any remedy "
                                          "was confirmed. The likeliest so far is "));
}

}  // namespace
}  // namespace squall::sim
