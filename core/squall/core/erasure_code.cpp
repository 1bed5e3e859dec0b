#include "squall/core/erasure_code.hpp"

#include <cassert>

namespace squall {
namespace {

/// How much the value at `known` counts towards the value at `wanted`, by Lagrange's formula.
std::uint8_t lagrange_weight(std::size_t known, std::size_t wanted, std::size_t points) {
  std::uint8_t above = 1;
  std::uint8_t below = 1;
  for (std::size_t other = 0; other < points; ++other) {
    if (other == known) continue;
    above = gf256::multiply(above, static_cast<std::uint8_t>(wanted ^ other));
    below = gf256::multiply(below, static_cast<std::uint8_t>(known ^ other));
  }
  return gf256::multiply(above, gf256::inverse(below));
}

}  // namespace

ErasureCode::ErasureCode(std::size_t data, std::size_t parity) : data_(data), parity_(parity) {
  assert(data > 0 && parity > 0 && data + parity <= max_shards);
  for (std::size_t row = 0; row < parity; ++row) {
    for (std::size_t column = 0; column < data; ++column)
      weights_.push_back(lagrange_weight(column, data + row, data));
  }
  for (const std::uint8_t weight : weights_) factors_.emplace_back(weight);
}

void ErasureCode::add(std::size_t index, Bytes shard, std::span<Buffer> parity) const {
  for (std::size_t row = 0; row < parity_; ++row) {
    if (parity[row].size() < shard.size()) parity[row].resize(shard.size());
    factors_[row * data_ + index].add_product(shard, parity[row]);
  }
}

bool ErasureCode::rebuild(std::span<Buffer> data, std::span<const Buffer> parity) {
  missing_.clear();
  rows_.clear();
  for (std::size_t index = 0; index < data.size(); ++index) {
    if (data[index].empty()) missing_.push_back(index);
  }
  for (std::size_t row = 0; row < parity_ && rows_.size() < missing_.size(); ++row) {
    if (!parity[row].empty()) rows_.push_back(row);
  }
  if (rows_.size() < missing_.size()) return false;
  if (missing_.empty()) return true;
  remainders_.resize(parity_);
  for (const std::size_t row : rows_) remainders_[row] = parity[row];
  subtract_known(data);
  solve(data);
  return true;
}

void ErasureCode::subtract_known(std::span<const Buffer> data) {
  for (const std::size_t row : rows_) {
    for (std::size_t index = 0; index < data.size(); ++index) {
      if (!data[index].empty())
        factors_[row * data_ + index].add_product(data[index], remainders_[row]);
    }
  }
}

void ErasureCode::solve(std::span<Buffer> data) {
  const std::size_t count = missing_.size();
  square_.clear();
  for (const std::size_t row : rows_) {
    for (const std::size_t index : missing_) square_.push_back(weights_[row * data_ + index]);
  }
  square_.resize(2 * count * count);
  const MutableBytes inverse = MutableBytes(square_).last(count * count);
  // Every square part of these weights has an inverse: that is what makes any shards enough.
  gf256::invert(square_, inverse, count);

  for (std::size_t lost = 0; lost < count; ++lost) {
    Buffer& shard = data[missing_[lost]];
    shard.resize(remainders_[rows_[0]].size());
    for (std::size_t used = 0; used < count; ++used)
      gf256::Factor(inverse[lost * count + used]).add_product(remainders_[rows_[used]], shard);
  }
}

}  // namespace squall
