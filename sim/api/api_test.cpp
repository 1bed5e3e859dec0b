#include "squall/sim/api/api.hpp"

#include <future>

#include "squall/sim/play_test.hpp"

namespace squall::sim {
namespace {

TEST(Api, StoppingOneCallLeavesAnotherAlone) {
  const Study study = study_with(R"("runs": 8)");
  std::promise<void> other_has_finished;
  const std::shared_future<void> finished = other_has_finished.get_future();
  const StopTest stop_once_it_has = [&] {
    finished.wait();
    return true;
  };
  auto stopped = std::async(std::launch::async, [&] {
    return api::run(study, {}, {.jobs = 2, .should_stop = stop_once_it_has});
  });

  double done = 0;
  const api::Answer whole =
      api::run(study, {}, {2, [&](double share, const std::string&) { done = share; }});
  other_has_finished.set_value();
  EXPECT_FALSE(whole.failed);
  EXPECT_EQ(whole.result.cells.at(0).tally.runs, 8);
  EXPECT_NEAR(done, 1, 1e-9);
  EXPECT_TRUE(stopped.get().result.partial);
  EXPECT_FALSE(interrupted());
}

}  // namespace
}  // namespace squall::sim
