#pragma once

#include <map>
#include <string>

#include "squall/reports/result/histogram.hpp"
#include "squall/reports/result/json.hpp"
#include "squall/sim/network/datagram.hpp"

namespace squall::sim {

/// What a proxy did to the datagrams of one direction.
struct Passage {
  void settled(const Datagram& datagram);

  std::uint64_t received = 0;
  std::uint64_t bytes = 0;
  std::uint64_t duplicated = 0;
  std::uint64_t corrupted = 0;
  std::map<Drop, std::uint64_t> dropped;
  reports::Histogram delay;  ///< Of those forwarded, by the real clock.
};

reports::Json to_json(const Passage& passage);
/// A table of the counts, and one of the delays.
std::string to_text(const BothWays<Passage>& passages);

}  // namespace squall::sim
