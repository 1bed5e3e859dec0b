#pragma once

#include <string>

#include "squall/core/transport.hpp"
#include "squall/sim/network/conditions.hpp"

namespace squall::sim {

struct Creation {
  Time at = never;
  std::uint32_t size = 0;
};

struct Flow {
  std::string name;
  Direction direction = up;
  double rate = 0;  ///< Messages a second.
  bool poisson = false;
  bool broadcast = false;
  std::uint32_t min_size = 0;
  std::uint32_t max_size = 0;
  std::uint32_t burst = 1;
  Reliability reliability = Reliability::reliable;
  std::uint32_t reply = 0;
  std::uint32_t channel = 1;
  std::vector<Creation> listed;  ///< In order of time. If there are any, they are the whole flow.
};

/// Yields one flow's messages for one client.
class Source {
 public:
  Source(const Flow& flow, std::uint64_t seed, std::uint32_t client)
      : Source(flow, Random(seed).named("flow").named(flow.name).numbered(client)) {}

  [[nodiscard]] const Creation& next() const { return next_; }
  void advance();

 private:
  Source(const Flow& flow, const Random& random);

  const Flow* flow_;
  Random arrivals_;
  Random sizes_;
  double gap_ns_;
  double clock_ns_;
  std::uint32_t position_ = 0;  ///< In the burst, or in the list.
  Creation next_;
};

}  // namespace squall::sim
