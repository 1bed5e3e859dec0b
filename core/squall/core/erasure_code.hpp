#pragma once

#include "squall/core/gf256.hpp"

namespace squall {

/// Systematic Reed-Solomon over GF(256): any `data` of a group's shards give back the
/// rest. Each column of bytes is the values at 0, 1, 2... of one polynomial, which makes it the
/// code that kcp-go uses too. Shards may differ in length, and count as padded with zeros.
class ErasureCode {
 public:
  static constexpr std::size_t max_shards = 256;

  /// Each is at least 1, and together they are at most `max_shards`.
  ErasureCode(std::size_t data, std::size_t parity);

  [[nodiscard]] std::size_t data() const { return data_; }
  [[nodiscard]] std::size_t parity() const { return parity_; }

  /// Adds data shard `index` to its group's parity shards, which start empty and grow to fit. A
  /// group may be left short.
  void add(std::size_t index, Bytes shard, std::span<Buffer> parity) const;
  /// Fills the empty ones among `data`, the shards that were added, to the length of the parity.
  /// Empty parity shards are missing too. False, with nothing changed, if too few are there.
  bool rebuild(std::span<Buffer> data, std::span<const Buffer> parity);

 private:
  void subtract_known(std::span<const Buffer> data);
  void solve(std::span<Buffer> data);

  std::size_t data_;
  std::size_t parity_;
  Buffer weights_;                      ///< A row for each parity shard.
  std::vector<gf256::Factor> factors_;  ///< The same.

  // Of the rebuilding in hand, kept for their memory.
  std::vector<std::size_t> missing_;
  std::vector<std::size_t> rows_;
  std::vector<Buffer> remainders_;
  Buffer square_;
};

}  // namespace squall
