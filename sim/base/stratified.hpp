#pragma once

#include "squall/sim/base/random.hpp"

namespace squall::sim {

/// One draw for each run, spread evenly over consecutive seeds: of seeds 1 to 16, exactly one draws
/// from each sixteenth. So a few runs meet their share of what is rare, yet each still follows
/// from its own seed alone. Draws of different names are independent.
class Stratified {
 public:
  explicit Stratified(std::uint64_t seed) : run_(seed - 1) {}

  [[nodiscard]] Stratified named(std::string_view name) const { return {run_, key_.named(name)}; }
  [[nodiscard]] Stratified numbered(std::uint64_t number) const {
    return {run_, key_.numbered(number)};
  }
  /// In [0, 1).
  [[nodiscard]] double uniform() const;

 private:
  Stratified(std::uint64_t run, Random key) : run_(run), key_(key) {}

  std::uint64_t run_;
  Random key_{0};
};

/// Whether a client is among a share of them in this run. Each has just that chance, and any range
/// of clients holds its share to within one.
bool is_in_share(std::uint32_t client, double share, std::uint64_t seed);

}  // namespace squall::sim
