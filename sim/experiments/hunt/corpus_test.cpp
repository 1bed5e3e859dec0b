#include "squall/sim/experiments/hunt/corpus.hpp"

#include <gmock/gmock.h>

namespace squall::sim {
namespace {

std::int64_t part_of(const CaseSeed& case_seed, int part) {
  return case_seed.draws(std::to_string(part)).between(0, INT32_MAX);
}

TEST(CaseSeed, AVariationRedrawsAFewPartsAndKeepsTheRest) {
  const CaseSeed parent = fresh_case_seed(1, 0);
  const CaseSeed child = parent.varied(Random(2));
  int kept = 0;
  for (int part = 0; part < 600; ++part)
    kept += part_of(child, part) == part_of(parent, part) ? 1 : 0;
  EXPECT_THAT(kept, testing::AllOf(testing::Gt(360), testing::Lt(580)));
}

TEST(Corpus, KeepsOnlyWhatReachedSomethingNewAndFavoursSlowRecoveries) {
  Corpus corpus;
  Random random(1);
  EXPECT_EQ(corpus.pick(random), nullptr);
  constexpr std::uint32_t counter = 77;
  corpus.consider(fresh_case_seed(1, 0), {.reaches = {{recovery_measure, 9}}});
  corpus.consider(fresh_case_seed(1, 1), {.reaches = {{recovery_measure, 9}}});
  corpus.consider(fresh_case_seed(1, 2), {.reaches = {{recovery_measure, 9}, {counter, 1}}});

  std::map<std::int64_t, int> picks;
  for (int i = 0; i < 1000; ++i) ++picks[part_of(*corpus.pick(random), 0)];
  EXPECT_NEAR(picks[part_of(fresh_case_seed(1, 0), 0)], 750, 60);
  EXPECT_EQ(picks[part_of(fresh_case_seed(1, 1), 0)], 0);
}

}  // namespace
}  // namespace squall::sim
