#include "squall/sim/base/parallel.hpp"

#include <atomic>
#include <future>
#include <vector>

#include "squall/sim/base/interrupt.hpp"

namespace squall::sim {

void for_each_index(std::uint64_t count, unsigned jobs,
                    const std::function<bool(std::uint64_t)>& work) {
  std::atomic<std::uint64_t> next = 0;
  // Moving `next` to `count` instead would make it wrap, when `count` is the largest there is.
  std::atomic<bool> stopped = false;
  const auto take_work = [&] {
    try {
      while (!stopped && !interrupted()) {
        const std::uint64_t index = next++;
        if (index >= count || !work(index)) stopped = true;
      }
    } catch (const Interrupted&) {
      return;
    } catch (...) {
      stopped = true;
      throw;
    }
  };
  std::vector<std::future<void>> helpers;
  const auto help = [&, test = StopWhen::in_force()] {
    const StopWhen stop(test);
    take_work();
  };
  while (helpers.size() + 1 < std::min<std::uint64_t>(jobs, count))
    helpers.push_back(std::async(std::launch::async, help));
  take_work();
  for (auto& helper : helpers) helper.get();
}

}  // namespace squall::sim
