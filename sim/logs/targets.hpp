#pragma once

#include <map>

#include "squall/sim/logs/read_log.hpp"

namespace squall::sim {

/// The hosts of a log that probes several, of which one is read.
class Targets {
 public:
  void count(std::string_view name, std::size_t replies);
  /// The one that is `wanted`, or else the first with the most replies, with a remark.
  std::string choose(const std::optional<std::string>& wanted, ProbeLog& log) const;

 private:
  std::vector<std::string> names_;  ///< In the log's order.
  std::map<std::string, std::size_t, std::less<>> replies_;
};

}  // namespace squall::sim
