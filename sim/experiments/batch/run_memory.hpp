#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "squall/reports/result/tally.hpp"

namespace squall::sim {

/// Keeps the tallies of single runs, so that none is made twice. It keeps no more once it holds
/// about 100 MB. Any thread may use it.
class RunMemory {
 public:
  /// Calls `make`, unless it has the run of that name and seed.
  reports::Tally recall(const std::string& name, std::uint64_t seed,
                        const std::function<reports::Tally()>& make);
  void forget_names_starting(const std::string& prefix);

 private:
  std::mutex mutex_;
  std::map<std::pair<std::string, std::uint64_t>, reports::Tally> tallies_;
  std::size_t weight_ = 0;
};

}  // namespace squall::sim
