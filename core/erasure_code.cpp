#include "squall/core/erasure_code.hpp"

#include <isa-l/erasure_code.h>

#include <algorithm>
#include <array>
#include <cassert>

namespace squall {
namespace {

/// The room that ISA-L asks for each weight. How it lays out several depends on its version and on
/// the processor, so each table is made alone.
constexpr std::size_t table_size = 32;

/// How much the value at `known` counts towards the value at `wanted`, by Lagrange's formula.
std::uint8_t lagrange_weight(std::size_t known, std::size_t wanted, std::size_t points) {
  std::uint8_t above = 1;
  std::uint8_t below = 1;
  for (std::size_t other = 0; other < points; ++other) {
    if (other == known) continue;
    above = gf_mul(above, static_cast<std::uint8_t>(wanted ^ other));
    below = gf_mul(below, static_cast<std::uint8_t>(known ^ other));
  }
  return gf_mul(above, gf_inv(below));
}

/// Adds `source`, times the weight in `table`, to `sum`.
void add_multiple(const std::uint8_t* table, Bytes source, Buffer& sum) {
  std::uint8_t* target = sum.data();
  // ISA-L only reads the table and the source.
  ec_encode_data_update(static_cast<int>(std::min(source.size(), sum.size())), 1, 1, 0,
                        const_cast<std::uint8_t*>(table), const_cast<std::uint8_t*>(source.data()),
                        &target);
}

}  // namespace

ErasureCode::ErasureCode(std::size_t data, std::size_t parity)
    : data_(data), parity_(parity), tables_(data * parity * table_size) {
  assert(data > 0 && parity > 0 && data + parity <= max_shards);
  for (std::size_t row = 0; row < parity; ++row) {
    for (std::size_t column = 0; column < data; ++column)
      weights_.push_back(lagrange_weight(column, data + row, data));
  }
  for (std::size_t place = 0; place < weights_.size(); ++place)
    ec_init_tables(1, 1, &weights_[place], &tables_[place * table_size]);
}

void ErasureCode::add(std::size_t index, Bytes shard, std::span<Buffer> parity) const {
  for (std::size_t row = 0; row < parity_; ++row) {
    if (parity[row].size() < shard.size()) parity[row].resize(shard.size());
    add_multiple(&tables_[(row * data_ + index) * table_size], shard, parity[row]);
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
        add_multiple(&tables_[(row * data_ + index) * table_size], data[index], remainders_[row]);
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
  std::uint8_t* const inverse = &square_[count * count];
  // Every square part of these weights has an inverse: that is what makes any shards enough.
  gf_invert_matrix(square_.data(), inverse, static_cast<int>(count));

  std::array<std::uint8_t, table_size> table{};
  for (std::size_t lost = 0; lost < count; ++lost) {
    Buffer& shard = data[missing_[lost]];
    shard.resize(remainders_[rows_[0]].size());
    for (std::size_t used = 0; used < count; ++used) {
      ec_init_tables(1, 1, &inverse[lost * count + used], table.data());
      add_multiple(table.data(), remainders_[rows_[used]], shard);
    }
  }
}

}  // namespace squall
